"""The visitor behind the running script."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import streamlit as st

import mals_core as mc

from ..datasets import Dataset
from ..work.visitor import Visitor
from .private import connection_test


@dataclass(frozen=True)
class Setup:
    """The sidebar's choices, which every page shares."""

    source: Dataset  # as it was read
    dataset: Dataset  # as it is fitted
    race: mc.Race
    search: mc.Search  # the search's options, also when neither contender has one
    threshold: float | None
    arena_threshold: float | None  # of the cell that this very race was opened from

    @property
    def race_threshold(self) -> float | None:
        return self.arena_threshold if self.threshold is None else self.threshold

    @property
    def searching_race(self) -> mc.Race:
        """The race, if a contender searches; otherwise ALS against MALS."""
        if self.race.searcher:
            return self.race
        return replace(
            self.race, baseline=mc.Contender(), challenger=mc.Contender(search=self.search)
        )


@st.cache_resource(scope="session", show_spinner=False, on_release=Visitor.disconnect)
def _connection(_visitor: Visitor) -> Visitor:
    """Streamlit releases this when the tab disconnects, while the session state lives on."""
    _visitor.connect()
    return _visitor


def visitor() -> Visitor:
    if "visitor" not in st.session_state:
        st.session_state.visitor = Visitor(connection_test())
    return _connection(st.session_state.visitor)


def held[T](name: str, action: Callable[[], T]) -> Callable[[], T]:
    """An action that holds only its name. The visitor holds the rest, and lets it go in the end.

    Streamlit keeps the functions of fragments after a tab has closed.
    """
    actions = visitor().actions
    actions[name] = action
    return lambda: actions.get(name, st.rerun)()

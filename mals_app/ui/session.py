"""The visitor behind the running script."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

import mals_core as mc

from ..datasets import Dataset
from ..work.visitor import Visitor


@dataclass(frozen=True)
class Setup:
    """The sidebar's choices, which every page shares."""

    source: Dataset  # as it was read
    dataset: Dataset  # as it is fitted
    race: mc.Race
    search: mc.Search  # the search's options, also when neither contender has one
    threshold: float | None

    @property
    def searching_race(self) -> mc.Race:
        """The race, if a contender searches; otherwise ALS against MALS."""
        if any(contender.search for contender in self.race.contenders):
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
        st.session_state.visitor = Visitor()
    return _connection(st.session_state.visitor)


def open_page(name: str, **settings: Any) -> None:
    """Go to a page with some settings changed."""
    _changes().append(settings)
    st.switch_page(f"pages/{name}.py")


def change(**settings: Any) -> None:
    """Set widgets that have not been drawn yet in this run."""
    _changes().append(settings)
    apply_changes()


def apply_changes() -> None:
    """Make the changes that the browser has not seen.

    A live page keeps sending the values of all its widgets, and a message that was already on its
    way would undo a change. It also turns back the counter, so the change is made again.
    """
    state = st.session_state
    for settings in _changes()[state.get("changes_seen", 0) :]:
        state.update(settings)
    if state.get("changes_seen") != len(_changes()):
        state.changes_seen = len(_changes())


def count_changes() -> None:
    """A hidden widget, to be drawn after those that `change` sets."""
    st.number_input("Changes seen", min_value=0, key="changes_seen")


def _changes() -> list[dict[str, Any]]:
    changes: list[dict[str, Any]] = st.session_state.setdefault("changes", [])
    return changes

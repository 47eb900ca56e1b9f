"""Who takes part in the Arena, and on which problems."""

import json
from contextlib import suppress
from typing import Any

import streamlit as st

import mals_core as mc

from .. import offered
from ..text.escaping import for_label
from . import controls
from .address import address
from .session import Setup

MOST_ADDED = 5


def pick_problems(setup: Setup) -> list[str | mc.Challenge]:
    titles = {name: challenge.title for name, challenge in mc.GALLERY.items()}
    problems: list[str | mc.Challenge] = [*controls.several("Problems", titles, "problems")]
    if controls.toggle("Add the sidebar's tensor, with its rank and constraints", "own"):
        race, title = setup.race, f"Yours: {setup.dataset.name[:24]}"
        problems.append(mc.Challenge(title, race.data, race.rank, **race.constraints))
    return problems


def offer_own(setup: Setup, problems: list[str | mc.Challenge]) -> None:
    """θ and the like change the sidebar's tensor, while the gallery's row of that name stays."""
    data, rows = setup.race.data, [mc.GALLERY[p] if isinstance(p, str) else p for p in problems]
    if any(type(row.data) is type(data) for row in rows) and all(row.data != data for row in rows):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("The sidebar's tensor differs from the gallery's below.", width="content")
            if st.button("Add it as a row", icon=":material/add:"):
                address().put(own=True)
                st.rerun()


def pick_entrants(challenger: mc.Contender) -> list[mc.Contender]:
    labels = controls.several("Methods", {k: for_label(k) for k in offered.names()}, "methods")
    chosen, added = [offered.usual(label) for label in labels], _added()
    with st.container(horizontal=True):
        if st.button(
            "Enter the sidebar's challenger",
            icon=":material/add:",
            disabled=challenger in (*chosen, *added) or len(added) >= MOST_ADDED,
            help="Choose a challenger in the sidebar, change its options or put the search before "
            "it, and enter it beside the others.",
        ):
            _keep([*added, challenger])
        for place, entrant in enumerate(added):
            if st.button(for_label(entrant.full_label), f"out {place}", icon=":material/close:"):
                _keep([each for each in added if each != entrant])
    return list(dict.fromkeys([*chosen, *added]))


def _added() -> list[mc.Contender]:
    with suppress(ValueError, LookupError, TypeError):  # like any setting, else its default
        return [*map(offered.from_link, json.loads(address().get("entrants") or "[]")[:MOST_ADDED])]
    return []


def _keep(entrants: list[mc.Contender]) -> None:
    settings: list[dict[str, Any]] = [
        {key: value for key, value in offered.link_settings(each).items() if value is not None}
        for each in entrants
    ]
    address().put(entrants=json.dumps(settings, separators=(",", ":")) if entrants else None)
    st.rerun()

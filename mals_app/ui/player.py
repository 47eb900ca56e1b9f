"""Play, step, back and reset over the rounds of a search."""

import time
from collections.abc import Callable, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from . import controls, live
from .address import address

FRAME_SECONDS = 0.7


def play[T](frames: Sequence[T], draw: Callable[[T, int], None], buttons: DeltaGenerator) -> None:
    """Draw one frame, counted from 1. Only this part of the page runs again for the next."""
    state, last = st.session_state, len(frames)
    playing = state.get("due") is not None

    def position() -> int:
        return controls.number_at("round", 1, last) or 1

    def go(to: int, plays: bool = False) -> None:
        address().put(round=min(to, last) if to > 1 else None, t=None)
        state.due = time.monotonic() + FRAME_SECONDS / 2 if plays and to < last else None

    def one_frame() -> None:
        if state.get("due") is not None and time.monotonic() >= state.due:
            go(position() + 1, plays=True)
        at, bar = (
            position(),
            buttons.container(horizontal=True, vertical_alignment="center", gap="xsmall"),
        )
        label, icon = ("Pause", "pause") if playing else ("Play", "play_arrow")
        if bar.button("Reset", icon=":material/replay:"):
            go(1)
        if bar.button("Back", icon=":material/chevron_left:"):
            go(at - 1)
        if bar.button(label, "play", type="primary", icon=f":material/{icon}:", disabled=last == 1):
            go(1 if at == last and not playing else at, plays=not playing)
        if bar.button("Step", icon=":material/chevron_right:"):
            go(at + 1)
        if playing != (state.get("due") is not None):
            st.rerun()  # only a full run can start or end the timer
        bar.markdown(f"**Round {position()} of {last}**", width="content")
        draw(frames[position() - 1], position())

    buttons.empty()
    live.part("player", one_frame, FRAME_SECONDS if playing else None)

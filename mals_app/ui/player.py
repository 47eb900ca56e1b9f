"""Play, step, back and reset over a list of frames."""

import time
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

T = TypeVar("T")

FRAME_SECONDS = 0.7


def play(
    frames: Sequence[T], draw: Callable[[T, int], None], controls: DeltaGenerator, reel: Hashable
) -> None:
    """Draw one frame, counted from 1. Only this part of the page runs again for the next."""
    state, last = st.session_state, len(frames)
    if state.get("reel") != hash(reel):
        state.update(reel=hash(reel), position=1, due=None)
    playing = state.due is not None

    def go(position: int, due: float | None = None) -> None:
        state.update(position=min(max(position, 1), last), due=due)

    def toggle() -> None:
        go(
            1 if state.position == last and not playing else state.position,
            None if playing else time.monotonic() + FRAME_SECONDS / 2,
        )

    def one_frame() -> None:
        if state.due is not None and time.monotonic() >= state.due:
            go(
                state.position + 1,
                time.monotonic() + FRAME_SECONDS / 2 if state.position + 1 < last else None,
            )
        if playing != (state.due is not None):
            st.rerun()  # only a full run can start or end the timer
        at = state.position
        with controls, st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.button("Reset", on_click=go, args=(1,), icon=":material/replay:")
            st.button(
                "Back",
                on_click=lambda: go(state.position - 1),
                icon=":material/chevron_left:",
                disabled=at == 1,
            )
            st.button(
                "Pause" if playing else "Play",
                on_click=toggle,
                type="primary",
                icon=":material/pause:" if playing else ":material/play_arrow:",
                disabled=last == 1,
                key="play",
            )
            st.button(
                "Step",
                on_click=lambda: go(state.position + 1),
                icon=":material/chevron_right:",
                disabled=at == last,
            )
            st.markdown(f"**Round {at} of {last}**", width="content")
        draw(frames[at - 1], at)

    controls.empty()
    st.fragment(one_frame, run_every=FRAME_SECONDS if playing else None)()

"""Parts of a page that follow a running job."""

from collections.abc import Callable
from itertools import count
from typing import Any

import streamlit as st
from streamlit.errors import StreamlitInvalidLayoutContextError

from ..work.pool import POOL, Order
from ..work.visitor import Watch
from . import chart, controls
from .address import write_address
from .private import NO_FADING
from .session import held, visitor
from .widgets import problem

INTERVAL = 0.2
FIRST_WAIT = 0.08


class Seen[T]:
    """A job as the page last saw it, so that one that ends in mid-page is still followed."""

    def __init__(self, watch: Watch[T]) -> None:
        self.watch = watch
        self.look()

    def look(self) -> None:
        self.running = self.watch.running  # first, since once it is false the rest is final
        self.latest, self.error = self.watch.latest, self.watch.error
        self.stopped = self.watch.stopped


def start[T](slot: str, order: Order[T], wait: bool = True) -> Seen[T]:
    """Begin or rejoin a job. A moment's wait for its first result spares an empty frame."""
    watch = visitor().watch(slot, order)
    if wait:
        is_soon = order.head_start and not order.heavy
        watch.wait(FIRST_WAIT + (INTERVAL * (_crowding() - 1) if is_soon else 0))
    return Seen(watch)


def _crowding() -> float:
    """How much longer to wait between looks, so that drawing leaves time for computing."""
    return min(max(1, POOL.jobs() / 3), 10)


def part(name: str, draw: Callable[[], None], every: float | None = None) -> None:
    """A part of the page that runs again by itself: for its own controls, or `every` so often."""
    action = held(name, draw)

    def run() -> None:
        controls.take_edits()
        try:
            action()
        except StreamlitInvalidLayoutContextError:
            st.empty()  # ends this run quietly if a newer one has taken its containers
            raise
        write_address(name)

    # Streamlit knows a fragment by this and its place, which one on another page can have too.
    run.__qualname__ = f"{st.session_state.page}: {name}"
    # Streamlit drops a fragment's unsent messages when it runs again. Without a container that is
    # the page's own, all after it would move up a place, and the next message would blank the page.
    with st.container():
        st.fragment(run, run_every=every)()


def follow(
    name: str, draw: Callable[[], None], *jobs: Seen[Any], interval: float = INTERVAL
) -> None:
    """Draw now, and again while any of the jobs runs."""
    running, draws = [job for job in jobs if job.running], count()

    def redraw() -> None:
        if next(draws):
            for job in running:
                job.look()
        with chart.passing(bool(running)):
            draw()  # also at the end, or a press that came with this run would be lost
        if not all(job.running for job in running):
            st.rerun()  # only a full run can end the polling

    part(name, redraw, interval if running else None)
    if running:
        st.html(NO_FADING)  # which would begin at every update, and keep the browser painting


def status(slot: str, job: Seen[Any], done: str = "Done") -> None:
    """A progress bar with Stop, or how the job ended."""
    if job.error:
        problem(job.error)
        _again(slot)
        return
    if job.latest.note:
        st.caption(job.latest.note)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text = _progress_text(job.watch) if job.running else "Stopped" if job.stopped else done
        st.progress(min(1.0, job.latest.progress or 0.0), text)
        if job.stopped:
            _again(slot)
        elif st.button("Stop", key=f"stop {slot}", disabled=not job.running):
            job.watch.stop()
            st.rerun()


def _again(slot: str) -> None:
    if st.button("Run again", key=f"again {slot}"):
        visitor().drop(slot)
        st.rerun()


def _progress_text(watch: Watch[Any]) -> str:
    text = "Running"
    if left := watch.seconds_left:
        text += (
            f", at most {left / 60:.0f} min left"
            if left > 100
            else f", at most {left + 0.5:.0f} s left"
        )
    if (others := POOL.jobs(watch.order.heavy) - 1) > 1:
        text += f", taking turns with {others} other runs"
    return text

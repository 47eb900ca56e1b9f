"""What surrounds every page: its style, the sidebar, and the handling of bad input."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import streamlit as st

from mals_core import InputError
from mals_core.limits import WAYS

from . import chart, controls, sidebar, uploads
from .address import follow_the_browser, open_page, write_address
from .components import component
from .session import Setup, visitor
from .uploads import NoUpload
from .widgets import problem

_STYLE = f"<style>{Path(__file__).with_name('style.css').read_text(encoding='utf-8')}</style>"

# Streamlit would fetch one of its own icons from another host.
_ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">
<path fill="#0072B2" d="M2 7l10 5v11l-10-5z"/><path fill="#D55E00" d="M22 7l-10 5v11l10-5z"/>
<path fill="#E69F00" d="M2 7l10-5 10 5-10 5z"/></svg>"""

# Not in the session state, where it would hold the tensor after the visitor has left.
_setup: ContextVar[Setup | InputError] = ContextVar("setup")


@contextmanager
def around(title: str) -> Iterator[None]:
    st.set_page_config(f"{title} · MALS Explorer", _ICON, layout="wide")
    st.session_state.page = title
    st.html(_STYLE)
    with st.container(key="unseen"):
        chart.preload()
        for script in "focus", "downloads":
            component(script)(key=script, height=0)
    controls.take_edits()
    if follow_the_browser():
        uploads.follow_the_address()
    visitor().actions.clear()
    if title != "Line search":
        st.session_state.due = None  # the player stops
    if uploads.take() and title != "Data":
        open_page("data")
    try:
        with st.sidebar:
            chosen = sidebar.draw()
        visitor().settle_on(chosen.race)
        st.session_state.zoom_key = hash(chosen.race.data)
        _setup.set(chosen)
    except InputError as error:
        visitor().settle_on(None)
        _setup.set(error)
    write_address()
    with st.container():
        if not (title == "Data" and (refused := visitor().refused) and refused.files):
            uploads.show_refusal()
    with showing_errors():
        yield


@contextmanager
def showing_errors() -> Iterator[None]:
    try:
        yield
    except NoUpload:
        uploads.invite()
    except InputError as error:
        problem(str(error))


def setup(any_ways: bool = False) -> Setup:
    """The sidebar's choices. Raises InputError, which `around` shows, if they cannot be used."""
    chosen = _setup.get()
    if isinstance(chosen, InputError):
        raise chosen
    if (ways := len(chosen.dataset.shape)) not in WAYS and not any_ways:
        raise InputError(
            f"This array has {ways} ways. Reduce it to {WAYS[-1]} or fewer on the Data page."
        )
    return chosen

"""What surrounds every page: its style, the sidebar, and the handling of bad input."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import streamlit as st

from mals_core import InputError
from mals_core.limits import WAYS

from . import chart, controls, sidebar, uploads
from .address import follow_the_browser, open_page, write_address
from .session import Setup, visitor
from .uploads import NoUpload
from .widgets import problem

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 4.2rem min(2.5rem, 4vw) 4rem; max-width: 110rem; }
[data-testid="stSidebarHeader"] { height: 2.2rem; margin: 0.7rem 0 0.3rem; }
[data-testid="stSidebarHeader"]::before { content: "MALS Explorer";
  font-size: 1.25rem; font-weight: 700; white-space: nowrap; }
[data-testid="stFileUploaderDropzoneInstructions"] { display: none; } /* it rounds 512 MB to 1GB */
[data-testid="stSidebarUserContent"] [data-testid="stVerticalBlock"] { gap: 0.7rem; }
[data-stale="true"]:has(.mals-chart) { opacity: 1 !important; }
[data-testid="stStatusWidget"]:has([data-testid="stStatusWidgetRunningIcon"]) { display: none; }
[data-testid="stCaptionContainer"] { opacity: 0.8; }
div:has(> [class*="st-key-unseen"]) { display: none; }
[data-testid="stMetricValue"] { font-size: 1.5rem; }
.mals-headline { font-size: 1.4rem; font-weight: 600; line-height: 1.3; min-height: 1.3em;
  margin: 0; overflow-wrap: anywhere; }
.mals-live { font-size: 1.3rem; min-height: 2.6em; display: grid; align-content: end; }
.mals-name { margin: 0; overflow-wrap: anywhere; }
.mals-problem { padding: 0.7rem 1rem; border-radius: 0.5rem; overflow-wrap: anywhere;
  background: rgba(213, 60, 50, 0.14); border-left: 4px solid rgb(213, 60, 50); }
.mals-table { overflow-x: auto; }
.mals-table table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
.mals-table :is(td, th) { text-align: left; padding: 0.3rem 0.9rem 0.3rem 0;
  border-bottom: 1px solid rgba(138, 143, 152, 0.3); }
@media (max-width: 640px) { /* a row becomes a card, so that no column is out of sight */
  .mals-table :is(table, tbody, tr) { display: block; }
  .mals-table tr:first-child { display: none; }
  .mals-table tr { padding: 0.4rem 0; border-bottom: 1px solid rgba(138, 143, 152, 0.3); }
  .mals-table td { display: flex; gap: 1rem; justify-content: space-between; border: 0;
    padding: 0.1rem 0; text-align: right; }
  .mals-table td:first-child { font-weight: 600; }
  .mals-table td::before { content: attr(data-label); opacity: 0.7; text-align: left; }
}
.mals-table td { overflow-wrap: anywhere; }
.mals-table th { font-size: 0.9rem; font-weight: 600; }
.mals-grid { overflow-x: auto; font-size: 0.85rem; }
.mals-grid table { border-collapse: separate; border-spacing: 2px; white-space: nowrap; }
.mals-grid :is(td, span) { padding: 0.1rem 0.45rem; border-radius: 3px; }
.mals-grid th { font-weight: 400; opacity: 0.7; padding: 0 0.3rem; }
.mals-grid .value { background: rgba(0, 114, 178, 0.2); }
.mals-grid .label { background: rgba(230, 159, 0, 0.32); font-weight: 600; }
.mals-grid .left { background: rgba(138, 143, 152, 0.14); font-style: italic; }
.mals-notes { max-height: 18rem; overflow: auto; font-size: 0.85rem; overflow-wrap: anywhere; }
.katex-display { overflow-x: auto; overflow-y: hidden; }
</style>"""

# Streamlit would fetch one of its own icons from another host.
_ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">
<path fill="#0072B2" d="M2 7l10 5v11l-10-5z"/><path fill="#D55E00" d="M22 7l-10 5v11l10-5z"/>
<path fill="#E69F00" d="M2 7l10-5 10 5-10 5z"/></svg>"""

# Not in the session state, where it would hold the tensor after the visitor has left.
_setup: ContextVar[Setup | InputError] = ContextVar("setup")


@contextmanager
def around(title: str) -> Iterator[None]:
    st.set_page_config(f"{title} · MALS Explorer", _ICON, layout="wide")
    st.html(_STYLE)
    with st.container(key="unseen"):
        chart.preload()
    controls.take_edits()
    follow_the_browser()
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

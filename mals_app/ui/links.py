"""Keeping the settings in the URL."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import streamlit as st

# Streamlit makes a history entry of each value that the server writes into the URL, so Back would
# lead through mixtures of settings that nobody chose.
ONE_ENTRY_A_PAGE = """<script>
if (!history.pushPage) {
  history.pushPage = history.pushState;
  history.pushState = (state, title, url) => {
    const samePage = new URL(url, location).pathname === location.pathname;
    samePage ? history.replaceState(state, title, url) : history.pushPage(state, title, url);
  };
}
</script>"""

_arriving = ContextVar("arriving", default=False)


@contextmanager
def shared_by_pages(page: str) -> Iterator[None]:
    """A change of page drops from the URL what a closed expander holds; this writes it back."""
    token = _arriving.set(st.session_state.get("page") != page)
    try:
        yield
        st.session_state.page = page
    finally:
        _arriving.reset(token)


def linked(key: str) -> dict[str, Any]:
    """Keywords that keep a widget's value in the URL, and across pages."""
    if _arriving.get() and key in st.session_state and key not in st.query_params:
        st.session_state[key] = st.session_state[key]
    return {"key": key, "bind": "query-params", "persist_state": "session"}

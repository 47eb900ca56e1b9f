"""The one value that holds a tab's settings. The browser's address is written from it.

It has, as text, whatever a link or the user has set. All else is a default, which depends on
these settings alone, so the address gives the same page in any browser.
"""

from typing import Any, NoReturn
from urllib.parse import parse_qsl, urlencode
from uuid import uuid4

import streamlit as st

from .components import component
from .private import forget_fragments

OF_A_TENSOR = "prep", "threshold", "samples"


class Address:
    def __init__(self, values: dict[str, str]) -> None:
        self.values = values
        self.opened_with, self.written = dict(values), dict(values)
        self.visit = uuid4().hex
        self.edition = 0  # of what was written, so that a late message cannot undo a newer one
        self.stamp = 0  # of the browser's last report that Back had changed the address
        self.tensor: str | None = None  # the one that the values are for; None just after a link
        self.shelved: dict[str, dict[str, str | None]] = {}  # what was set for other tensors
        self.first_race: int | None = None  # a hash of the one that the link, or Back, led to

    def get(self, key: str) -> str | None:
        return self.values.get(key)

    def put(self, **changes: Any) -> None:
        """None takes a setting back to its default."""
        for key, value in changes.items():
            if value is None:
                self.values.pop(key, None)
            else:
                self.values[key] = as_text(value)

    def shelve(self) -> None:
        """Keep what is meant for this tensor, until it is chosen again."""
        if self.tensor is not None:
            self.shelved[self.tensor] = {key: self.get(key) for key in OF_A_TENSOR}

    def begin_afresh(self) -> None:
        """Before settings that belong together, as a link's do. No shelved ones join them."""
        self.shelve()
        self.tensor = self.first_race = None


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return ",".join(value)
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def address() -> Address:
    if "settings" not in st.session_state:
        st.session_state.settings = Address(st.query_params.to_dict())
    held: Address = st.session_state.settings
    return held


def follow_the_browser() -> bool:
    """After Back or Forward, the address is the truth. Says whether that has just happened."""
    held, report = address(), st.session_state.get("address", {}).get("returned")
    if has_returned := bool(report and report["stamp"] > held.stamp):
        held.begin_afresh()
        held.values = dict(parse_qsl(report["query"].removeprefix("?"), keep_blank_values=True))
        held.stamp = report["stamp"]
    return has_returned


def write_address(part: str = "") -> None:
    """From the whole page, or from a named part of it that runs by itself."""
    held = address()
    held.edition, held.written = held.edition + 1, dict(held.values)
    data = {"query": urlencode(held.written), "listens": not part}
    data |= {"visit": held.visit, "edition": held.edition, "stamp": held.stamp}
    with st.container(key=f"unseen address {part}"):
        component("address")(
            data=data, key=f"address{part}", height=0, on_returned_change=lambda: None
        )


def open_page(name: str, **changes: Any) -> NoReturn:
    """Go to a page with some settings changed. Back leads to this one as it is."""
    held = address()
    held.put(**changes)
    # The browser's timers go on until it hears of the new page, and their answers would blank it.
    forget_fragments()
    st.switch_page(f"pages/{name}.py", query_params=held.written)

"""Small pieces that several pages use."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import Field, fields
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mals_core.options import Options

from ..axes import Axis
from ..figures.style import Figure
from ..text.dials import option_key, option_label
from ..text.escaping import for_html
from . import chart
from .links import linked
from .session import visitor

OptionsT = TypeVar("OptionsT", bound=Options)


def headline(text: str) -> None:
    html = re.sub(
        r"\bp (&lt;|=) [0-9.]+$", r'<span style="white-space: nowrap">\g<0></span>', for_html(text)
    )
    st.html(f'<p class="mals-headline">{html}</p>')


def problem(text: str) -> None:
    st.html(f'<div class="mals-problem" role="alert">{for_html(text)}</div>')


def switch(label: str, choices: Sequence[str], key: str, help: str | None = None) -> str:
    """One of a few views."""
    chosen = st.segmented_control(
        label,
        choices,
        default=choices[0],
        required=True,
        label_visibility="collapsed",
        help=help,
        **linked(key),
    )
    return str(chosen)


def number(label: str, low: Any, high: Any, default: Any, key: str, help: str | None = None) -> Any:
    """Whole if its bounds are, and empty if its default is None."""
    if isinstance(low, int):
        return st.number_input(label, low, high, default, help=help, **linked(key))
    step = 10.0 ** int(f"{default or 1e-3:e}".split("e")[1])
    return st.number_input(
        label, low, high, default, step, "%g", help=help, placeholder="automatic", **linked(key)
    )


def index_input(label: str, low: int, high: int, key: str) -> int:
    """A whole number whose upper bound follows the results."""
    st.session_state[key] = min(max(low, high), st.session_state.get(key, low))
    return int(st.number_input(label, low, max(low, high), key=key))


def choose_index(label: str, members: Sequence[int], key: str) -> int:
    """One of some numbers. A link's is kept if it is among them."""
    wanted = st.session_state.get(key, st.query_params.get(key, ""))
    known = str(wanted).isdecimal() and len(str(wanted)) < 9 and int(wanted) in members
    st.session_state[key] = int(wanted) if known else members[0]
    chosen = st.selectbox(label, members, key=key, persist_state="session")
    if st.query_params.get(key, "0") != str(chosen):
        st.query_params[key] = str(chosen)
    return chosen


def slice_picker(axes: Sequence[Axis]) -> tuple[int, int, list[Axis]]:
    """A mode, a slice of it, and the two axes of that slice."""
    left, middle, right = st.columns([2, 4, 2], vertical_alignment="center")
    mode = left.selectbox("Slice along", range(3), format_func=lambda m: axes[m].name)
    length = len(axes[mode].labels)
    index = middle.slider("Slice", 1, length, key=f"slice {mode} {length}") - 1 if length > 1 else 0
    right.text(f"{axes[mode].name}: {axes[mode].text(index)}")
    return mode, index, [axis for other, axis in enumerate(axes) if other != mode]


def table(rows: Sequence[dict[str, str]]) -> None:
    """Plain text in every cell, and no data-frame library to load."""

    def row(cells: Iterable[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{for_html(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(row(cells.values(), "td") for cells in rows)
    st.html(f'<div class="mals-table"><table>{row(rows[0], "th")}{body}</table></div>')


def options_form(kind: type[OptionsT], owner: str) -> OptionsT:
    """A widget for each field of a method's or the search's options."""

    def widget(entry: Field[Any]) -> Any:
        label, key, meta = option_label(entry.name), option_key(owner, entry.name), entry.metadata
        if isinstance(entry.default, bool):
            return st.toggle(label, entry.default, help=meta["help"], **linked(key))
        if choices := meta["choices"]:
            return st.selectbox(
                label, choices, choices.index(entry.default), help=meta["help"], **linked(key)
            )
        cast: Callable[[Any], Any] = type(entry.default)
        return number(
            label, cast(meta["low"]), cast(meta["high"]), entry.default, key, meta["help"]
        )

    return kind(**{entry.name: widget(entry) for entry in fields(kind)})


def pin_button(page: str, caption: str, figure: Figure | None) -> None:
    """Keep a figure, to lay it beside the next result."""

    def pin() -> None:
        visitor().pins[page] = caption, figure

    st.button(
        "Pin",
        icon=":material/keep:",
        on_click=pin,
        disabled=figure is None,
        help="Keep this result beside the next one.",
    )


def beside_pin(page: str, height: int = 380) -> DeltaGenerator | None:
    """If something is pinned, draw it on the right, and give the place on its left."""
    if page not in (pins := visitor().pins):
        return None
    left, right = st.columns(2)
    with right:
        caption, figure = pins[page]
        chart.show(figure, f"Pinned from {page}", height)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.text(f"Pinned: {caption}", width="stretch")
            st.button("Unpin", on_click=lambda: visitor().pins.pop(page, None))
    return left


def download(label: str, content: Callable[[], bytes | str], name: str, **settings: Any) -> None:
    """The file is only made when it is asked for."""
    icon = ":material/download:"
    st.download_button(label, content, name, icon=icon, on_click="ignore", **settings)


def python_lines(code: str) -> None:
    with st.expander("The same in Python", icon=":material/code:"):
        st.code(code, wrap_lines=True)

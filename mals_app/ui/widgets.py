"""Small pieces that several pages use."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import Field, fields
from itertools import combinations
from typing import Any

import streamlit as st

from mals_core.options import Options

from ..axes import Axis
from ..figures.scales import on_same_scales
from ..figures.style import Figure
from ..offered import option_key
from ..text.dials import option_label
from ..text.escaping import for_html, for_label
from . import chart, controls
from .session import visitor


def headline(text: str, is_live: bool = False) -> None:
    """A live one keeps room for two lines, so that the page does not jump as it changes."""
    marked = re.sub(
        r"\bp (&lt;|=) [0-9.]+$", r'<span style="white-space: nowrap">\g<0></span>', for_html(text)
    )
    st.html(f'<p class="mals-headline{" mals-live" * is_live}"><span>{marked}</span></p>')


def plain(text: str) -> None:
    """Text that wraps anywhere, as a long file name must."""
    st.html(f'<p class="mals-name">{for_html(text)}</p>')


def problem(text: str) -> None:
    st.html(f'<div class="mals-problem" role="alert">{for_html(text)}</div>')


def slice_picker(axes: Sequence[Axis]) -> tuple[dict[int, int], list[Axis]]:
    """An index for every mode but two, and those two axes."""
    pairs = {
        f"{rows + 1},{columns + 1}": (rows, columns)
        for rows, columns in reversed(list(combinations(range(len(axes)), 2)))
    }
    texts = {key: " × ".join(axes[mode].name for mode in pair) for key, pair in pairs.items()}
    first, *places = st.columns([3, *[max(2, 8 - len(axes))] * (len(axes) - 2)])
    with first:
        shown = pairs[controls.select("Show", texts, "plane")]
    at = {mode: 0 for mode in range(len(axes)) if mode not in shown}
    for place, mode in zip(places, list(at), strict=True):
        axis, key = axes[mode], f"at_{mode + 1}"
        at[mode] = (controls.number_at(key, 1, len(axis.labels)) or 1) - 1
        label = f"{for_label(axis.name)}: {for_label(axis.text(at[mode]))}"
        with place:
            if len(axis.labels) > 1:
                controls.slider(label, 1, len(axis.labels), 1, key)
            else:
                st.caption(label)
    return at, [axes[mode] for mode in shown]


def table(rows: Sequence[dict[str, str]]) -> None:
    """Plain text in every cell, and no data-frame library to load."""
    head = "".join(f"<th>{for_html(name)}</th>" for name in rows[0])
    body = "<tr>".join(
        "".join(
            f'<td data-label="{html.escape(name)}">{for_html(text)}</td>'
            for name, text in row.items()
        )
        for row in rows
    )
    st.html(f'<div class="mals-table"><table><tr>{head}<tr>{body}</table></div>')


def options_form[OptionsT: Options](kind: type[OptionsT], owner: str) -> OptionsT:
    """A widget for each field of a method's or the search's options."""

    def widget(entry: Field[Any]) -> Any:
        label, key, meta = (
            option_label(entry.name),
            option_key(f"{owner}.{entry.name}"),
            entry.metadata,
        )
        if isinstance(entry.default, bool):
            return controls.toggle(label, key, entry.default, meta["help"])
        if choices := meta["choices"]:
            return controls.select(label, choices, key, entry.default, meta["help"])
        cast: Callable[[Any], Any] = type(entry.default)
        return controls.number(
            label, cast(meta["low"]), cast(meta["high"]), cast(entry.default), key, meta["help"]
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


def is_pinned(page: str) -> bool:
    return page in visitor().pins


def beside_pin(page: str, figure: Figure, title: str, height: int, clickable: bool = False) -> Any:
    """Draw a figure, and on its right, on the same scales, whatever is pinned."""
    if not is_pinned(page):
        return chart.show(figure, title, height, clickable)
    caption, pinned = visitor().pins[page]
    figure, pinned = on_same_scales(figure, pinned)
    left, right = st.columns(2)
    with right:
        chart.show(pinned, f"Pinned from {page}", height)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            plain(f"Pinned: {caption}")
            st.button("Unpin", on_click=lambda: visitor().pins.pop(page, None))
    with left:
        return chart.show(figure, title, height, clickable)


def python_lines(code: str, key: str = "") -> None:
    """Sent only when asked for, since the browser would first load its large highlighter."""
    with controls.folder("The same in Python", key, ":material/code:") as is_open:
        if is_open:
            st.code(code, wrap_lines=True)

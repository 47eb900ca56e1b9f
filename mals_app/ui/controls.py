"""Widgets that show a setting of the address, and change it.

A setting that is absent, or that a control cannot take, is its default.
"""

import math
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import streamlit as st

from .address import address, as_text

_is_folded = ContextVar("is folded", default=False)


@dataclass
class _Shown:
    key: str  # Streamlit's
    value: Any
    form: Hashable
    setting: str | None
    clears: Sequence[str]


def _shown() -> dict[str, _Shown]:
    shown: dict[str, _Shown] = st.session_state.setdefault("shown", {})
    return shown


def _replaced() -> deque[_Shown]:
    """The latest widgets to be given up, which the browser shows until it hears of that."""
    replaced: deque[_Shown] = st.session_state.setdefault("replaced", deque(maxlen=20))
    return replaced


def take_edits() -> None:
    """Before anything is drawn, so that leaving the page in mid-run loses no edit."""
    held = address()
    for shown in [*_replaced(), *_shown().values()]:
        if shown.setting and (value := st.session_state.get(shown.key, shown.value)) != shown.value:
            held.put(**{shown.setting: value}, **dict.fromkeys(shown.clears))
            shown.value = value


def edited[T](
    name: str,
    value: T,
    draw: Callable[[str], T],
    form: Hashable = None,
    is_setting: bool = False,
    clears: Sequence[str] = (),
) -> T:
    """Show a value in the widget that `draw` makes with a key, and give the user's edit of it.

    A value from elsewhere, or another `form` (its choices or bounds), gets a new widget. A live
    page keeps sending the values of its widgets, and one on its way would undo the change.
    """
    state, shown = st.session_state, _shown().get(name)
    if (
        shown
        and shown.key in state
        and shown.form == form
        and value in (shown.value, state[shown.key])
    ):
        key = shown.key
    else:
        if shown and shown.setting:
            _replaced().append(shown)
        state.widgets_made = state.get("widgets_made", 0) + 1
        key = f"{name}-{state.widgets_made}"
    _shown()[name] = _Shown(key, value, form, name if is_setting else None, clears)
    return draw(key)


def renew(name: str) -> None:
    """Give up a widget's own state, and draw the page again."""
    _shown().pop(name, None)
    st.rerun()


@contextmanager
def folder(label: str, key: str = "", icon: str | None = None) -> Iterator[bool]:
    """An expander, and whether it is open. Only then are the settings in it drawn."""
    with (box := st.expander(label, key=f"open {key or label}", icon=icon, on_change="rerun")):
        token = _is_folded.set(not box.open)
        try:
            yield bool(box.open)
        finally:
            _is_folded.reset(token)


def _setting[T](
    key: str,
    value: T,
    draw: Callable[[str], Any],
    form: Hashable = None,
    clears: Sequence[str] = (),
) -> T:
    if not _is_folded.get():
        edited(key, value, draw, form, True, clears)
    return value


def number_at[N: (int, float)](key: str, low: N, high: N) -> N | None:
    """Whole if its bounds are."""
    try:
        value = type(low)(address().get(key) or "")
    except ValueError:
        return None
    return value if low <= value <= high else None


def _number_or[N: (int, float)](default: N, key: str, low: N, high: N) -> N:
    return default if (value := number_at(key, low, high)) is None else value


def number[N: (int, float)](
    label: str,
    low: N,
    high: N,
    default: N,
    key: str,
    help: str | None = None,
    clears: Sequence[str] = (),
) -> N:
    value = _number_or(default, key, low, high)
    style: dict[str, Any] = {"help": help}
    if isinstance(low, float):
        style |= {"step": 10.0 ** math.floor(math.log10(abs(default) or 1e-3)), "format": "%g"}
    return _setting(
        key,
        value,
        lambda k: st.number_input(label, low, high, value, key=k, **style),
        (low, high),
        clears,
    )


def optional_number(label: str, low: float, high: float, key: str, help: str) -> float | None:
    """As text, since Streamlit's number field cannot be emptied once it was made with a value."""
    typed = text(label, "", key, help=help, placeholder="automatic")
    value = number_at(key, low, high)
    if typed and value is None:
        st.caption(f"Not in use: it must be a number from {low:g} up, such as 0.5 or 1e-3.")
    return value


def slider[N: (int, float)](
    label: str, low: N, high: N, default: N, key: str, step: N | None = None, **style: Any
) -> N:
    value = _number_or(default, key, low, high)
    return _setting(
        key, value, lambda k: st.slider(label, low, high, value, step, key=k, **style), (low, high)
    )


def toggle(label: str, key: str, default: bool = False, help: str | None = None) -> bool:
    value = {"true": True, "false": False}.get((address().get(key) or "").lower(), default)
    return _setting(key, value, lambda k: st.toggle(label, value, k, help))


def text(label: str, default: str, key: str, **style: Any) -> str:
    value = (default if (given := address().get(key)) is None else given)[:200]
    return _setting(key, value, lambda k: st.text_input(label, value, 200, k, **style))


def choice_at[T](key: str, choices: Iterable[T], default: T | None = None) -> T:
    by_text, given = {as_text(choice): choice for choice in choices}, address().get(key)
    fallback = next(iter(by_text.values())) if default is None else default
    return fallback if given is None else by_text.get(given, fallback)


def select[T](
    label: str,
    choices: Sequence[T] | Mapping[T, str],
    key: str,
    default: T | None = None,
    help: str | None = None,
    clears: Sequence[str] = (),
) -> T:
    """One of some choices, the first by default. A mapping gives each its text."""
    texts = choices if isinstance(choices, Mapping) else {each: str(each) for each in choices}
    value, listed = choice_at(key, texts, default), list(texts)
    return _setting(
        key,
        value,
        lambda k: st.selectbox(label, listed, listed.index(value), texts.__getitem__, k, help),
        hash(tuple(texts.items())),
        clears,
    )


def several(label: str, texts: Mapping[str, str], key: str) -> list[str]:
    """Some of the choices, in their order; all by default."""
    given, listed = address().get(key), list(texts)
    value = listed if given is None else [each for each in given.split(",") if each in texts]
    style: dict[str, Any] = {"selection_mode": "multi", "format_func": texts.__getitem__}
    _setting(
        key, value, lambda k: st.pills(label, listed, default=value, key=k, **style), (*texts,)
    )
    return [each for each in listed if each in value]


def switch(label: str, choices: Sequence[str], key: str) -> str:
    """One of a few views."""
    value = choice_at(key, choices)
    style: dict[str, Any] = {"default": value, "required": True, "label_visibility": "collapsed"}
    return _setting(
        key, value, lambda k: st.segmented_control(label, choices, key=k, **style), tuple(choices)
    )

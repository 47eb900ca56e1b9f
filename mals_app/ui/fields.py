"""Widgets for the parts of a larger value, such as a preparation. Each gives the user's edit."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from .address import as_text
from .controls import edited


def text(label: str, value: str, help: str | None = None, placeholder: str = "") -> str:
    style: dict[str, Any] = {"help": help, "placeholder": placeholder}
    return edited(label, value, lambda key: st.text_input(label, value, 200, key, **style))


def number(
    label: str, value: float | None, help: str | None = None, placeholder: str = ""
) -> float | None:
    """It may be empty."""
    typed = text(label, "" if value is None else as_text(value), help, placeholder)
    try:
        if typed.strip() and not math.isfinite(float(typed)):
            raise ValueError(typed)
        return float(typed) if typed.strip() else None
    except ValueError:
        st.caption("Not in use: it must be a number, such as 0.5 or 1e4.")
        return value


def toggle(label: str, value: bool, help: str | None = None) -> bool:
    return edited(label, value, lambda key: st.toggle(label, value, key, help))


def choice[T](
    label: str, texts: Mapping[T, str], value: T, help: str | None = None, name: str = ""
) -> T:
    listed = list(texts)
    place = listed.index(value) if value in texts else 0
    # By place, since None and False can be choices too.
    chosen = edited(
        name or label,
        place,
        lambda k: st.selectbox(
            label, range(len(listed)), place, lambda p: texts[listed[p]], k, help
        ),
        hash(tuple(texts.items())),
    )
    return value if chosen == place else listed[chosen]


def choices[T](
    label: str, texts: Mapping[T, str], value: Sequence[T], help: str | None = None
) -> tuple[T, ...]:
    """In the order of `texts`."""
    chosen = edited(
        label,
        list(value),
        lambda key: st.multiselect(label, list(texts), value, texts.__getitem__, key, help),
        hash(tuple(texts.items())),
    )
    return tuple(each for each in texts if each in chosen)

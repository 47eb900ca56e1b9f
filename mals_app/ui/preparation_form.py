"""The Data page's controls. Each begins at the preparation in force, which may come from a link."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mals_core.limits import WAYS

from ..axes import Axis
from ..datasets import Dataset
from ..preparation import Bands, Preparation
from ..text.escaping import for_label
from . import controls, fields
from .address import address
from .tensor_picker import preparation_of
from .widgets import problem

LONGEST_LIST = 2000  # of labels to choose from


def draw(source: Dataset) -> None:
    old = preparation_of(source)
    new = Preparation(_reduction(source.axes, old.reduce))
    if len(modes := new.modes(source.axes)) < WAYS[0]:
        problem(f"{WAYS[0]} ways must be left, so that has not been applied.")
        return
    start = old if dict(old.reduce).keys() == dict(new.reduce).keys() else new
    with st.expander("Crop or drop slices", expanded=bool(start.crop or start.drop)):
        new = replace(new, **_cuts(modes, start))
    with st.expander("Mark entries as missing", expanded=True):
        above = fields.number("Values above", start.above, "For a saturated detector, say.")
        new = replace(new, above=above, bands=_bands(modes, start.bands))
    with st.expander("Centre or scale", expanded=bool(start.centre or start.scale)):
        names = {mode: axis.name for mode, axis in enumerate(modes)}
        centring = "Each fibre along this axis gets a mean of zero."
        scaling = "Each slice of this axis gets a root mean square of one, before any centring."
        new = replace(
            new,
            centre=fields.choices("Centre across", names, start.centre, centring),
            scale=fields.choices("Scale within", names, start.scale, scaling),
        )
    if st.button("Undo all", disabled=new == Preparation()):
        new = Preparation()
    if not all(new.kept(m, len(axis.labels)).any() for m, axis in enumerate(modes)):
        problem("That would leave an axis with no slices, so it has not been applied.")
    elif new != old:
        address().put(prep=new.to_link(source.shape) if new.changes else None)
        st.rerun()


def _reduction(
    axes: Sequence[Axis], old: tuple[tuple[int, Any], ...]
) -> tuple[tuple[int, Any], ...]:
    """Every axis is kept until the user says how it goes."""
    if len(axes) == WAYS[0]:
        return ()
    with st.expander(
        f"Keep or reduce the {len(axes)} ways", expanded=bool(old) or len(axes) not in WAYS
    ):
        chosen = {}
        for place, axis in enumerate(axes):
            ways: dict[Any, str] = {"all": "every slice", "mean": "the mean", "sum": "the sum"}
            ways |= {
                i: f"only {axis.distinct_text(i)}"
                for i in range(min(len(axis.labels), LONGEST_LIST))
            }
            label = f"From {for_label(axis.name)} take"
            help_ = "A mean leaves out missing entries; a sum over one is missing."
            chosen[place] = fields.choice(label, ways, dict(old).get(place, "all"), help_)
    return tuple((place, how) for place, how in chosen.items() if how != "all")


def _cuts(modes: Sequence[Axis], start: Preparation) -> dict[str, Any]:
    crop, drop = [], []
    for mode, axis in enumerate(modes):
        if not (last := len(axis.labels) - 1):
            continue
        span = _span(axis, next(((a, b) for m, a, b in start.crop if m == mode), (0, last)))
        if span != (0, last):
            crop.append((mode, *span))
        dropped = tuple(index for m, index in start.drop if m == mode)
        if last < LONGEST_LIST:
            labels = {index: axis.distinct_text(index) for index in range(last + 1)}
            dropped = fields.choices(f"Drop from {for_label(axis.name)}", labels, dropped)
        drop += [(mode, index) for index in dropped]
    return {"crop": tuple(crop), "drop": tuple(drop)}


def _span(axis: Axis, span: tuple[int, int]) -> tuple[int, int]:
    label, count = f"Keep {for_label(axis.name)}", len(axis.labels)
    if axis.is_numeric and count <= LONGEST_LIST and len(set(axis.labels)) == count:
        texts = tuple(map(axis.text, range(count)))
        by_label: Callable[[str], Any] = partial(
            st.select_slider, label, range(count), span, texts.__getitem__
        )
        first, last = controls.edited(label, span, by_label, hash(texts))
        return first, last
    counted = span[0] + 1, span[1] + 1
    by_place: Callable[..., Any] = partial(st.slider, f"{label}, by position", 1, count, counted)
    first, last = controls.edited(label, counted, lambda key: by_place(key=key), count)
    return first - 1, last - 1


def _bands(modes: Sequence[Axis], old: Bands | None) -> Bands | None:
    numeric = {mode: axis.name for mode, axis in enumerate(modes) if axis.is_numeric}
    if len(numeric) < 2:
        st.caption("Diagonal bands need two axes with numbers as labels.")
        return None

    def likeness_to_emission(mode: int) -> tuple[bool, float]:
        return bool(re.match("em", modes[mode].name, re.IGNORECASE)), modes[mode].labels.max()

    spectral = sorted(numeric, key=lambda mode: modes[mode].labels.min())[-2:]
    spectral.sort(key=likeness_to_emission)
    usual = Bands(spectral[1], spectral[0])
    old = old or usual
    st.caption("Diagonal bands, such as scatter lines: each one's half-width, in the axes' unit.")
    with st.container(horizontal=True, wrap=False):
        first, second, raman = (
            abs(fields.number(label, width or None, help_) or 0)
            for label, width, help_ in (
                ("Rayleigh", old.first, "Where emission equals excitation."),
                ("2nd order", old.second, "Where emission is twice the excitation."),
                ("Raman", old.raman, "Water's Raman line, for wavelengths in nm."),
            )
        )
    below = fields.toggle("All emission below the excitation", old.below)
    with st.container(horizontal=True, wrap=False):
        emission = fields.choice("Emission axis", numeric, old.emission)
        excitation = fields.choice("Excitation axis", numeric, old.excitation)
    if emission == excitation:  # the two change places
        emission, excitation = old.excitation, old.emission
    new = Bands(emission, excitation, first, second, raman, below)
    return None if new == usual else new

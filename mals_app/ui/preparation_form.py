"""The Data page's controls. Each begins at the preparation in force, which may come from a link."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mals_core.limits import WAYS

from ..axes import Axis, spectral_modes
from ..datasets import Dataset
from ..preparation import Bands, Preparation, suits
from ..text.escaping import for_label
from . import controls, fields
from .tensor_picker import preparation_of, samples_of, set_preparation
from .widgets import problem

LONGEST_LIST = 2000  # of labels to choose from


def draw(source: Dataset) -> None:
    old = preparation_of(source)
    _steps(source, old)
    new = old.with_reduction(_reduction(source.axes, old.reduce), source.axes)
    if len(modes := new.modes(source.axes)) < WAYS[0]:
        problem(f"{WAYS[0]} ways must be left, so that has not been applied.")
        return
    others = {
        name: name for name, other in source.siblings.items() if suits(other.shape, source.shape)
    }
    with st.expander("Crop or drop slices"):
        new = replace(new, **_cuts(modes, new))
    with st.expander("Mark entries as missing", expanded=True):
        new = _marks(new, others)
    with st.expander("Mark a region of one sample"):
        new = replace(new, regions=(*new.regions, *_region(modes)))
    with st.expander("Scatter lines, and a blank", expanded=bool(spectral_modes(modes))):
        new = replace(new, bands=_bands(modes, new.bands), blank=_blank(modes, new, others))
    with st.expander("Centre or scale"):
        names = {mode: axis.name for mode, axis in enumerate(modes)}
        centring = "Each fibre along this axis gets a mean of zero."
        scaling = "Each slice of this axis gets a root mean square of one, before any centring."
        new = replace(
            new,
            centre=fields.choices("Centre across", names, new.centre, centring),
            scale=fields.choices("Scale within", names, new.scale, scaling),
        )
    if not all(new.kept(m, len(axis.labels)).any() for m, axis in enumerate(modes)):
        problem("That would leave an axis with no slices, so it has not been applied.")
    elif new != old:
        set_preparation(source, new)


def _steps(source: Dataset, preparation: Preparation) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for place, (text, without) in enumerate(preparation.steps(source.axes)):
            style: dict[str, Any] = {"icon": ":material/close:", "help": "Remove this step"}
            if st.button(for_label(text), f"step {place} {text}", **style):
                set_preparation(source, without)
        if preparation.changes and st.button("Undo all", type="tertiary"):
            set_preparation(source, Preparation())


def _marks(old: Preparation, others: dict[str, str]) -> Preparation:
    with st.container(horizontal=True, wrap=False):
        new = replace(
            old,
            above=fields.number("Values above", old.above, "For a saturated detector, say."),
            below=fields.number("Values below", old.below, "For a limit of detection, say."),
            code_for_missing=fields.number(
                "Values of", old.code_for_missing, "A code for gaps, such as 0 or -999."
            ),
        )
    if not others:
        return new
    masks: dict[str | None, str] = {None: "no array", **{name: name for name in others}}
    return replace(new, mask=fields.choice("Where this array is 0", masks, old.mask))


def _region(modes: Sequence[Axis]) -> list[tuple[tuple[int, int], ...]]:
    """One that has just been marked, or none."""
    samples = samples_of(modes)
    sample = fields.choice(f"In {for_label(modes[samples].name)}", _listed(modes[samples]), 0)
    spans = [
        _span("Mark", axis, (0, len(axis.labels) - 1)) if axis.labels[1:].size else (0, 0)
        for mode, axis in enumerate(modes)
        if mode != samples
    ]
    spans.insert(samples, (sample, sample))
    return [tuple(spans)] if st.button("Mark as missing") else []


def _listed(axis: Axis) -> dict[int, str]:
    return {
        index: axis.distinct_text(index) for index in range(min(len(axis.labels), LONGEST_LIST))
    }


def _blank(modes: Sequence[Axis], old: Preparation, others: dict[str, str]) -> Any:
    blanks: dict[Any, str] = {None: "none"} | {
        name: f"the array {name}" for name in others if not old.reduce
    }
    mode = old.blank[0] if isinstance(old.blank, tuple) else samples_of(modes)
    blanks |= {(mode, index): text for index, text in _listed(modes[mode]).items()}
    help_ = "One of the samples, which then leaves the tensor, or a file uploaded with the data."
    return fields.choice("Subtract a blank", blanks, old.blank, help_)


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
            ways |= {index: f"only {text}" for index, text in _listed(axis).items()}
            label = f"From {for_label(axis.name)} take"
            help_ = "A mean leaves out missing entries; a sum over one is missing."
            chosen[place] = fields.choice(label, ways, dict(old).get(place, "all"), help_)
    return tuple((place, how) for place, how in chosen.items() if how != "all")


def _cuts(modes: Sequence[Axis], start: Preparation) -> dict[str, Any]:
    crop, drop = [], []
    for mode, axis in enumerate(modes):
        if not (last := len(axis.labels) - 1):
            continue
        span = _span("Keep", axis, next(((a, b) for m, a, b in start.crop if m == mode), (0, last)))
        if span != (0, last):
            crop.append((mode, *span))
        dropped = tuple(index for m, index in start.drop if m == mode)
        if last < LONGEST_LIST:
            dropped = fields.choices(f"Drop from {for_label(axis.name)}", _listed(axis), dropped)
        drop += [(mode, index) for index in dropped]
    return {"crop": tuple(crop), "drop": tuple(drop)}


def _span(verb: str, axis: Axis, span: tuple[int, int]) -> tuple[int, int]:
    label, count = f"{verb} {for_label(axis.name)}", len(axis.labels)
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
        st.caption("Scatter lines need two axes with numbers as labels.")
        return None
    emission, excitation = spectral_modes(modes) or list(numeric)[-2:]
    usual = Bands(emission, excitation)
    old = old or usual
    st.caption("Each line's half-width, in the axes' unit.")
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        first, second, raman, raman2 = (
            abs(fields.number(label, width or None) or 0.0)
            for label, width in (
                ("Rayleigh", old.first),
                ("Rayleigh 2", old.second),
                ("Raman", old.raman),
                ("Raman 2", old.raman2),
            )
        )
    ways = {(False, False): "left as it is", (False, True): "set to 0", (True, False): "missing"}
    help_ = "No light is emitted there. Zeros keep a component from peaking there unseen."
    below, zero = fields.choice(
        "Emission below the excitation is", ways, (old.below, old.zero_below), help_
    )
    with st.container(horizontal=True, wrap=False):
        emission = fields.choice("Emission axis", numeric, old.emission)
        excitation = fields.choice("Excitation axis", numeric, old.excitation)
    if emission == excitation:  # the two change places
        emission, excitation = old.excitation, old.emission
    new = Bands(emission, excitation, first, second, raman, below, raman2, zero)
    return None if new == usual else new

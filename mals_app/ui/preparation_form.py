"""The Data page's controls. Each begins at the preparation in force, which may come from a link."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from ..axes import Axis
from ..datasets import Dataset
from ..preparation import Bands, Preparation
from ..text.escaping import for_markdown
from .tensor_picker import preparation_of
from .widgets import problem

LONGEST_LIST = 2000  # of labels to choose from


def draw(source: Dataset) -> None:
    state, old = st.session_state, preparation_of(source)
    key = f"{state.identity} {state.get('resets', 0)}"
    reduce = _reduction(source.axes, old, key)
    if reduce is None:
        return
    modes = Preparation(reduce).modes(source.axes)
    start = old if modes_named(old.modes(source.axes)) == modes_named(modes) else Preparation()
    key += str(modes_named(modes))
    new = Preparation(reduce)
    with st.expander(
        "Crop or drop slices", expanded=bool(start.crop or start.drop), key=f"cut {key}"
    ):
        new = replace(new, **_cuts(modes, start, key))
    with st.expander("Mark entries as missing", expanded=True):
        help_ = "For a saturated detector, say."
        above = st.number_input(
            "Values above", value=start.above, format="%g", key=f"above {key}", help=help_
        )
        new = replace(new, above=above, bands=_bands(modes, start.bands, key))
    with st.expander(
        "Centre or scale", expanded=bool(start.centre or start.scale), key=f"scale {key}"
    ):
        for name, label, help_ in (
            ("centre", "Centre across", "Each fibre along this axis gets a mean of zero."),
            (
                "scale",
                "Scale within",
                "Each slice of this axis gets a root mean square of one, before any centring.",
            ),
        ):
            chosen = st.multiselect(
                label,
                range(3),
                getattr(start, name),
                lambda m: modes[m].name,
                key=f"{name} modes {key}",
                help=help_,
            )
            new = replace(new, **{name: tuple(sorted(chosen))})  # type: ignore[arg-type]
    if st.button("Undo all", disabled=new == Preparation(reduce)):
        state.resets, new = state.get("resets", 0) + 1, Preparation(reduce)
    if not all(new.kept(m, len(axis.labels)).any() for m, axis in enumerate(modes)):
        problem("That would leave an axis with no slices, so it has not been applied.")
    elif new != old:
        state.preparation = new.to_link(source.shape)
        st.rerun()


def modes_named(axes: Sequence[Axis]) -> list[str]:
    return [axis.name for axis in axes]


def _reduction(
    axes: Sequence[Axis], old: Preparation, key: str
) -> tuple[tuple[int, Any], ...] | None:
    """How each axis beyond three goes; None until exactly three are kept."""
    if len(axes) == 3:
        return ()
    longest = sorted(range(len(axes)), key=lambda place: -len(axes[place].labels))[:3]
    before = dict(old.reduce) or dict.fromkeys(set(range(len(axes))) - set(longest), 0)
    with st.container(border=True):
        kept = st.multiselect(
            f"This array has {len(axes)} ways. Keep these three:",
            range(len(axes)),
            [place for place in range(len(axes)) if place not in before],
            lambda place: axes[place].name,
            key=f"kept {key}",
            max_selections=3,
        )
        if len(kept) != 3:
            return None
        reduce = []
        for place, axis in enumerate(axes):
            if place not in kept:
                ways: list[Any] = [*range(min(len(axis.labels), LONGEST_LIST)), "mean", "sum"]
                how = st.selectbox(
                    f"From {for_markdown(axis.name)} take",
                    ways,
                    ways.index(before.get(place, 0)),
                    lambda way, axis=axis: (
                        f"the {way}" if isinstance(way, str) else f"only {axis.text(way)}"
                    ),  # type: ignore[misc]
                    key=f"reduce {place} {key}",
                    help="A mean leaves out missing entries; a sum over one is missing.",
                )
                reduce.append((place, how))
    return tuple(reduce)


def _cuts(modes: Sequence[Axis], start: Preparation, key: str) -> dict[str, Any]:
    crop, drop = [], []
    for mode, axis in enumerate(modes):
        last = len(axis.labels) - 1
        if not last:
            continue
        name, places = for_markdown(axis.name), range(last + 1)
        span = next(((a, b) for m, a, b in start.crop if m == mode), (0, last))
        if axis.is_numeric and last < LONGEST_LIST and len(set(axis.labels)) > last:
            span = st.select_slider(
                f"Keep {name}", places, span, axis.text, key=f"crop {mode} {key}"
            )
        else:
            first, final = st.slider(
                f"Keep {name}, by position",
                1,
                last + 1,
                (span[0] + 1, span[1] + 1),
                key=f"crop {mode} {key}",
            )
            span = first - 1, final - 1
        if tuple(span) != (0, last):
            crop.append((mode, *span))
        if last < LONGEST_LIST:
            before = [index for m, index in start.drop if m == mode]
            chosen = st.multiselect(
                f"Drop from {name}", places, before, axis.distinct_text, key=f"drop {mode} {key}"
            )
            drop += [(mode, index) for index in sorted(chosen)]
    return {"crop": tuple(crop), "drop": tuple(drop)}


def _bands(modes: Sequence[Axis], old: Bands | None, key: str) -> Bands | None:
    numeric = [mode for mode, axis in enumerate(modes) if axis.is_numeric]
    if len(numeric) < 2:
        st.caption("Diagonal bands need two axes with numbers as labels.")
        return None

    def likeness_to_emission(mode: int) -> tuple[bool, float]:
        return bool(re.match("em", modes[mode].name, re.IGNORECASE)), modes[mode].labels.max()

    spectral = sorted(numeric, key=lambda mode: modes[mode].labels.min())[-2:]
    spectral.sort(key=likeness_to_emission)
    old = old or Bands(spectral[1], spectral[0])
    st.caption("Diagonal bands, such as scatter lines: each one's half-width, in the axes' unit.")
    with st.container(horizontal=True):
        first, second, raman = (
            st.number_input(
                label,
                0.0,
                None,
                float(width),
                5.0,
                "%g",
                key=f"{label} {key}",
                help=help_,
                width=100,
            )
            for label, width, help_ in (
                ("Rayleigh", old.first, "Where emission equals excitation."),
                ("2nd order", old.second, "Where emission is twice the excitation."),
                ("Raman", old.raman, "Water's Raman line, for wavelengths in nm."),
            )
        )
    below = st.toggle("All emission below the excitation", old.below, key=f"below {key}")
    with st.container(horizontal=True, wrap=False):
        emission, excitation = (
            st.selectbox(
                label, numeric, numeric.index(mode), lambda m: modes[m].name, key=f"{label} {key}"
            )
            for label, mode in (
                ("Emission axis", old.emission),
                ("Excitation axis", old.excitation),
            )
        )
    if emission == excitation:
        problem("Emission and excitation must be different axes; no band is marked until they are.")
        return None
    return (
        Bands(emission, excitation, first, second, raman, below)
        if first or second or raman or below
        else None
    )

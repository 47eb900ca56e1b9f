"""The sidebar's first half: which tensor, and how it is prepared."""

import math
from functools import partial
from typing import Any

import streamlit as st

import mals_core as mc
from mals_core.limits import MAX_RANK
from mals_core.tensors import NOISE_HELP

from ..datasets import EXAMPLES, Dataset, example_dataset
from ..preparation import Preparation
from ..text.dials import WIDEST_ANGLE, recipe_key
from ..work.visitor import collect_soon
from .links import linked
from .session import visitor
from .uploads import UPLOAD
from .widgets import number

LONGEST_DRAWN = 400


def pick_source() -> Dataset:
    kind = st.selectbox(
        "Tensor", ["Paper", "Random", "Fluorescence", *EXAMPLES, UPLOAD], **linked("tensor")
    )
    if kind == UPLOAD:
        if upload := visitor().upload:
            return upload.datasets[upload.chosen]
        raise mc.InputError(
            "These settings are for an uploaded file, and a link does not carry the file. Upload "
            "it in the sidebar, or pick another tensor."
        )
    if kind in EXAMPLES:
        st.caption(
            f"{EXAMPLES[kind][1]} © The Regents of the University of California, MIT licence."
        )
        return example_dataset(kind)
    if kind == "Paper":
        theta = _angle(
            mc.PaperTensor,
            3.0,
            "Between the first two components. The smaller, the longer ALS stalls.",
        )
        with st.expander("Noise"):
            return Dataset.of_recipe(
                "The paper's tensor", mc.PaperTensor(theta, _noise(mc.PaperTensor, 0.0))
            )
    if kind == "Random":
        theta = _angle(mc.RandomTensor, 60.0, "Between any two components, in every mode.")
        return Dataset.of_recipe(
            "A random tensor", mc.RandomTensor(**_drawn(mc.RandomTensor()), theta=theta)
        )
    return Dataset.of_recipe("Synthetic fluorescence", mc.Fluorescence(**_drawn(mc.Fluorescence())))


def _angle(kind: type, default: float, help: str) -> float:
    link = linked(recipe_key(kind, "theta"))
    return math.radians(
        st.slider("Angle θ", 0.0, WIDEST_ANGLE[kind], default, 0.25, "%g°", help=help, **link)
    )


def _noise(kind: type, default: float) -> float:
    return float(number("Noise", 0.0, 10.0, default, recipe_key(kind, "noise"), NOISE_HELP))


def _drawn(default: mc.RandomTensor | mc.Fluorescence) -> dict[str, Any]:
    key = partial(recipe_key, type(default))
    with st.expander("Shape, true rank and noise"):
        with st.container(horizontal=True, wrap=False, gap="xsmall"):
            shape = tuple(
                number(letter, 1, LONGEST_DRAWN, length, key(letter.lower()))
                for letter, length in zip("IJK", default.shape, strict=True)
            )
        return {
            "shape": shape,
            "rank": number("True rank", 1, MAX_RANK, default.rank, key("rank")),
            "noise": _noise(type(default), default.noise),
            "seed": number("Data seed", 0, 10**9, 0, key("seed"), "Another seed, another tensor."),
        }


def preparation_of(source: Dataset) -> Preparation:
    return Preparation.from_link(st.session_state.get("preparation", ""), source.axes)


def prepare(source: Dataset) -> Dataset:
    """The source as the Data page left it. The choice is kept in the URL, and applied once."""
    state, guest = st.session_state, visitor()
    link = state.setdefault("preparation", st.query_params.get("prep", ""))
    preparation = preparation_of(source)
    if preparation == Preparation():
        link = ""
    if link != st.query_params.get("prep", ""):
        st.query_params.update(prep=link) if link else st.query_params.pop("prep")
    if not guest.prepared or guest.prepared[0] != (source.data, preparation):
        if guest.prepared and guest.prepared[1].changes:
            collect_soon()
        guest.prepared = None  # free the old tensor first
        try:
            guest.prepared = (source.data, preparation), source.prepared(preparation)
        except mc.InputError:
            state.preparation = ""
            raise
    return guest.prepared[1]

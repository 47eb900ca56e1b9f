"""The sidebar's first half: which tensor, and how it is prepared."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

import streamlit as st

import mals_core as mc
from mals_core.limits import MAX_RANK
from mals_core.tensors import NOISE_HELP, Recipe

from ..axes import Axis, sample_mode
from ..datasets import EXAMPLES, Dataset, example_dataset
from ..preparation import Preparation
from ..preparation_link import from_link, to_link
from ..text.dials import recipe_key, widest_angle
from ..work.memory import MEMORY, PREPARING, NoRoom, give_back_soon
from . import controls
from .address import OF_A_TENSOR, address
from .session import visitor
from .uploads import UPLOAD, NoUpload

LONGEST_DRAWN = 400
CHALLENGES = {challenge.title: challenge for challenge in mc.GALLERY.values()}
TENSORS = list(dict.fromkeys(["Paper", "Random", "Fluorescence", *EXAMPLES, UPLOAD, *CHALLENGES]))


def pick_source() -> Dataset:
    kind = controls.select("Tensor", TENSORS, "tensor")
    if kind == UPLOAD:
        if upload := visitor().upload:
            return upload.datasets[controls.choice_at("array", upload.datasets)]
        raise NoUpload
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
        with controls.folder("Noise"):
            return Dataset.of_recipe(
                "The paper's tensor", mc.PaperTensor(theta, _noise(mc.PaperTensor, 0.0))
            )
    if kind == "Random":
        theta = _angle(mc.RandomTensor, 60.0, "Between any two components, in every mode.")
        return Dataset.of_recipe(
            "A random tensor", mc.RandomTensor(**_drawn(mc.RandomTensor()), theta=theta)
        )
    if kind in CHALLENGES:
        return _of_gallery(CHALLENGES[kind])
    return Dataset.of_recipe("Synthetic fluorescence", mc.Fluorescence(**_drawn(mc.Fluorescence())))


def _of_gallery(challenge: mc.Challenge) -> Dataset:
    recipe: Any = challenge.data
    st.caption(challenge.why)
    if hasattr(recipe, "theta"):
        usual = round(math.degrees(recipe.theta), 9)
        recipe = replace(recipe, theta=_angle(type(recipe), usual, "Between the close components."))
    return replace(Dataset.of_recipe(challenge.title, recipe), rank=challenge.rank)


def _angle(kind: type, default: float, help: str) -> float:
    key, style = recipe_key(kind, "theta"), {"format": "%g°", "help": help}
    return math.radians(
        controls.slider("Angle θ", 0.0, widest_angle(kind), default, key, 0.25, **style)
    )


def _noise(kind: type, default: float) -> float:
    return float(
        controls.number("Noise", 0.0, 10.0, default, recipe_key(kind, "noise"), NOISE_HELP)
    )


def _drawn(default: mc.RandomTensor | mc.Fluorescence) -> dict[str, Any]:
    key = partial(recipe_key, type(default))
    with controls.folder("Shape, true rank and noise"):
        ways = controls.select("Ways", default.ways, key("ways")) if default.ways[1:] else 3
        with st.container(horizontal=True, gap="xsmall"):
            shape = tuple(
                controls.number(letter, 1, LONGEST_DRAWN, length, key(letter.lower()))
                for letter, length in zip("IJKLMN"[:ways], (*default.shape, 4, 4, 4), strict=False)
            )
        return {
            "shape": shape,
            "rank": controls.number("True rank", 1, MAX_RANK, default.rank, key("rank")),
            "noise": _noise(type(default), default.noise),
            "seed": controls.number(
                "Data seed", 0, 10**9, 0, key("seed"), "Another seed, another tensor."
            ),
        }


def samples_of(axes: Sequence[Axis]) -> int:
    """Their mode, which the Model page lets the user set."""
    return (controls.number_at("samples", 1, len(axes)) or sample_mode(axes) + 1) - 1


def preparation_of(source: Dataset) -> Preparation:
    return from_link(address().get("prep") or "", source.axes)


def set_preparation(source: Dataset, preparation: Preparation) -> NoReturn:
    address().put(prep=to_link(preparation, source.shape) if preparation.changes else None)
    st.rerun()


def prepare(source: Dataset) -> Dataset:
    """The source as the Data page left it, which is worked out once."""
    guest, preparation = visitor(), preparation_of(source)
    if not guest.prepared or guest.prepared[0] != (source.data, preparation):
        if guest.prepared and guest.prepared[1].changes:
            give_back_soon()
        guest.prepared = None  # free the old tensor first
        try:
            with MEMORY.lending("Preparing this tensor") as lend:
                lend(PREPARING * math.prod(source.shape) * (preparation != Preparation()))
                dataset = source.prepared(preparation)
        except NoRoom:
            raise
        except mc.InputError:
            address().put(prep=None)
            raise
        if dataset.changes or isinstance(dataset.data, Recipe):  # an upload has its own claim
            MEMORY.claim(dataset, 8 * math.prod(dataset.shape), "This tensor")
        guest.prepared = (source.data, preparation), dataset
    return guest.prepared[1]


def shelve_what_was_for_another(source: Dataset | None) -> None:
    """Some settings are meant for the tensor that they were set on, and return with it."""
    held, identity = address(), source.identity if source else UPLOAD
    # What a link sets is meant for the first file that follows it.
    is_awaited = held.tensor == UPLOAD and held.get("tensor") == UPLOAD
    if held.tensor not in (None, identity) and not is_awaited:
        held.shelve()
        held.put(**held.shelved.get(identity, dict.fromkeys(OF_A_TENSOR)))
        trials = controls.number_at("trials", 1, 10**9) or 0
        if source and trials > 10 * source.affordable_trials:
            held.put(trials=None)
    held.tensor = identity

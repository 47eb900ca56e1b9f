"""What a saved model says about the present data."""

import re
from collections.abc import Sequence

import numpy as np

import mals_core as mc
from mals_core import Array
from mals_core.modelling import best_pairing, congruences
from mals_core.racing import listed

from .datasets import Dataset
from .files.downloads.model_files import Saved
from .units import Units

# Steps that hide what no component explains, such as scatter lines, in any sample.
_MASKS = re.compile(r"(.* ±|values above |values below |emission below ).* missing")


def _loadings(saved: Saved) -> list[int]:
    return [mode for mode in range(len(saved.axes)) if mode != saved.samples]


def check_axes(saved: Saved, dataset: Dataset) -> None:
    """All but the samples' must be the same."""
    if len(saved.axes) != len(dataset.axes):
        raise mc.InputError(
            f"The saved model has {len(saved.axes)} ways, and the data {len(dataset.axes)}."
        )
    for theirs, ours in ((saved.axes[mode], dataset.axes[mode]) for mode in _loadings(saved)):
        texts = ([axis.text(i) for i in range(len(axis.labels))] for axis in (theirs, ours))
        if next(texts) != next(texts):
            raise mc.InputError(
                f"The saved model's “{theirs.name}” has {len(theirs.labels)} labels from "
                f"{theirs.text(0)} to {theirs.text(-1)}, and these are not the data's. Crop the "
                "data as the model's were."
            )


def matches(saved: Saved, model: mc.Model) -> list[tuple[int, int, float]]:
    """Each pair of components, ours and the saved one's, with its lowest congruence."""
    modes = _loadings(saved)
    products = congruences(model, saved.model, modes)
    is_wide = model.rank <= saved.model.rank
    pairs = list(enumerate(best_pairing(products if is_wide else products.T).tolist()))
    lowest = np.min([congruences(model, saved.model, [mode]) for mode in modes], axis=0)
    return [
        (a, b, float(lowest[a, b])) for a, b in sorted(p if is_wide else p[::-1] for p in pairs)
    ]


def _check_corrections(theirs: Sequence[str], ours: Sequence[str]) -> None:
    """Steps that change or hide values, and that only the user can repeat on new samples."""
    for ending, what in (" subtracted", "a blank subtracted"), (" set to 0", "a region set to 0"):
        had, have = (any(step.endswith(ending) for step in steps) for steps in (theirs, ours))
        if had != have:
            whose = (
                "Its data had {}, and these have not"
                if had
                else "These data have {}, and its had not"
            )
            raise mc.InputError(f"{whose.format(what)}. Prepare them alike on Data to score them.")
    if lacking := [step for step in theirs if _MASKS.fullmatch(step) and step not in ours]:
        raise mc.InputError(
            f"Its data had {listed(lacking)}, and these have not. "
            "Prepare them alike on Data to score them."
        )


def scored(saved: Saved, dataset: Dataset) -> tuple[Array, Array]:
    """The samples' scores under the saved loadings, and the share of each that is explained."""
    samples, steps = saved.samples, saved.record["preprocessing"]
    first = saved.axes[samples].name
    _check_corrections(steps, dataset.changes)
    own = (f"scaled within {first}", *[f"centred across {first}"] * (saved.record["format"] > 1))
    if unknown := [
        s
        for s in steps
        if s.startswith("centred" if saved.record["format"] > 1 else ("centred", "scaled"))
        and s not in own
    ]:
        raise mc.InputError(
            f"Its data were {unknown[0]}, which cannot be done to new samples from what it holds."
        )
    # Samples are prepared as the model's own were, so that its least squares are the same.
    scales = {mode: scale for mode, scale in saved.units.scales.items() if mode != samples}
    inverse = Units({mode: 1 / scale for mode, scale in scales.items()})
    values, model = inverse.values(dataset.units.values(dataset.values)), saved.model
    if samples in saved.units.offsets:
        if samples in saved.units.scales:
            raise mc.InputError(
                "Its samples were scaled and then centred, which new ones cannot be."
            )
        values = values - saved.units.offsets[samples]
    loadings = [
        f / np.reshape(scales.get(mode, 1.0), (-1, 1)) for mode, f in enumerate(model.factors)
    ]
    nonnegative = bool(
        np.broadcast_to(saved.record.get("nonnegative", False), values.ndim)[samples]
    )
    found = mc.score(
        values, mc.Model(model.weights, tuple(loadings)), mode=samples, nonnegative=nonnegative
    )
    rest = tuple(_loadings(saved))
    with np.errstate(invalid="ignore"):
        explained = 1 - np.nansum((values - found.to_tensor()) ** 2, rest) / np.nansum(
            values**2, rest
        )
    return found.factors[samples], explained

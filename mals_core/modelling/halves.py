"""Do separate halves of the samples give the same components?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..computation import Computation, drain
from ..fitting.constraints import Constraints
from ..fitting.problem import Problem
from ..kernels.points import others
from ..model import Model
from ..randomness import Purpose, generator
from ..validation import as_tensor, whole_number
from .decomposition import FOR_HALVES, decomposing
from .matching import aligned

VALID = 0.95
FEWEST_SAMPLES = 8
STARTS = 8
DEAD = 1e-12  # of the heaviest component: the loadings of such a one say nothing
_HALVES = (
    (0, 1),
    (2, 3),
    (0, 2),
    (1, 3),
    (0, 3),
    (1, 2),
)  # of the four groups; neighbours are a pair


@dataclass(frozen=True, eq=False)
class SplitHalf:
    mode: int
    models: list[Model]  # of the six halves, with the whole model's order and signs; or none
    congruence: Array  # each component's lowest, over the splits and the other modes
    verdict: str

    @property
    def validated(self) -> bool:
        return bool((self.congruence >= VALID).all())


def split_half(
    tensor: ArrayLike, rank: int, *, mode: int = 0, seed: int = 0, **constraints: Any
) -> SplitHalf:
    """Deal the samples into four groups, join those into three pairs of halves, and fit each alone.

    The model is validated if every component's loadings in the other modes match across the halves
    of every pair, with a congruence of at least 0.95. Components are in `decompose`'s order.

    >>> from mals_core import Fluorescence
    >>> split_half(Fluorescence((24, 30, 20)).tensor(), 3, nonnegative=True).validated
    True
    """
    values, rules = as_tensor(tensor)[0], Constraints(**constraints)
    whole = drain(decomposing(Problem(values), rank, 10, seed, rules))
    return drain(
        splitting(values, whole, whole_number("mode", mode, 0, values.ndim - 1), seed, rules)
    )


def splitting(
    values: Array, whole: Model, mode: int, seed: int, rules: Constraints
) -> Computation[SplitHalf]:
    count, needed = values.shape[mode], max(FEWEST_SAMPLES, 2 * whole.rank + 2)
    unknown = np.full(whole.rank, np.nan)
    if count < needed:
        why = f"There are {count} samples, and halves need at least {needed} at this rank."
        return SplitHalf(mode, [], unknown, why)
    groups, models = generator(seed, Purpose.HALVES).permutation(count) % 4, []
    for half in _HALVES:
        part = values.compress(np.isin(groups, half), mode)
        if not np.nan_to_num(part).any():
            return SplitHalf(mode, [], unknown, "One half of the samples holds no data.")
        model = yield from decomposing(Problem(part), whole.rank, STARTS, seed, rules, FOR_HALVES)
        models.append(aligned(model, whole, skip=mode))
    cosines = [
        np.abs(np.vecdot(ours.T, theirs.T))
        for first, second in zip(models[::2], models[1::2], strict=True)
        for ours, theirs in others(list(zip(first.factors, second.factors, strict=True)), mode)
    ]
    is_alive = np.all([each.weights > DEAD * each.weights.max() for each in models], axis=0)
    congruence = np.min(cosines, axis=0) * is_alive
    return SplitHalf(mode, models, congruence, _verdict(congruence))


def congruence_text(value: float) -> str:
    """Rounded down, so that one which fails never reads as 0.950."""
    return "–" if np.isnan(value) else f"{np.floor(1000 * value + 1e-9) / 1000:.3f}"


def _verdict(congruence: Array) -> str:
    lowest = congruence_text(congruence.min())
    if not (failed := np.flatnonzero(congruence < VALID) + 1).size:
        return f"Validated: all components match across the halves, the worst at {lowest}."
    which = f"component{'s' * (len(failed) > 1)} {', '.join(map(str, failed))}"
    return f"Not validated: the halves differ in {which}, with a congruence as low as {lowest}."

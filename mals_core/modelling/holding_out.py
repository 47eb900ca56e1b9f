"""How well a model predicts entries that it was not fitted to."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Indices
from ..computation import Computation
from ..fitting.compressed import compressed
from ..fitting.constraints import Constraints
from ..fitting.problem import Problem
from ..kernels.points import others
from ..model import Model
from ..randomness import Purpose, generator
from .decomposition import FOR_RANKS, Solver

SHARE = 0.1
FEWEST_ENTRIES = 10
FEWEST_FIBRES = 200
SHORTEST_ACROSS = (
    15  # of the other modes; in a shorter one a row could lose the fibres that decide it
)


class HeldOut(NamedTuple):
    training: Problem
    places: tuple[Indices, ...]
    truth: Array

    @staticmethod
    def of(values: Array, whole: Problem, seed: int) -> HeldOut | None:
        """Whole fibres along the samples if there are many, which keeps the gaps shared."""
        along = int(np.argmax(values.shape)) if whole.mask is None else whole.mask.mode
        shape = list(values.shape)
        if (
            along is not None
            and values.size >= FEWEST_FIBRES * shape[along]
            and min(others(shape, along)) >= SHORTEST_ACROSS
        ):
            shape[along] = 1
        drawn = generator(seed, Purpose.HOLD_OUT).random(shape, dtype=np.float32) < SHARE
        hidden = drawn & ~np.isnan(values)
        truth, rest = values[hidden], np.where(hidden, np.nan, values)
        if len(truth) < FEWEST_ENTRIES or not truth.any() or not np.nan_to_num(rest).any():
            return None
        return HeldOut(Problem(rest), np.nonzero(hidden), truth)

    def squared_errors(self, model: Model, rules: Constraints) -> Computation[Array]:
        """Of the model as it becomes when fitted to the other entries alone."""
        solver = Solver(
            compressed(self.training, model.rank) or self.training, model.rank, rules, FOR_RANKS
        )
        runs = yield from solver.explore([factor[None] for factor in model.balanced_factors()])
        errors: Array = (runs.best.to_tensor()[self.places] - self.truth) ** 2
        return errors

    def relative(self, squared_errors: Array) -> float:
        return math.sqrt(squared_errors.sum() / (self.truth @ self.truth))

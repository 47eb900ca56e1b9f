"""A problem whose long modes are compressed, while its factors keep their length and constraints.

With X ≈ G ×ₙ Uₙ, a factor A meets the core G as UₙᵀA, and its own contraction is expanded by Uₙ.
With gaps, that holds for the one mode whose slices share them; the few slices with gaps of their
own stay as they are.
"""

from typing import Self

import numpy as np

from ..arrays import Array, Indices
from ..kernels.contraction import Contraction
from ..kernels.folding import best_folding
from ..kernels.latest import Latest
from ..kernels.points import Point, dot, others
from ..kernels.subspaces import dominant_range, unfold
from .problem import Problem

SPARE_WIDTH = 6


class Compressed(Problem):
    """The problem of the approximation, which is a tensor of full size."""

    def __init__(self, whole: Problem, bases: dict[int, Array], core: Array) -> None:
        vars(self).update(vars(whole.fork()))
        self.bases, folding = bases, best_folding(core.shape, False)
        self._core = Contraction(
            np.ascontiguousarray(core.transpose(folding.order)).reshape(folding.shape), folding
        )
        self._whole_norm2, self.norm2 = whole.norm2, float(np.vdot(core, core))
        self._projections = Latest()

    @property
    def lost(self) -> float:
        """The cost of the approximation itself, in the data's units."""
        return self.data_cost(self._whole_norm2 - self.norm2)

    def fork(self) -> Self:
        twin = super().fork()
        twin._core, twin._projections = self._core.fork(), Latest()
        return twin

    def contracted(self, point: Point, mode: int) -> Array:
        small = [
            self._projections.of(m, np.matmul, factor, self.bases[m]) if m in self.bases else factor
            for m, factor in enumerate(point)
        ]
        result = self._core.with_others(small, mode)
        return result @ self.bases[mode].T if mode in self.bases else result

    def true_cost(self, point: Point, rows: Indices | None = None) -> Array:
        """Only to rounding of ‖X‖², which is less than what compression has lost."""
        point = point if rows is None else [factor[rows] for factor in point]
        costs = self.norm2 - 2 * dot(self.contracted(point, 0), point[0]) + self.model_norm2(point)
        return np.maximum(costs, 1e-15 * self.norm2)

    def interleaves(self, trials: int, rank: int) -> bool:
        return False

    def batch_size(self, rank: int) -> int:
        by_partial = 2**22 // (rank * self._core.partial_entries)
        return max(1, min(by_partial, 2**22 // self.trial_entries(rank)))


def compressed(problem: Problem, rank: int) -> Compressed | None:
    """None if no mode would lose half its length."""
    core, bases, mask = problem.tensor, {}, problem.mask
    modes = range(problem.ways) if mask is None else [] if mask.mode is None else [mask.mode]
    for mode in modes:
        length = problem.shape[mode]
        is_usual = (
            np.ones(length, bool)
            if mask is None
            else mask.patterns == np.bincount(mask.patterns).argmax()
        )
        odd, width = np.flatnonzero(~is_usual), rank + SPARE_WIDTH
        if 2 * (width + len(odd)) <= length:
            matrix = unfold(core, mode)
            vectors = dominant_range(matrix[is_usual] if odd.size else matrix, width)
            basis = bases[mode] = np.zeros((length, vectors.shape[1] + len(odd)))
            basis[is_usual, len(odd) :], basis[odd, range(len(odd))] = vectors, 1
            core = np.moveaxis((basis.T @ matrix).reshape(-1, *others(core.shape, mode)), 0, mode)
    return Compressed(problem, bases, core) if bases else None

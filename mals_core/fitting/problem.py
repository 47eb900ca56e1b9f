"""A tensor made ready for fitting: its costs and normal equations, complete or not."""

import copy
import math
from collections.abc import Sequence
from functools import cached_property, reduce
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Flags, Indices
from ..kernels import residual
from ..kernels.contraction import Contraction
from ..kernels.folding import best_folding
from ..kernels.latest import Latest
from ..kernels.points import Point, cross, diagonal, dot, others, take
from ..kernels.solve import gram_times
from ..validation import as_tensor
from .mask import Mask

EPSILON = float(np.finfo(np.float64).eps)


class Problem:
    """Holds at most one copy of the tensor, and its mask.

    Data far from 1 are scaled by a power of 2, which is exact. Points and costs here are in
    those units; the `data_` methods give the caller's, and `own_point` takes them.
    """

    def __init__(self, tensor: ArrayLike) -> None:
        values, norm2 = as_tensor(tensor)
        self.shape, self.ways = values.shape, values.ndim
        self._others = [others(range(self.ways), mode) for mode in range(self.ways)]
        self.folding = best_folding(self.shape, values.flags.f_contiguous)
        stored = values.transpose(self.folding.order)
        self._observed: Any = None
        self.empty_slices: dict[int, Flags] = {}  # by mode: those with no entry at all
        self.mask: Mask | None = None
        if math.isnan(norm2):
            stored = stored.copy(order="C")
            seen = stored == stored
            np.putmask(stored, ~seen, 0.0)
            observed = seen.transpose(np.argsort(self.folding.order).tolist())
            for mode, rest in enumerate(self._others):
                if (empty := ~observed.any(axis=tuple(rest))).any():
                    self.empty_slices[mode] = np.asarray(empty)
            self.mask = Mask(observed, self.folding)
            is_whole = self.mask.mode is None
            self._observed = (
                self.mask.contraction.stored if is_whole else seen.reshape(self.folding.shape)
            )
            norm2 = float(np.vdot(stored, stored))
        self.is_scaled = not 1e-24 < norm2 < 1e24
        self._factor_unit = 2.0 ** round(math.log2(norm2) / (2 * self.ways) * self.is_scaled)
        self._value_unit: float = self._factor_unit**self.ways
        if self.is_scaled:
            stored = np.divide(stored, self._value_unit, order="C")
        self.norm2 = norm2 / self._value_unit**2
        self.data = Contraction(
            np.ascontiguousarray(stored).reshape(self.folding.shape), self.folding
        )
        self._grams = Latest()

    def fork(self) -> Self:
        """The same tensor with caches of its own, so that runs can alternate undisturbed."""
        twin = copy.copy(self)
        twin.data, twin._grams = self.data.fork(), Latest()
        twin.mask = self.mask and self.mask.fork()
        return twin

    def data_cost[Scalable: (float, Array)](self, cost: Scalable) -> Scalable:
        return cost * self._value_unit**2 if self.is_scaled else cost

    def data_values(self, values: Array) -> Array:
        return values * self._value_unit

    def data_factors(self, point: Point) -> tuple[Array, ...]:
        """Copies, each (trials, n, rank)."""
        return tuple(factor.swapaxes(1, 2) * self._factor_unit for factor in point)

    def own_point(self, factors: Sequence[Array]) -> Point:
        return [factor.swapaxes(1, 2) / self._factor_unit for factor in factors]

    @property
    def tensor(self) -> Array:
        """The scaled tensor in the caller's axis order, with zeros where entries are missing."""
        order = self.folding.order
        return self.data.stored.reshape([self.shape[mode] for mode in order]).transpose(
            np.argsort(order).tolist()
        )

    @cached_property
    def data_tensor(self) -> Array:
        """A read-only copy of the tensor as it was given."""
        values = self.data_values(self.tensor)
        if self._observed is not None:
            stored = values.transpose(self.folding.order)
            stored[self._observed.reshape(stored.shape) == 0] = np.nan
        values.flags.writeable = False
        return values

    @property
    def tiny_tensor(self) -> Array | None:
        return self.tensor.copy() if self.data.stored.size <= 64 and not self.is_scaled else None

    @property
    def spread(self) -> float:
        """‖X‖², less a baseline that dwarfs all else. A sample of the entries shows such a one."""
        every = slice(None, None, 1 + 2 * (self.data.stored.size // 2000))
        sample = self.data.stored.ravel()[every]
        if self._observed is not None:
            sample = sample[self._observed.ravel()[every] > 0]
        size = float(sample @ sample)
        share = float(np.var(sample)) * len(sample) / size if size else 1.0
        return self.norm2 * (share if share < 0.01 else 1.0)

    @property
    def negative_share(self) -> float:
        """Of the sum of squares, what the negative entries hold."""
        negative = self.data.stored[self.data.stored < 0]
        return float(negative @ negative) / self.norm2

    def grams(self, point: Point) -> list[Array]:
        return [self._gram(mode, factor) for mode, factor in enumerate(point)]

    def _gram(self, mode: int, factor: Array) -> Array:
        return self._grams.of(mode, cross, factor, factor)

    def normal_matrix(self, point: Point, mode: int) -> Array:
        """The Gram matrix of a mode's least squares: one for each row if entries are missing."""
        if self.mask is None:
            return reduce(np.multiply, [self._gram(m, point[m]) for m in self._others[mode]])
        return self.mask.grams(point, mode)

    def contracted(self, point: Point, mode: int) -> Array:
        return self.data.with_others(point, mode)

    def normal_equations(self, point: Point, mode: int) -> tuple[Array, Array]:
        """The Gram matrix G, and r = M − G·A, which is minus half the gradient."""
        gram = self.normal_matrix(point, mode)
        descent = self.contracted(point, mode)
        descent -= gram_times(gram, point[mode])
        return gram, descent

    def model_norm2(self, point: Point) -> Array:
        return dot(gram_times(self.normal_matrix(point, 0), point[0]), point[0])

    def cost(self, point: Point, inner: Array | None = None, model: Array | None = None) -> Array:
        """‖X‖² − 2⟨X, M⟩ + ‖M‖², or the true cost where that has lost too many digits."""
        if inner is None:
            inner = dot(self.contracted(point, 0), point[0])
        *grams, last = self.grams(point)
        products = reduce(np.multiply, grams)
        if model is None:
            model = dot(products, last) if self.mask is None else self.model_norm2(point)
        mass = np.einsum("tr,tr->t", diagonal(products), diagonal(last))
        return self.verified(
            point, self.norm2 - 2 * inner + model, 8 * EPSILON * (self.norm2 + mass)
        )

    def verified(self, point: Point, costs: Array, error: Array) -> Array:
        """The costs, with true ones in place of those whose rounding error could show.

        Their `error` becomes zero.
        """
        doubtful = np.flatnonzero(error > 1e-10 * costs + 1e-22 * self.norm2)
        if doubtful.size:
            costs[doubtful], error[doubtful] = self.true_cost(point, doubtful), 0
        return costs

    def true_cost(self, point: Point, rows: Indices | None = None) -> Array:
        if rows is not None and len(rows) < len(point[0]):
            point = [take(factor, rows) for factor in point]
        return residual.true_costs(self.data.stored, self._observed, self.folding.fold(point))

    def true_line(self, point: Point, direction: Point) -> Array:
        line = self.folding.fold_line(point, direction)
        return residual.line_coefficients(self.data.stored, self._observed, line)

    def masked_gauss_newton(self, point: Point, direction: Point) -> Point:
        """JᵀJ·direction where entries are missing, which takes a pass over the mask."""
        folding, line = self.folding, self.folding.fold_line(point, direction)
        by_axis = residual.masked_gauss_newton(
            self._observed, *([polynomial[power] for polynomial in line] for power in (0, 1))
        )
        return [
            folding.for_mode(by_axis[folding.axis_of[mode]], point, mode)
            for mode in range(self.ways)
        ]

    def interleaves(self, trials: int, rank: int) -> bool:
        """Whether a batch is faster with the trial as its fastest axis."""
        return trials >= 64 and rank**2 * sum(self.shape) <= 640 and self.data.stored.size <= 1000

    def trial_entries(self, rank: int) -> int:
        """Roughly the work space of one trial, beside the contractions' buffers."""
        rows = max(sum(self.shape), sum(self.folding.shape) // 2)
        by_row = 1 if self.mask is None else 1 + rank // 4
        return 16 * rank * (rows * by_row + rank * self.ways // 3)

    def batch_size(self, rank: int) -> int:
        """Enough trials to fill matrix products and long loops, few enough to stay in cache."""
        columns = rank * (rank + 3) // 2 if self.mask and self.mask.mode is None else rank
        by_partial = 2**22 // (columns * self.data.partial_entries)
        return max(1, min(2048, by_partial, 2**22 // self.trial_entries(rank)))

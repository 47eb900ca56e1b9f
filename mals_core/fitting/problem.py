"""A tensor made ready for fitting: its costs and normal equations, complete or not."""

import copy
import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Flags, Indices
from ..kernels import residual
from ..kernels.contraction import Contraction, storage_order
from ..kernels.points import OTHER_MODES, Point, cross, diagonal, dot, take
from ..kernels.solve import gram_times
from ..validation import as_tensor

EPSILON = float(np.finfo(np.float64).eps)


class Problem:
    """Holds at most one copy of the tensor, and its mask.

    Data far from 1 are scaled by a power of 8, which is exact: factors here are the caller's
    divided by `unit`, and costs by `unit`⁶.
    """

    def __init__(self, tensor: ArrayLike, nonnegative: bool = False) -> None:
        values, norm2 = as_tensor(tensor)
        self.shape, self.nonnegative = values.shape, nonnegative
        self.order = storage_order(values)
        stored = values.transpose(self.order)
        self._observed: Array | None = None
        self.empty_slices: dict[int, Flags] = {}  # by mode: those with no entry at all
        if math.isnan(norm2):
            stored = stored.copy(order="C")
            missing = np.isnan(stored)
            np.putmask(stored, missing, 0.0)
            self.empty_slices = {
                mode: np.logical_and.reduce(missing, OTHER_MODES[axis])
                for axis, mode in enumerate(self.order)
            }
            self._observed = (~missing).astype(np.float64)
            norm2 = float(np.vdot(stored, stored))
        self.unit = 1.0 if 1e-24 < norm2 < 1e24 else 2.0 ** round(math.log2(norm2) / 6)
        if self.unit != 1:
            stored = np.divide(stored, self.unit**3, order="C")
        self.norm2 = norm2 / self.unit**6
        self._make_caches(np.ascontiguousarray(stored))

    def fork(self) -> "Problem":
        """The same tensor with caches of its own, so that runs can alternate undisturbed."""
        twin = copy.copy(self)
        twin._make_caches(self.data.stored)
        return twin

    def _make_caches(self, stored: Array) -> None:
        self.data = Contraction(stored, self.order)
        self.mask = None if self._observed is None else Contraction(self._observed, self.order)
        self._grams, self._pairs = _Latest(lambda f: cross(f, f)), _Latest(_pair_products)

    @property
    def tensor(self) -> Array:
        """The scaled tensor in the caller's axis order, with zeros where entries are missing."""
        return self.data.stored.transpose(np.argsort(self.order))

    @property
    def tiny_tensor(self) -> Array | None:
        return self.tensor.copy() if self.data.stored.size <= 64 and self.unit == 1 else None

    def grams(self, point: Point) -> list[Array]:
        return [self._grams(mode, factor) for mode, factor in enumerate(point)]

    def normal_matrix(self, point: Point, mode: int) -> Array:
        """The Gram matrix of a mode's least squares: one for each row if entries are missing."""
        if self.mask is None:
            first, second = OTHER_MODES[mode]
            return self._grams(first, point[first]) * self._grams(second, point[second])
        pairs = [self._pairs(m, factor) for m, factor in enumerate(point)]
        return self.mask.with_others(pairs, mode)[:, _pair_indices(point[0].shape[1])[2]]

    def normal_equations(self, point: Point, mode: int) -> tuple[Array, Array]:
        """The Gram matrix G, and r = M − G·A, which is minus half the gradient."""
        gram = self.normal_matrix(point, mode)
        descent = self.data.with_others(point, mode)
        descent -= gram_times(gram, point[mode])
        return gram, descent

    def model_norm2(self, point: Point) -> Array:
        return dot(gram_times(self.normal_matrix(point, 0), point[0]), point[0])

    def cost(self, point: Point, inner: Array | None = None) -> Array:
        """‖X‖² − 2⟨X, M⟩ + ‖M‖², or the true cost where that has lost too many digits."""
        if inner is None:
            inner = dot(self.data.with_others(point, 0), point[0])
        a, b, c = self.grams(point)
        products = a * b
        model = dot(products, c) if self.mask is None else self.model_norm2(point)
        mass = np.einsum("tr,tr->t", diagonal(products), diagonal(c))
        return self.verified(
            point, self.norm2 - 2 * inner + model, 8 * EPSILON * (self.norm2 + mass)
        )

    def verified(self, point: Point, costs: Array, error: Array) -> Array:
        """The costs, with true ones in place of those whose rounding error could show."""
        doubtful = np.flatnonzero(error > 1e-10 * costs + 1e-22 * self.norm2)
        if doubtful.size:
            costs[doubtful] = self.true_cost(point, doubtful)
        return costs

    def true_cost(self, point: Point, rows: Indices | None = None) -> Array:
        if rows is not None and len(rows) < len(point[0]):
            point = [take(factor, rows) for factor in point]
        return residual.true_costs(self.data.stored, self._observed, self._as_stored(point))

    def true_line(self, point: Point, direction: Point) -> Array:
        return residual.line_coefficients(
            self.data.stored, self._observed, self._as_stored(point), self._as_stored(direction)
        )

    def gauss_newton(self, point: Point, direction: Point) -> Point:
        """JᵀJ·direction, which for complete data needs only Gram matrices."""
        if self._observed is not None:
            product = residual.masked_gauss_newton(
                self._observed, self._as_stored(point), self._as_stored(direction)
            )
            return [product[self.order.index(mode)] for mode in range(3)]
        grams = self.grams(point)
        mixed = [cross(p, d) for p, d in zip(point, direction, strict=True)]
        return [
            gram_times(grams[p] * grams[q], direction[mode])
            + gram_times(mixed[p] * grams[q] + grams[p] * mixed[q], point[mode])
            for mode, (p, q) in enumerate(OTHER_MODES)
        ]

    def interleaves(self, trials: int, rank: int) -> bool:
        """Whether a batch is faster with the trial as its fastest axis."""
        return trials >= 48 and rank**2 * sum(self.shape) <= 640 and self.data.stored.size <= 1000

    def trial_entries(self, rank: int) -> int:
        """Roughly the work space of one trial, beside the contractions' buffers."""
        return 16 * rank * (sum(self.shape) * (1 if self.mask is None else 1 + rank // 4) + rank)

    def batch_size(self, rank: int) -> int:
        """Enough trials to fill matrix products and long loops, few enough to stay in cache."""
        columns = rank if self.mask is None else rank * (rank + 3) // 2
        by_partial = 2**22 // (columns * self.data.partial_entries)
        return max(1, min(2048, by_partial, 2**22 // self.trial_entries(rank)))

    def _as_stored(self, point: Point) -> Point:
        return [point[mode] for mode in self.order]


class _Latest:
    """A function of a factor, remembered for the latest factor of each mode."""

    def __init__(self, function: Callable[[Array], Array]) -> None:
        self._function = function
        self._known: list[tuple[Array, Array] | None] = [None] * 3

    def __call__(self, mode: int, factor: Array) -> Array:
        known = self._known[mode]
        if known is None or known[0] is not factor:
            known = self._known[mode] = factor, self._function(factor)
        return known[1]


@cache
def _pair_indices(rank: int) -> tuple[Indices, Indices, Indices]:
    """Both members of each unordered pair of components, and each pair's place in that list."""
    first, second = np.triu_indices(rank)
    place = np.empty((rank, rank), dtype=np.intp)
    place[first, second] = place[second, first] = np.arange(len(first))
    return first, second, place


def _pair_products(factor: Array) -> Array:
    """With these as components, contracting the mask gives every row's Gram matrix."""
    first, second, _ = _pair_indices(factor.shape[1])
    products = np.empty_like(factor, shape=(len(factor), len(first), factor.shape[2]))
    return np.multiply(factor[:, first], factor[:, second], out=products)

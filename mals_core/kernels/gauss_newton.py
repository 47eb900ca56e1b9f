"""The damped Gauss-Newton matrix JᵀJ + μI of complete data, which needs only Gram matrices.

Its diagonal blocks are the ALS systems D. With WᵀW = D⁻¹ and a change Δ = WᵀU, they are the
identity for U, so conjugate gradients need no preconditioner. The modes are padded to one length
and stacked, which makes a product six numpy calls for any number of ways. A mode's change lies in
the span of its factor and its gradient, so a long mode shrinks to twice the rank, exactly.
"""

from functools import reduce
from itertools import combinations

import numpy as np

from ..arrays import Array
from .points import Point, arrange, is_interleaved, times
from .solve import inverse_root

SPARE_LENGTH = 24  # beyond twice the rank, up to which shrinking a mode costs more than it saves


class Whitened:
    """Its vectors are (trials, ways × rank, longest mode)."""

    def __init__(
        self, point: Point, descents: Point, grams: Point, systems: Point, shift: Array
    ) -> None:
        (trials, rank, _), ways = point[0].shape, len(point)
        self._is_interleaved = is_interleaved(point[0])
        factors, descents, self._bases = zip(
            *map(_shrunk, point, descents, strict=True), strict=True
        )
        self._lengths = [factor.shape[2] for factor in factors]
        self._point = self._padded(factors)
        stacked = np.stack(systems, axis=1).reshape(-1, rank, rank)
        roots = inverse_root(stacked, np.repeat(shift, ways)).reshape(trials, ways, rank, rank)
        self._roots = arrange(roots, self._is_interleaved)
        self.right_side = times(self._roots, self._padded(descents)).reshape(
            trials, ways * rank, -1
        )
        self._couplings = self._zeros(trials, ways, ways, rank, rank)
        for m, n in combinations(range(ways), 2):
            rest = reduce(np.multiply, [gram for k, gram in enumerate(grams) if k not in (m, n)])
            self._couplings[:, m, n] = self._couplings[:, n, m] = rest

    def __call__(self, vector: Array) -> Array:
        by_mode = vector.reshape(self._point.shape)
        crossed = times(times(self._point, by_mode.swapaxes(2, 3)), self._roots)
        coupled = np.einsum("tmnrs,tnrs->tmrs", self._couplings, crossed)
        product = times(times(self._roots, coupled), self._point)
        product += by_mode
        return product.reshape(vector.shape)

    def change(self, solution: Array) -> Point:
        padded = times(self._roots.swapaxes(2, 3), solution.reshape(self._point.shape))
        changes = (padded[:, mode, :, :length] for mode, length in enumerate(self._lengths))
        return [
            change if basis is None else arrange(change @ basis, self._is_interleaved)
            for change, basis in zip(changes, self._bases, strict=True)
        ]

    def _padded(self, point: Point) -> Array:
        trials, rank, _ = point[0].shape
        padded = self._zeros(trials, len(point), rank, max(self._lengths))
        for mode, factor in enumerate(point):
            padded[:, mode, :, : factor.shape[2]] = factor
        return padded

    def _zeros(self, *shape: int) -> Array:
        return arrange(np.zeros(shape), self._is_interleaved)


def _shrunk(factor: Array, descent: Array) -> tuple[Array, Array, Array | None]:
    """Both in orthonormal coordinates of their span, and its basis; a short mode as it is."""
    _, rank, length = factor.shape
    if length <= 2 * rank + SPARE_LENGTH:
        return factor, descent, None
    basis, both = np.linalg.qr(np.concatenate([factor, descent], axis=1).swapaxes(1, 2))
    coordinates = both.swapaxes(1, 2)
    return coordinates[:, :rank], coordinates[:, rank:], basis.swapaxes(1, 2)

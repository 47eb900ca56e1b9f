"""Which entries are observed, and the Gram matrices that follow from that.

Contracting the mask with the products of each pair of components gives every row's Gram matrix.
Spectra lack the same cells in every sample, or nearly so. Slices with one pattern of gaps then
count as one slice, whose pair products are their sum, and no tensor-sized mask is contracted.
"""

import copy
from functools import cache

import numpy as np

from ..arrays import Array, Flags, Indices
from ..kernels.contraction import Contraction
from ..kernels.folding import Folding, best_folding
from ..kernels.latest import Latest
from ..kernels.points import Point, arrange, is_interleaved

MOST_PATTERNS = 32


class Mask:
    def __init__(self, observed: Flags, folding: Folding) -> None:
        """`observed` has the caller's axis order."""
        self.share = np.count_nonzero(observed) / observed.size
        found = {mode: _patterns(observed, mode) for mode in range(observed.ndim)}
        shared = {mode: own for mode, own in found.items() if own is not None}
        self.mode = max(shared, key=lambda m: len(shared[m]) / (shared[m].max() + 1), default=None)
        self.patterns = (
            np.zeros(0, np.intp) if self.mode is None else shared[self.mode]
        )  # of each slice
        if self.mode is not None:
            self._members = np.eye(self.patterns.max() + 1)[self.patterns]
            observed = observed.take(self._members.argmax(axis=0), self.mode)
            folding = best_folding(observed.shape, False)
        stored = np.ascontiguousarray(observed.transpose(folding.order), np.float64)
        self.contraction, self._pairs = (
            Contraction(stored.reshape(folding.shape), folding),
            Latest(),
        )

    def fork(self) -> Mask:
        twin = copy.copy(self)
        twin.contraction, twin._pairs = self.contraction.fork(), Latest()
        return twin

    def grams(self, point: Point, mode: int) -> Array:
        """(trials, R, R, rows), or (trials, R, R) if all rows share one."""
        pairs = [
            self._pairs.of(m, self._pooled_pairs if m == self.mode else _pair_products, factor)
            for m, factor in enumerate(point)
        ]
        sums = self.contraction.with_others(pairs, mode)
        if mode == self.mode:
            is_shared = sums.shape[2] == 1
            sums = (
                sums[..., 0]
                if is_shared
                else arrange(sums[..., self.patterns], is_interleaved(sums))
            )
        return sums[:, _pair_indices(point[0].shape[1])[2]]

    def _pooled_pairs(self, factor: Array) -> Array:
        return arrange(_pair_products(factor) @ self._members, is_interleaved(factor))


def _patterns(observed: Flags, mode: int) -> Indices | None:
    """For each slice, the number of its pattern; None unless there are few."""
    slices, known, numbers = np.moveaxis(observed, mode, 0), dict[bytes, int](), []
    for own in slices:
        numbers.append(known.setdefault(own.tobytes(), len(known)))
        if len(known) > min(MOST_PATTERNS, len(slices) // 2):
            return None
    return np.array(numbers)


@cache
def _pair_indices(rank: int) -> tuple[Indices, Indices, Indices]:
    """Both members of each unordered pair of components, and each pair's place in that list."""
    first, second = np.triu_indices(rank)
    place = np.empty((rank, rank), dtype=np.intp)
    place[first, second] = place[second, first] = np.arange(len(first))
    return first, second, place


def _pair_products(factor: Array) -> Array:
    first, second, _ = _pair_indices(factor.shape[1])
    products = np.empty_like(factor, shape=(len(factor), len(first), factor.shape[2]))
    return np.multiply(factor.take(first, 1), factor.take(second, 1), out=products)

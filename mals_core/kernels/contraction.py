"""Contracting the tensor with all but one factor of every trial (MTTKRP), the bulk of all work.

The tensor is folded to three axes. The components of all trials are stacked, and meet the tensor
in one matrix product. That *partial* contraction with one axis serves the updates of both others.
Near a cube the axis that is contracted rotates, and a sweep makes 1.5 passes over the tensor. On a
lopsided shape a short axis's partial would be nearly as large as the tensor, so only the longest is
contracted, and that axis itself is updated through a Khatri-Rao product: 2 cheaper passes.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Array
from .folding import Folding
from .latest import Latest
from .points import Point, is_interleaved, khatri_rao, others

BUFFER_ENTRIES = 2**23
SMALL_ENTRIES = 2**21
WORTH_A_COPY = 4  # passes along the middle axis, each of which is half as slow again without one


class Contraction:
    """A C-ordered tensor in the shape of its folding, with its latest partial."""

    def __init__(self, stored: Array, folding: Folding) -> None:
        self.stored, self.folding = stored, folding
        self.partial_entries = stored.size // (min if folding.rotates else max)(stored.shape)
        self._block = max(1, BUFFER_ENTRIES // self.partial_entries)
        self._planes = [others(stored.shape, axis) for axis in range(3)]
        ways, axis_of = len(folding.order), folding.axis_of
        self._updated_before = {
            axis_of[mode]: axis_of[(mode - 1) % ways]
            for mode in range(ways)
            if axis_of[mode] != axis_of[(mode - 1) % ways]
        }
        self._products, self._for_groups = Latest(), Latest()
        self._unfoldings: dict[int, Array] = {}
        self._buffer, self._middle_passes = np.empty(0), 0
        self._held_factor: Array | None = None
        self._held_axis, self._held_interleaved = 0, False

    def fork(self) -> Contraction:
        return Contraction(self.stored, self.folding)

    def with_others(self, point: Point, mode: int) -> Array:
        """The tensor contracted with every factor but that of `mode`."""
        folding, interleaved = self.folding, any(map(is_interleaved, point))
        target = folding.axis_of[mode]
        if len(point) == 3:
            return self._for_axis([point[m] for m in folding.order], target, interleaved)
        factors = [
            point[mode]
            if axis == target
            else self._products.of(axis, khatri_rao, *(point[m] for m in group))
            for axis, group in enumerate(folding.groups)
        ]
        if len(folding.groups[target]) == 1:
            return self._for_axis(factors, target, interleaved)
        for_group = self._for_groups.of(
            target,
            lambda *_: self._for_axis(factors, target, interleaved),
            *others(factors, target),
        )
        return folding.for_mode(for_group, point, mode)

    def _for_axis(self, factors: Point, target: int, interleaved: bool) -> Array:
        """Contracted with the factors of the two other axes."""
        (trials, rank, _), length = factors[target].shape, self.stored.shape[target]
        if self._held_axis != target and self._held_factor is factors[self._held_axis]:
            axis = self._held_axis
        elif self.folding.rotates or interleaved:
            axis = self._updated_before[target]  # so it lasts two updates
        elif target == 2:
            return self._through_khatri_rao(factors)
        else:
            axis = 2
        remaining = 3 - axis - target
        if interleaved:
            subscripts = "rijt,trj->tri" if target < remaining else "rijt,tri->trj"
            partial = self._interleaved_partial(factors[axis], axis)
            result: Array = np.einsum(subscripts, partial, factors[remaining])
            return result
        vectors = factors[remaining].reshape(trials * rank, -1)
        parts = [
            np.matvec(partial, vectors[columns])
            if target < remaining
            else np.vecmat(vectors[columns], partial)
            for columns, partial in self._partials(factors[axis], axis)
        ]
        result = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return result.reshape(trials, rank, length)

    def with_mixtures(self, choices: Sequence[Sequence[Array]]) -> Array:
        """⟨X, model⟩ for each way to choose one factor for every axis: (trials, l, m, n)."""
        trials, rank, _ = choices[0][0].shape
        first, second = (
            np.stack([factor.reshape(trials * rank, -1) for factor in factors], axis=1)
            for factors in choices[:2]
        )
        products = np.empty((trials * rank, *map(len, choices)))
        for place, factor in enumerate(choices[2]):
            for columns, partial in self._partials(factor, 2):
                mixed = first[columns] @ partial @ second[columns].swapaxes(1, 2)
                products[columns, ..., place] = mixed
        summed: Array = products.reshape(trials, rank, *products.shape[1:]).sum(axis=1)
        return summed

    def _partials(self, factor: Array, axis: int) -> Iterator[tuple[slice, Array]]:
        """The partial contraction with a factor, in blocks of columns that fit the buffer."""
        stacked = factor.reshape(-1, factor.shape[2])
        for start in range(0, len(stacked), self._block):
            block = stacked[start : start + self._block]
            partial = self._buffered(len(block), *self._planes[axis])
            if not self._hold(factor if len(block) == len(stacked) else None, axis, False):
                if axis == 1 and self._spares_the_copy():
                    np.matmul(block, self.stored, out=partial.swapaxes(0, 1))
                else:
                    _multiply(block, self._unfolding(axis), partial.reshape(len(block), -1))
            yield slice(start, start + self._block), partial

    def _interleaved_partial(self, factor: Array, axis: int) -> Array:
        trials, rank, _ = factor.shape
        partial = self._buffered(rank, *self._planes[axis], trials)
        if not self._hold(factor, axis, True):
            flat = partial.reshape(rank, -1, trials)
            np.matmul(self._unfolding(axis).T, factor.transpose(1, 2, 0), out=flat)
        return partial

    def _through_khatri_rao(self, factors: Point) -> Array:
        (trials, rank, _), length = factors[0].shape, self.stored.shape[2]
        first, second = (
            factors[0].reshape(trials * rank, -1, 1),
            factors[1].reshape(trials * rank, 1, -1),
        )
        result = np.empty((trials * rank, length))
        for start in range(0, trials * rank, self._block):
            columns = slice(start, start + self._block)
            product = first[columns] * second[columns]
            _multiply(product.reshape(len(product), -1), self._unfolding(2).T, result[columns])
        return result.reshape(trials, rank, length)

    def _spares_the_copy(self) -> bool:
        """A tensor of middling size is copied only once the run proves long enough."""
        self._middle_passes += 1
        is_long = self._middle_passes > WORTH_A_COPY
        return self.stored.size > (BUFFER_ENTRIES if is_long else SMALL_ENTRIES)

    def _hold(self, factor: Array | None, axis: int, interleaved: bool) -> bool:
        """Note what the buffer is to hold, and say whether it does already."""
        same = (self._held_axis, self._held_interleaved) == (axis, interleaved)
        held = same and factor is not None and self._held_factor is factor
        self._held_factor, self._held_axis, self._held_interleaved = factor, axis, interleaved
        return held

    def _buffered(self, *shape: int) -> Array:
        entries = math.prod(shape)
        if self._buffer.size < entries:
            self._buffer = np.empty(entries)
        return self._buffer[:entries].reshape(shape)

    def _unfolding(self, axis: int) -> Array:
        """A view for the outer axes. For the middle one a copy."""
        if axis not in self._unfoldings:
            moved = self.stored.transpose(axis, *others(range(3), axis))
            self._unfoldings[axis] = moved.reshape(len(moved), -1)
        return self._unfoldings[axis]


def _multiply(block: Array, matrix: Array, out: Array) -> None:
    """A small, flat product is up to twice as fast transposed, which pays for the copy."""
    if len(block) < out.shape[1] <= 4096 and len(matrix) >= 64:
        out[...] = (matrix.T @ block.T).T
    else:
        np.matmul(block, matrix, out=out)

"""Contracting the tensor with two factors of every trial (MTTKRP), the bulk of all work.

The components of all trials are stacked, and meet the tensor in one matrix product. That
*partial* contraction with one factor serves the updates of both other factors. Near a cube the
mode that is contracted rotates, and a sweep makes 1.5 passes over the tensor. On a lopsided
shape a short mode's partial would be nearly as large as the tensor, so only the longest mode is
contracted, and that mode itself is updated through a Khatri-Rao product: 2 cheaper passes.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Array
from .points import OTHER_MODES, Point, is_interleaved, khatri_rao

BUFFER_ENTRIES = 2**23
SMALL_ENTRIES = 2**21


def rotates(shape: Sequence[int]) -> bool:
    """Whether 1.5 passes beat 2, when an entry of a partial costs about 45 multiply-adds."""
    return sum(1 + 45 / length for length in shape) / 2 < 2 + 75 / max(shape)


def storage_order(tensor: Array) -> tuple[int, ...]:
    """The modes from slowest to fastest in memory: as they are, if that serves."""
    order = (2, 1, 0) if tensor.flags.f_contiguous else (0, 1, 2)
    if rotates(tensor.shape) or tensor.shape[order[2]] == max(tensor.shape):
        return order
    return tuple(sorted(order, key=lambda mode: tensor.shape[mode]))


class Contraction:
    """A C-ordered tensor whose axes are the modes in `order`, with its latest partial."""

    def __init__(self, stored: Array, order: tuple[int, ...]) -> None:
        self.stored, self.order = stored, order
        self._rotates = rotates(stored.shape)
        self.partial_entries = stored.size // (min if self._rotates else max)(stored.shape)
        self._block = max(1, BUFFER_ENTRIES // self.partial_entries)
        self._planes = [[stored.shape[axis] for axis in others] for others in OTHER_MODES]
        self._unfoldings: dict[int, Array] = {}
        self._buffer = np.empty(0)
        self._held_factor: Array | None = None
        self._held_axis, self._held_interleaved = 0, False

    def with_others(self, point: Point, mode: int) -> Array:
        """The tensor contracted with the two factors other than `mode`."""
        factors = [point[m] for m in self.order]
        trials, rank, length = point[mode].shape
        target, interleaved = self.order.index(mode), any(map(is_interleaved, point))
        if self._held_axis != target and self._held_factor is factors[self._held_axis]:
            axis = self._held_axis
        elif self._rotates or interleaved:
            axis = self.order.index((mode - 1) % 3)  # just updated, so it lasts two updates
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
        result = np.empty((trials * rank, length))
        for columns, partial in self._partials(factors[axis], axis):
            if target < remaining:
                np.matmul(partial, vectors[columns, :, None], out=result[columns, :, None])
            else:
                np.matmul(vectors[columns, None], partial, out=result[columns, None])
        return result.reshape(trials, rank, length)

    def with_mixtures(self, points: Sequence[Point]) -> Array:
        """⟨X, model⟩ for each way to take every factor from one of m points: (trials, m, m, m)."""
        trials, rank, _ = points[0][0].shape
        count = len(points)
        first, second = (
            np.stack([point[mode].reshape(trials * rank, -1) for point in points], axis=1)
            for mode in self.order[:2]
        )
        products = np.empty((count, trials * rank, count, count))
        for product, point in zip(products, points, strict=True):
            for columns, partial in self._partials(point[self.order[2]], 2):
                product[columns] = first[columns] @ partial @ second[columns].swapaxes(1, 2)
        summed: Array = products.reshape(count, trials, rank, count, count).sum(axis=2)
        return summed.swapaxes(0, 1)

    def _partials(self, factor: Array, axis: int) -> Iterator[tuple[slice, Array]]:
        """The partial contraction with a factor, in blocks of columns that fit the buffer."""
        stacked = factor.reshape(-1, factor.shape[2])
        for start in range(0, len(stacked), self._block):
            block = stacked[start : start + self._block]
            partial = self._buffered(len(block), *self._planes[axis])
            if not self._hold(factor if len(block) == len(stacked) else None, axis, False):
                if axis == 1 and self.stored.size > SMALL_ENTRIES:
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
        trials, rank, length = factors[2].shape
        first, second = (factor.reshape(1, trials * rank, -1) for factor in factors[:2])
        result = np.empty((trials * rank, length))
        for start in range(0, trials * rank, self._block):
            columns = slice(start, start + self._block)
            product = khatri_rao(first[:, columns], second[:, columns])[0]
            _multiply(product, self._unfolding(2).T, result[columns])
        return result.reshape(trials, rank, length)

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
        """A view for the outer axes. For the middle one a copy, which only small tensors make."""
        if axis not in self._unfoldings:
            moved = self.stored.transpose(axis, *OTHER_MODES[axis])
            self._unfoldings[axis] = moved.reshape(len(moved), -1)
        return self._unfoldings[axis]


def _multiply(block: Array, matrix: Array, out: Array) -> None:
    """A small, flat product is up to twice as fast transposed, which pays for the copy."""
    if len(block) < out.shape[1] <= 4096 and len(matrix) >= 64:
        out[...] = (matrix.T @ block.T).T
    else:
        np.matmul(block, matrix, out=out)

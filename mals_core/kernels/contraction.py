"""Contracting the tensor with two factors of every trial (MTTKRP), the bulk of all work.

The components of all trials are stacked, and meet the tensor in one matrix product. That
*partial* contraction with one factor serves the updates of both other factors. Near a cube the
mode that is contracted rotates, and a sweep makes 1.5 passes over the tensor. On a lopsided
shape a short mode's partial would be nearly as large as the tensor, so only the longest mode is
contracted, and that mode itself is updated through a Khatri-Rao product: 2 cheaper passes.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ..arrays import Array
from .points import OTHER_MODES, Point, is_interleaved, khatri_rao

BUFFER_ENTRIES = 2**23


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
        self._buffer = np.empty(0)
        self._held_factor: Array | None = None
        self._held_axis = 0

    def with_others(self, point: Point, mode: int) -> Array:
        """The tensor contracted with the two factors other than `mode`."""
        if is_interleaved(point[mode]):
            return self._interleaved(point, mode)
        factors = [point[m] for m in self.order]
        trials, rank, length = point[mode].shape
        target = self.order.index(mode)
        if self._held_axis != target and self._held_factor is factors[self._held_axis]:
            axis = self._held_axis
        elif self._rotates:
            axis = self.order.index((mode - 1) % 3)  # just updated, so it lasts two updates
        elif target == 2:
            return self._through_khatri_rao(factors)
        else:
            axis = 2
        remaining = 3 - axis - target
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
        rows, columns = (self.stored.shape[other] for other in OTHER_MODES[axis])
        for start in range(0, len(stacked), self._block):
            block = stacked[start : start + self._block]
            entries = len(block) * rows * columns
            if self._buffer.size < entries:
                self._buffer = np.empty(entries)
            partial = self._buffer[:entries].reshape(len(block), rows, columns)
            if self._held_factor is not factor or self._held_axis != axis:
                self._contract(block, axis, partial)
                self._held_factor = factor if len(block) == len(stacked) else None
                self._held_axis = axis
            yield slice(start, start + self._block), partial

    def _contract(self, block: Array, axis: int, out: Array) -> None:
        if axis == 1:
            np.matmul(block, self.stored, out=out.swapaxes(0, 1))
        else:
            np.matmul(block, self._unfolding(axis), out=out.reshape(len(block), -1))

    def _through_khatri_rao(self, factors: Point) -> Array:
        trials, rank, length = factors[2].shape
        first, second = (factor.reshape(1, trials * rank, -1) for factor in factors[:2])
        result = np.empty((trials * rank, length))
        for start in range(0, trials * rank, self._block):
            columns = slice(start, start + self._block)
            product = khatri_rao(first[:, columns], second[:, columns])[0]
            np.matmul(product, self._unfolding(2).T, out=result[columns])
        return result.reshape(trials, rank, length)

    def _unfolding(self, axis: int) -> Array:
        """A view for the outer axes, a copy for the middle one."""
        return self.stored.transpose(axis, *OTHER_MODES[axis]).reshape(self.stored.shape[axis], -1)

    @cached_property
    def _small_unfoldings(self) -> list[Array]:
        return [np.ascontiguousarray(self._unfolding(axis)) for axis in range(3)]

    def _interleaved(self, point: Point, mode: int) -> Array:
        axis = self.order.index(mode)
        first, second = (point[self.order[other]] for other in OTHER_MODES[axis])
        product = khatri_rao(first, second).transpose(1, 2, 0)
        return (self._small_unfoldings[axis] @ product).transpose(2, 0, 1)

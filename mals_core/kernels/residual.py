"""Quantities taken from the residual itself, tile by tile.

They cost a pass over the tensor for each trial, but stay true near an exact fit, when components
diverge, and when entries are missing. Factors here are those of the three stored axes.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .points import Point, cross, dot, is_interleaved, khatri_rao, times
from .polynomials import multiply

TILE_ENTRIES = 2**16  # within a core's cache


class Tile(NamedTuple):
    """Some trials, and a block of the first two axes, as a matrix with the third as columns."""

    trials: slice
    rows: tuple[slice, slice, slice]

    def of(self, point: Point) -> Point:
        return [f[self.trials, :, rows] for f, rows in zip(point, self.rows, strict=True)]

    def matrix(self, tensor: Array) -> Array:
        return tensor[self.rows].reshape(-1, tensor.shape[2])


def tiles(shape: tuple[int, ...], point: Point) -> Iterator[Tile]:
    trials, rank, _ = point[0].shape
    room = max(1, TILE_ENTRIES // max(shape[2], rank))
    if is_interleaved(point[0]):
        room *= 8  # the loops over trials must stay long
    second = min(shape[1], room)
    first = min(shape[0], room // second)
    together = room // (first * second)
    for t, i, j in product(
        range(0, trials, together), range(0, shape[0], first), range(0, shape[1], second)
    ):
        rows = (slice(i, i + first), slice(j, j + second), slice(None))
        yield Tile(slice(t, t + together), rows)


def true_costs(data: Array, observed: Array | None, point: Point) -> Array:
    costs = np.zeros(len(point[0]))
    for tile in tiles(data.shape, point):
        a, b, c = tile.of(point)
        error = _model(khatri_rao(a, b), c)
        error -= tile.matrix(data)
        if observed is not None:
            error *= tile.matrix(observed)
        costs[tile.trials] += dot(error, error)
    return costs


def line_coefficients(data: Array, observed: Array | None, line: Sequence[Point]) -> Array:
    """The cost as (power, trial), where each axis's factor is a polynomial in t."""
    degree = sum(len(polynomial) - 1 for polynomial in line)
    coefficients = np.zeros((2 * degree + 1, len(line[0][0])))
    for tile in tiles(data.shape, line[0]):
        a, b, c = (
            [factor[tile.trials, :, rows] for factor in polynomial]
            for polynomial, rows in zip(line, tile.rows, strict=True)
        )
        errors = multiply(multiply(a, b, khatri_rao), c, _model)
        errors[0] -= tile.matrix(data)
        if observed is not None:
            for error in errors:
                error *= tile.matrix(observed)
        for p, q in combinations_with_replacement(range(degree + 1), 2):
            coefficients[p + q, tile.trials] += (1 + (p < q)) * dot(errors[p], errors[q])
    return coefficients


def masked_gauss_newton(observed: Array, point: Point, direction: Point) -> Point:
    """JᵀJ·direction, where J is the Jacobian of the model's observed entries."""
    result = [np.zeros_like(factor) for factor in point]
    for tile in tiles(observed.shape, point):
        (a, b, c), (da, db, dc) = tile.of(point), tile.of(direction)
        rows = khatri_rao(a, b)
        change = _model(khatri_rao(da, b) + khatri_rao(a, db), c) + _model(rows, dc)
        change *= tile.matrix(observed)
        partial = cross(c, change).reshape(*a.shape, -1)
        for_a, for_b, for_c = tile.of(result)
        for_a += np.einsum("trij,trj->tri", partial, b)
        for_b += np.einsum("trij,tri->trj", partial, a)
        for_c += times(rows, change)
    return result


def _model(rows: Array, last: Array) -> Array:
    return times(rows.swapaxes(1, 2), last)

"""Any tensor as a three-way one.

Neighbouring axes of a C-ordered array are one axis without a copy, and the Khatri-Rao product of
their factors is that axis's factor. So the kernels that pass over the tensor know three axes only,
and a small second step inside a group of modes serves each of its members.
"""

import math
from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import combinations

import numpy as np

from ..arrays import Array
from .points import Point, is_interleaved, khatri_rao
from .polynomials import multiply

# In multiply-adds of a matrix product: an entry that is written and read again.
PARTIAL_PRICE, KHATRI_RAO_PRICE = 45, 30
COPY_PRICE = 0.02  # passes a sweep: a tensor stays as it lies unless another order saves more


class Folding:
    """Which modes make up each of the three stored axes, the slowest in memory first."""

    def __init__(self, groups: Sequence[tuple[int, ...]], lengths: Sequence[int]) -> None:
        self.groups = tuple(groups)
        self.order = sum(self.groups, ())
        self.shape = tuple(math.prod(lengths[mode] for mode in group) for group in groups)
        self.axis_of = {mode: axis for axis, group in enumerate(groups) for mode in group}
        rotating = sum(1 + PARTIAL_PRICE / length for length in self.shape) / 2
        fixed = 2 + (PARTIAL_PRICE + KHATRI_RAO_PRICE) / self.shape[2]
        self.rotates = rotating < fixed
        within = sum(n * (len(g) + 1) for n, g in zip(self.shape, groups, strict=True) if g[1:])
        self.passes = min(rotating, fixed) + PARTIAL_PRICE * within / math.prod(lengths)

    def fold(self, point: Point) -> Point:
        return [khatri_rao(*(point[mode] for mode in group)) for group in self.groups]

    def fold_line(self, point: Point, direction: Point) -> list[list[Array]]:
        """Each axis's factor at point + t·direction, as a polynomial in t."""
        return [
            reduce(
                lambda left, right: multiply(left, right, khatri_rao),
                [[point[mode], direction[mode]] for mode in group],
            )
            for group in self.groups
        ]

    def for_mode(self, contracted: Array, point: Point, mode: int) -> Array:
        """From a contraction for a whole group to that for one of its modes."""
        group = self.groups[self.axis_of[mode]]
        place = group.index(mode)
        for other in group[:place]:
            contracted = _without(contracted, point[other], is_first=True)
        for other in group[:place:-1]:
            contracted = _without(contracted, point[other], is_first=False)
        return contracted


def _without(contracted: Array, factor: Array, is_first: bool) -> Array:
    """Contract the slowest or the fastest mode of a group with its factor."""
    trials, rank, length = factor.shape
    planes = contracted.reshape(trials, rank, *((length, -1) if is_first else (-1, length)))
    if is_interleaved(planes):
        subscripts = "trij,tri->trj" if is_first else "trij,trj->tri"
        return np.asarray(np.einsum(subscripts, planes, factor))
    product: Array = factor[:, :, None] @ planes if is_first else planes @ factor[..., None]
    return product.reshape(trials, rank, -1)


@lru_cache(256)
def best_folding(shape: tuple[int, ...], is_fortran: bool) -> Folding:
    """The cheapest of those whose groups a sweep visits one after another."""
    forward = tuple(range(len(shape)))
    natural = forward[::-1] if is_fortran else forward
    orders = [way[turn:] + way[:turn] for way in (natural, natural[::-1]) for turn in forward]
    foldings = [
        Folding((order[:first], order[first:second], order[second:]), shape)
        for order in orders
        for first, second in combinations(forward[1:], 2)
    ]
    return min(
        foldings, key=lambda f: (round(f.passes + COPY_PRICE * (f.order != natural), 9), f.shape)
    )

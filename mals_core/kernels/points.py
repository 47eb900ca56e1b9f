"""Algebra on batches of points.

A point is a factor for each mode, indexed (trial, component, row), and is never changed in place:
other kernels cache by a factor's identity. Memory holds a batch in one of two ways. For tiny
models the trial is the fastest axis, so that each numpy call runs one long loop over trials.
Otherwise it is the slowest, and BLAS gets each trial's matrices. Only speed depends on which.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import accumulate, pairwise

import numpy as np

from ..arrays import Array, Flags, Indices

type Point = Sequence[Array]
TINY = 1e-290
LONGEST_SERIAL_DOT = 10_000  # BLAS splits a longer one between threads, away from this core's cache


def is_interleaved(stack: Array) -> bool:
    """Whether the trial is the fastest axis in memory."""
    return stack.strides[0] == 8 and stack.size > len(stack) > 1


def arrange(stack: Array, interleaved: bool) -> Array:
    if not interleaved:
        return np.ascontiguousarray(stack)
    last = stack.ndim - 1
    return np.ascontiguousarray(stack.transpose(*range(1, last + 1), 0)).transpose(
        last, *range(last)
    )


def take(stack: Array, rows: Indices) -> Array:
    return arrange(stack[rows], is_interleaved(stack))


def times(left: Array, right: Array) -> Array:
    """The matrix product of each trial."""
    product: Array = (
        np.einsum("...ab,...bc->...ac", left, right) if is_interleaved(right) else left @ right
    )
    return product


def cross(left: Array, right: Array) -> Array:
    """Inner products between the components of two factors: the Gram matrix if they are one."""
    if left.shape[1] * right.shape[1] <= 16 and left.shape[2] >= 48 and not is_interleaved(right):
        products: Array = np.vecdot(left[:, :, None], right[:, None])  # too thin for gemm
        return products
    return times(left, right.swapaxes(1, 2))


def dot(left: Array, right: Array) -> Array:
    """One inner product a trial."""
    trials, rank, length = left.shape
    if rank * length <= LONGEST_SERIAL_DOT and left.flags.c_contiguous:
        products = np.vecdot(left.reshape(trials, -1), right.reshape(trials, -1))
    elif is_interleaved(left):
        products = np.einsum("tab,tab->t", left, right)
    else:
        products = np.vecdot(left, right).sum(axis=1)
    return np.asarray(products)


def diagonal(grams: Array) -> Array:
    """A writable view of the diagonal over axes 1 and 2."""
    view: Array = np.einsum("trr...->tr...", grams)
    return view


def component_norms(factor: Array) -> Array:
    norms: Array = np.sqrt(np.einsum("trn,trn->tr", factor, factor))
    return norms


def khatri_rao(product: Array, *factors: Array) -> Array:
    for factor in factors:
        product = (product[..., None] * factor[:, :, None]).reshape(*factor.shape[:2], -1)
    return product


def per_trial(values: Array) -> Array:
    return values[:, None, None]


def moved(point: Point, direction: Point, step: Array) -> Point:
    return [p + per_trial(step) * d for p, d in zip(point, direction, strict=True)]


def difference(end: Point, start: Point) -> Point:
    return [e - s for e, s in zip(end, start, strict=True)]


def chosen(where: Flags, yes: Point, no: Point) -> Point:
    if (count := np.count_nonzero(where)) in (0, len(where)):
        return yes if count else no
    return [np.where(where[:, None, None], y, n) for y, n in zip(yes, no, strict=True)]


def balanced(point: Point) -> Point:
    """The same models, with each component's norm shared equally among its factors."""
    norms = [component_norms(factor) for factor in point]
    share = reduce(np.multiply, norms) ** (1 / len(point))
    return [
        factor * np.divide(share, norm, out=np.ones_like(norm), where=share > 0)[..., None]
        for factor, norm in zip(point, norms, strict=True)
    ]


def join(point: Iterable[Array]) -> Array:
    """The factors side by side, for methods that treat a point as one vector."""
    return np.concatenate(list(point), axis=2)


def split(joined: Array, shape: Sequence[int]) -> Point:
    return [joined[:, :, first:last] for first, last in pairwise(accumulate(shape, initial=0))]


def others[T](items: Sequence[T], mode: int) -> list[T]:
    return [*items[:mode], *items[mode + 1 :]]

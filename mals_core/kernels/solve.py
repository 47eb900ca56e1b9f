"""The least-squares update of one factor, for every trial at once.

With Gram matrix G and contraction M, the factor A changes by Δ, where

    (G + S) Δ = r,    r = M − G A,    S = 1e-12·diag G + tiny (+ a method's own shift).

Solving for the change makes the ridge harmless: it shortens a step and never moves the optimum,
so a singular G needs no special case. The cost falls by exactly ⟨2r − GΔ, Δ⟩ = ⟨r + SΔ, Δ⟩.

G is (trials, R, R), or (trials, R, R, rows) when missing entries give each row its own.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .points import LONGEST_SERIAL_DOT, TINY, diagonal, dot, is_interleaved, per_trial, times

RIDGE = 1e-12
FEW_ENTRIES = 1200  # up to here one call of LAPACK beats factorising and two products
SMALLEST_PIVOT = 1e-80


def gram_times(gram: Array, factor: Array) -> Array:
    if gram.ndim == 3:
        return times(gram, factor)
    product: Array = np.einsum("trsn,tsn->trn", gram, factor)
    return product


def mean_diagonal(gram: Array) -> Array:
    mean: Array = diagonal(gram).mean(axis=(1, 2) if gram.ndim == 4 else 1)
    return mean


def weighted_norm2(gram: Array, factor: Array) -> Array:
    """⟨diag G·A, A⟩: the summed squared norms of the components, however they cancel."""
    if gram.ndim == 3 and factor.flags.c_contiguous and factor.shape[2] <= LONGEST_SERIAL_DOT:
        norms2: Array = np.vecdot(gram.diagonal(0, 1, 2), np.vecdot(factor, factor))
        return norms2
    return dot(_row_diagonal(gram) * factor, factor)


class Update(NamedTuple):
    factor: Array
    gain: Array  # the fall in cost
    travel: Array  # the weighted squared norm of Δ


def least_squares(gram: Array, residual: Array, factor: Array, shift: Array | None) -> Update:
    trials, rank, length = residual.shape
    if trials * rank * (length + 10) <= FEW_ENTRIES and gram.ndim == 3:
        change: Array = np.asarray(np.linalg.solve(_shifted(gram, shift), residual))
    else:
        change = inverse(gram, shift)(residual)
    travel = weighted_norm2(gram, change)
    gain = dot(residual, change)
    gain += RIDGE * travel
    if shift is not None:
        gain += shift * dot(change, change)
    return Update(factor + change, gain, travel)


def projected_least_squares(
    gram: Array,
    residual: Array,
    factor: Array,
    shift: Array | None,
    project: Callable[[Array, Array], Array],
    passes: int,
) -> Update:
    """HALS: each component in turn takes its exact optimum within a set, several times over.

    That is its free optimum, projected with each row's pivot as its weight.
    """
    own = _row_diagonal(gram)
    # A component that has nearly died, or that a row's entries hardly see, must not blow up.
    ridge = RIDGE * own.max(axis=2, keepdims=True) + SMALLEST_PIVOT
    pivots = own + (ridge if shift is None else ridge + per_trial(shift))
    coupling = gram / (pivots if gram.ndim == 3 else pivots[:, :, None])
    diagonal(coupling)[...] = 0
    interleaved = is_interleaved(factor)
    # With the component as the slowest axis, each column is one run of memory.
    new = factor.copy(order="K") if interleaved else factor.swapaxes(0, 1).copy().swapaxes(0, 1)
    alone = np.add(factor + residual / pivots, gram_times(coupling, new), out=np.empty_like(new))
    times_new = np.matmul if gram.ndim == 3 and not interleaved else gram_times
    parts = [
        (new[:, r : r + 1], alone[:, r : r + 1], coupling[:, r : r + 1], pivots[:, r : r + 1])
        for r in range(factor.shape[1])
    ]
    for column, without_others, pull, weights in parts * passes:
        column[...] = project(without_others - times_new(pull, new), weights)
    new = new if interleaved else np.ascontiguousarray(new)
    change = new - factor
    gain = dot(2 * residual - gram_times(gram, change), change)
    return Update(new, gain, weighted_norm2(gram, change))


def inverse(gram: Array, shift: Array | None) -> Callable[[Array], Array]:
    """A function that applies (G + S)⁻¹, factorised once.

    LAPACK pays for each matrix, so many small systems are eliminated side by side instead.
    """
    extra = TINY if shift is None else shift + TINY
    if is_interleaved(gram):
        by_row = gram if gram.ndim == 4 else gram[..., None]
        system = _eliminated(by_row.transpose(1, 2, 3, 0), extra)
        return lambda r: _substitute(system, r.transpose(1, 2, 0)).transpose(2, 0, 1)
    if gram.ndim == 4:
        system = _eliminated(gram.transpose(1, 2, 0, 3), np.reshape(extra, (-1, 1)))
        return lambda r: _substitute(system, r.swapaxes(0, 1)).swapaxes(0, 1)
    root = inverse_root(gram, shift)
    # Two triangular factors keep the accuracy that one explicit inverse loses near singularity.
    return lambda r: root.swapaxes(1, 2) @ (root @ r)


def inverse_root(gram: Array, shift: Array | None) -> Array:
    """W with WᵀW = (G + S)⁻¹."""
    if len(gram) >= 16 * gram.shape[1]:
        return _root_by_elimination(gram, TINY if shift is None else shift + TINY)
    return np.asarray(np.linalg.inv(np.linalg.cholesky(_shifted(gram, shift))))


@cache
def _ridge_terms(rank: int) -> tuple[Array, Array, Array]:
    identity = np.eye(rank)
    return 1 + RIDGE * identity, TINY * identity, identity


def _shifted(gram: Array, shift: Array | None) -> Array:
    scale, tiny, identity = _ridge_terms(gram.shape[1])
    return gram * scale + (tiny if shift is None else per_trial(shift + TINY) * identity)


def _root_by_elimination(gram: Array, extra: Array | float) -> Array:
    """D^-½ L⁻¹, from one elimination of G + S with the identity beside it."""
    trials, rank, _ = gram.shape
    both = np.zeros((rank, 2 * rank, trials))
    both[:, :rank] = gram.transpose(1, 2, 0)
    flat = both.reshape(-1, trials)
    pivots = flat[:: 2 * rank + 1]
    flat[rank :: 2 * rank + 1] = 1
    _add_ridge(pivots, extra)
    for k in range(rank - 1):
        rest = both[k + 1 :, k + 1 : rank + k + 1]
        rest -= (both[k + 1 :, k] / pivots[k])[:, None] * both[k, k + 1 : rank + k + 1]
    root: Array = (both[:, rank:] / np.sqrt(pivots)[:, None]).transpose(2, 0, 1).copy()
    return root


def _row_diagonal(gram: Array) -> Array:
    """The diagonal, shaped to broadcast against a factor."""
    entries = gram.diagonal(0, 1, 2)
    return entries.swapaxes(1, 2) if gram.ndim == 4 else entries[..., None]


def _add_ridge(entries: Array, extra: Array | float) -> None:
    entries *= 1 + RIDGE
    entries += extra


def _pivots(system: Array) -> Array:
    return system.reshape(-1, *system.shape[2:])[:: len(system) + 1]


def _eliminated(gram: Array, extra: Array | float) -> Array:
    """L D Lᵀ over the first two axes, with D on the diagonal and L below it."""
    system = gram.copy(order="C")
    _add_ridge(_pivots(system), extra)
    for k in range(len(system) - 1):
        multipliers = system[k + 1 :, k]
        multipliers /= system[k, k]
        rest = system[k + 1 :, k + 1 :]
        rest -= multipliers[:, None] * system[k, k + 1 :]
    return system


def _substitute(system: Array, right: Array) -> Array:
    solution = right.copy(order="C")
    for k in range(len(system) - 1):
        rest = solution[k + 1 :]
        rest -= system[k + 1 :, k] * solution[k]
    solution /= _pivots(system)
    for k in range(len(system) - 1, 0, -1):
        rest = solution[:k]
        rest -= system[k, :k] * solution[k]
    return solution

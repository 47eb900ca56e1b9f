"""The least-squares update of one factor, for every trial at once.

With Gram matrix G and contraction M, the factor A changes by Δ, where

    (G + S) Δ = r,    r = M − G A,    S = 1e-12·diag G + tiny (+ a method's own shift).

Solving for the change makes the ridge harmless: it shortens a step and never moves the optimum,
so a singular G needs no special case. The cost falls by exactly ⟨2r − GΔ, Δ⟩ = ⟨r + SΔ, Δ⟩.

G is (trials, R, R), or (trials, R, R, rows) when missing entries give each row its own.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .points import TINY, arrange, diagonal, dot, is_interleaved, per_trial, times

RIDGE = 1e-12
HALS_PASSES = 4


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
    return dot(_row_diagonal(gram) * factor, factor)


class Update(NamedTuple):
    factor: Array
    gain: Array  # the fall in cost
    travel: Array  # the weighted squared norm of Δ


def least_squares(gram: Array, residual: Array, factor: Array, shift: Array | None) -> Update:
    change = _solver(gram, _ridge(gram, shift), once=True)(residual)
    travel = weighted_norm2(gram, change)
    gain = dot(residual, change) + RIDGE * travel
    if shift is not None:
        gain += shift * dot(change, change)
    return Update(factor + change, gain, travel)


def inverse(gram: Array, shift: Array) -> Callable[[Array], Array]:
    """A function that applies (G + shift·I)⁻¹, factorised once."""
    return _solver(gram, _ridge(gram, shift), once=False)


def nonnegative_least_squares(
    gram: Array, residual: Array, factor: Array, shift: Array | None
) -> Update:
    """HALS: each component in turn takes its exact optimum over values ≥ 0, several times over."""
    pivots = _row_diagonal(gram) + _ridge(gram, shift)
    coupling = gram / (pivots if gram.ndim == 3 else pivots[:, :, None])
    diagonal(coupling)[...] = 0
    free, floor = residual / pivots, -factor
    change = np.zeros_like(factor)
    for _ in range(HALS_PASSES):
        for r in range(factor.shape[1]):
            one = slice(r, r + 1)
            optimum = free[:, one] - gram_times(coupling[:, one], change)
            np.maximum(optimum, floor[:, one], out=change[:, one])
    gain = dot(2 * residual - gram_times(gram, change), change)
    return Update(factor + change, gain, weighted_norm2(gram, change))


def _row_diagonal(gram: Array) -> Array:
    """The diagonal, shaped to broadcast against a factor."""
    return diagonal(gram) if gram.ndim == 4 else diagonal(gram)[..., None]


def _ridge(gram: Array, shift: Array | None) -> Array:
    return RIDGE * _row_diagonal(gram) + (TINY if shift is None else per_trial(shift + TINY))


def _solver(gram: Array, ridge: Array, once: bool) -> Callable[[Array], Array]:
    """LAPACK pays for each matrix, so many small systems are eliminated side by side instead."""
    trials, rank = gram.shape[:2]
    if gram.ndim == 4:
        rows = _eliminated(gram.transpose(1, 2, 0, 3), ridge.swapaxes(0, 1))
        return lambda r: _substitute(rows, r.swapaxes(0, 1)).swapaxes(0, 1)
    if is_interleaved(gram) or (trials >= 4 * rank and rank <= 16):
        upper = _eliminated(gram.transpose(1, 2, 0), ridge[..., 0].T)[:, :, None]
        if once and is_interleaved(gram):
            return lambda r: _substitute(upper, r.transpose(1, 2, 0)).transpose(2, 0, 1)
        identity = np.broadcast_to(np.eye(rank)[..., None], (rank, rank, trials))
        scaled = _forward(upper, identity) / np.sqrt(np.einsum("rr...->r...", upper))
        root = arrange(scaled.transpose(2, 0, 1), is_interleaved(gram))
    else:
        shifted = gram.copy()
        diagonal(shifted)[...] += ridge[..., 0]
        root = np.linalg.inv(np.linalg.cholesky(shifted))
    # Two triangular factors keep the accuracy that one explicit inverse loses near singularity.
    return lambda r: times(root.swapaxes(1, 2), times(root, r))


def _eliminated(gram: Array, ridge: Array) -> Array:
    """L D Lᵀ over the first two axes: D on the diagonal, L below it and Lᵀ D above it."""
    system = gram.copy(order="C")
    np.einsum("rr...->r...", system)[...] += ridge
    for k in range(len(system) - 1):
        multipliers = system[k + 1 :, k]
        multipliers /= system[k, k]
        system[k + 1 :, k + 1 :] -= multipliers[:, None] * system[k, k + 1 :]
    return system


def _forward(system: Array, right: Array) -> Array:
    solution = right.copy(order="C")
    for k in range(len(system) - 1):
        solution[k + 1 :] -= system[k + 1 :, k] * solution[k]
    return solution


def _substitute(system: Array, right: Array) -> Array:
    solution = _forward(system, right)
    for k in reversed(range(len(system))):
        solution[k] /= system[k, k]
        if k:
            solution[:k] -= system[:k, k] * solution[k]
    return solution

"""The real roots of a batch of quintics."""

import numpy as np

from ..arrays import Array
from .polynomials import derivative, evaluate


def real_roots(quintics: Array) -> Array:
    """(5, trials), in no order, with NaN in place of roots that are complex or absent."""
    with np.errstate(all="ignore"):
        return _polished(quintics, _by_eigenvalues(quintics))


def _by_eigenvalues(quintics: Array) -> Array:
    """From companion matrices, one batch for each degree: leading coefficients can vanish."""
    roots = np.full((5, quintics.shape[1]), np.nan)
    left = np.arange(quintics.shape[1])
    for degree in range(5, 0, -1):
        monic = quintics[:degree, left] / quintics[degree, left]
        usable = np.abs(monic).max(axis=0) < 1e200
        companions = np.tile(np.eye(degree, k=-1), (int(usable.sum()), 1, 1))
        companions[:, 0] = -monic[::-1, usable].T
        values = np.linalg.eigvals(companions).T
        is_real = np.abs(values.imag) <= 1e-7 * np.abs(values.real)
        roots[:degree, left[usable]] = np.where(is_real, values.real, np.nan)
        left = left[~usable]
        if not left.size:
            break
    return roots


def _polished(quintics: Array, roots: Array) -> Array:
    """One Newton step, kept where it helps: near a double root it need not."""
    values = evaluate(quintics, roots)
    stepped = roots - values / evaluate(derivative(quintics), roots)
    return np.where(np.abs(evaluate(quintics, stepped)) < np.abs(values), stepped, roots)

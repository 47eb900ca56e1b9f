"""One trial at a time, as a textbook would write it: the reference for the batched code."""

from functools import reduce
from itertools import product

import numpy as np
from scipy.linalg import khatri_rao
from scipy.optimize import isotonic_regression


def full(factors):
    modes = "ijklmn"[: len(factors)]
    return np.einsum(f"{','.join(mode + 'r' for mode in modes)}->{modes}", *factors)


def cost(tensor, factors):
    return np.nansum((tensor - full(factors)) ** 2)


def systems(tensor, factors, mode):
    """For each row of a factor, its design matrix and its observed values."""
    rest = [factor for m, factor in enumerate(factors) if m != mode]
    design = reduce(khatri_rao, rest)
    for values in np.moveaxis(tensor, mode, 0).reshape(tensor.shape[mode], -1):
        yield design[~np.isnan(values)], values[~np.isnan(values)]


def sweep(tensor, factors):
    factors = list(factors)
    for mode in range(tensor.ndim):
        factors[mode] = np.array([np.linalg.lstsq(*s)[0] for s in systems(tensor, factors, mode)])
    return factors


def unimodal(values, weights, floor=-np.inf):
    """The best of all splits into a rising and a falling part."""

    def part(rows, increasing):
        if not len(values[rows]):
            return []
        return isotonic_regression(values[rows], weights=weights[rows], increasing=increasing).x

    splits = (
        np.maximum(np.concatenate([part(slice(k), True), part(slice(k, None), False)]), floor)
        for k in range(len(values) + 1)
    )
    return min(splits, key=lambda fitted: weights @ (fitted - values) ** 2)


def is_unimodal(columns):
    """Along axis -2."""
    change = np.diff(columns, axis=-2)
    slack = 1e-12 * np.abs(columns).max()
    return not (np.maximum.accumulate(change < -slack, axis=-2) & (change > slack)).any()


def hals_update(tensor, factors, mode, project, passes):
    """One factor, a column at a time."""
    factor, rows = factors[mode].copy(), list(systems(tensor, factors, mode))
    for r in [*range(factor.shape[1])] * passes:
        weights = np.array([design[:, r] @ design[:, r] for design, _ in rows])
        pull = [d[:, r] @ (x - d @ row) for (d, x), row in zip(rows, factor, strict=True)]
        factor[:, r] = project(factor[:, r] + pull / weights, weights)
    return factor


def gradient(tensor, factors, mode):
    rows = zip(systems(tensor, factors, mode), factors[mode], strict=True)
    return np.array([2 * design.T @ (design @ row - values) for (design, values), row in rows])


def along(point, direction, t):
    return [p + t * d for p, d in zip(point, direction, strict=True)]


def line_polynomial(tensor, point, direction):
    errors = [-tensor] + [0] * tensor.ndim
    for powers in product((0, 1), repeat=tensor.ndim):
        factors = [(point, direction)[power][mode] for mode, power in enumerate(powers)]
        errors[sum(powers)] = errors[sum(powers)] + full(factors)
    seen, coefficients = ~np.isnan(tensor), np.zeros(2 * tensor.ndim + 1)
    for (p, first), (q, second) in product(enumerate(errors), repeat=2):
        coefficients[p + q] += first[seen] @ second[seen]
    return np.polynomial.Polynomial(coefficients)


def search_round(tensor, point, probes, toward=True):
    best, first, second = sorted([point, *probes], key=lambda p: cost(tensor, p))
    weight = cost(tensor, first) / (cost(tensor, first) + cost(tensor, second))
    candidates = [
        [s * weight * a + z * (1 - weight) * b for a, b in zip(first, second, strict=True)]
        for z, s in product((1, -1), repeat=2)  # with an even number of ways, Y and −Y tie
    ]
    target = min(candidates, key=lambda p: cost(tensor, p))
    direction = along(target, best, -1) if toward else target
    roots = line_polynomial(tensor, best, direction).deriv().roots()
    ends = [along(best, direction, t) for t in roots[np.isreal(roots)].real]
    return min(ends, key=lambda p: cost(tensor, p))


def low_rank(shape, rank, noise=0.0, missing=0.0, seed=0):
    rng = np.random.default_rng(seed)
    tensor = full([rng.standard_normal((length, rank)) for length in shape])
    tensor += noise * tensor.std() * rng.standard_normal(shape)
    tensor[rng.random(shape) < missing] = np.nan
    return tensor


def trial(runs, row):
    return [factor[row] for factor in runs.factors]


def assert_sound(tensor, runs):
    """Finite factors, true final costs, and a cost that never rises."""
    norm2 = np.nansum(np.asarray(tensor, dtype=float) ** 2)
    assert all(np.isfinite(factor).all() for factor in runs.factors)
    true = [cost(tensor, trial(runs, row)) for row in range(len(runs.costs))]
    np.testing.assert_allclose(runs.costs, true, rtol=1e-6, atol=1e-20 * norm2)
    np.testing.assert_array_equal(runs.history[:, -1], runs.costs)
    assert (np.diff(runs.history) <= 1e-9 * runs.history[:, :-1] + 1e-20 * norm2).all()

"""One trial at a time, as a textbook would write it: the reference for the batched code."""

from itertools import product

import numpy as np


def full(factors):
    return np.einsum("ir,jr,kr->ijk", *factors)


def cost(tensor, factors):
    return np.nansum((tensor - full(factors)) ** 2)


def sweep(tensor, factors):
    factors = [factor.copy() for factor in factors]
    for mode in range(3):
        first, second = (factors[m] for m in range(3) if m != mode)
        design = (first[:, None] * second).reshape(-1, first.shape[1])
        for row, values in enumerate(np.moveaxis(tensor, mode, 0).reshape(tensor.shape[mode], -1)):
            seen = ~np.isnan(values)
            factors[mode][row] = np.linalg.lstsq(design[seen], values[seen])[0]
    return factors


def along(point, direction, t):
    return [p + t * d for p, d in zip(point, direction, strict=True)]


def search_round(tensor, point, probes, toward=True):
    best, first, second = sorted([point, *probes], key=lambda p: cost(tensor, p))
    weight = cost(tensor, first) / (cost(tensor, first) + cost(tensor, second))
    candidates = [
        [s * weight * a + z * (1 - weight) * b for a, b in zip(first, second, strict=True)]
        for s, z in product((1, -1), repeat=2)
    ]
    target = min(candidates, key=lambda p: cost(tensor, p))
    direction = along(target, best, -1) if toward else target
    reach = np.linalg.norm(best[0]) / np.linalg.norm(direction[0])
    nodes = reach * np.linspace(-1, 1, 7)
    costs = [cost(tensor, along(best, direction, t)) for t in nodes]
    roots = np.polynomial.Polynomial.fit(nodes, costs, 6).deriv().roots()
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

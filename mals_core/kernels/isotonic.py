"""The nearest column that rises to one peak and then falls, for many columns at once.

It is two isotonic regressions, split at the best place (Bro and Sidiropoulos). The rising fit of
the first j entries ends in a block of equal values, and before that block it is the fit of a
shorter prefix. So every entry keeps the last block of its own prefix, and all of them pool with the
block before theirs side by side, until none is lower than its predecessor.
"""

import numpy as np

from ..arrays import Array, Indices


def nearest_unimodal(values: Array, weights: Array, floor: float) -> Array:
    """For each row of a matrix, by weighted least squares and with no value below `floor`."""
    count, length = values.shape
    both, both_weights = (np.vstack([x, x[:, ::-1]]) for x in (values, weights))
    errors, last_means = _rising_fits(
        both, both_weights, floor, _error_bound(both, both_weights, floor)
    )
    rising = (errors[:count] + errors[count:, ::-1]).argmin(axis=1)[:, None]
    # An entry's fitted value is the lowest of the last means from it to the prefix's end.
    inside = np.arange(length) < np.vstack([rising, length - rising])
    fits = np.minimum.accumulate(np.where(inside, last_means, np.inf)[:, ::-1], axis=1)
    return np.maximum(np.where(inside[:count], fits[:count, ::-1], fits[count:]), floor)


def _error_bound(both: Array, weights: Array, floor: float) -> Array:
    """The error of the running maxima from both ends, which no useful block can exceed."""
    count = len(both) // 2
    highest = np.maximum.accumulate(np.maximum(both, floor), axis=1)
    excess = np.minimum(highest[:count], highest[count:, ::-1]) - both[:count]
    bound: Array = np.tile((1 + 1e-9) * np.vecdot(weights[:count] * excess, excess), 2)
    return bound


def _rising_fits(values: Array, weights: Array, floor: float, bound: Array) -> tuple[Array, Array]:
    """The error of the rising fit to each prefix, the empty one first, and its last value."""
    count, length = values.shape
    # Entry 0 of each row is the empty prefix, with which nothing pools.
    mean, weight = np.full((count, length + 1), -np.inf), np.ones((count, length + 1))
    mean[:, 1:], weight[:, 1:] = values, weights
    mean, weight, error = mean.ravel(), weight.ravel(), np.zeros(mean.size)
    bounds = np.repeat(bound, length + 1)
    before = np.arange(mean.size) - 1
    before[:: length + 1] += 1
    going = np.flatnonzero(before != np.arange(mean.size))
    while (pooling := going[mean[before[going]] > mean[going]]).size:
        other = before[pooling]
        gap, total = mean[other] - mean[pooling], weight[other] + weight[pooling]
        share = weight[other] / total
        error[pooling] += error[other] + weight[pooling] * share * gap * gap
        mean[pooling] += share * gap
        weight[pooling], before[pooling] = total, before[other]
        going = going[error[going] <= bounds[going]]
    error[error > bounds] = np.inf
    mean[:: length + 1] = max(0.0, floor)
    error += weight * np.maximum(floor - mean, 0) ** 2
    return _chain_sums(error, before, length).reshape(count, -1), mean.reshape(count, -1)[:, 1:]


def _chain_sums(errors: Array, before: Indices, length: int) -> Array:
    """Each block's error plus those of all blocks before it, in steps that double."""
    for _ in range((length - 1).bit_length()):
        errors, before = errors + errors[before], before[before]
    return errors

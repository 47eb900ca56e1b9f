"""Batches of polynomials, as arrays (power, trial) with the lowest power first."""

from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import Array


def multiply(
    left: Sequence[Array],
    right: Sequence[Array],
    product: Callable[[Array, Array], Array] = np.multiply,
) -> list[Array]:
    """The product of two polynomials whose coefficients are arrays."""
    result: list[Array] = []
    for p, first in enumerate(left):
        for q, second in enumerate(right):
            if p + q < len(result):
                result[p + q] += product(first, second)
            else:
                result.append(product(first, second))
    return result


def evaluate(coefficients: Array, t: Array) -> Array:
    value: Array = coefficients[-1] * t
    for coefficient in coefficients[-2:0:-1]:
        value += coefficient
        value *= t
    value += coefficients[0]
    return value


def derivative(coefficients: Array) -> Array:
    return coefficients[1:] * np.arange(1.0, len(coefficients))[:, None]

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..fitting.batch import Batch
from ..fitting.problem import EPSILON
from ..kernels.solve import least_squares, mean_diagonal, nonnegative_least_squares, weighted_norm2
from .base import Method


def sweep(batch: Batch, proximal: float = 0.0) -> Array:
    """Solve for A, then B, then C, and return the fall in cost."""
    solve = nonnegative_least_squares if batch.problem.nonnegative else least_squares
    point, (gain, travel) = list(batch.point), np.zeros((2, len(batch.cost)))
    for mode in range(3):
        gram, residual = batch.problem.normal_equations(point, mode)
        shift = proximal * mean_diagonal(gram) if proximal else None
        update = solve(gram, residual, point[mode], shift)
        point[mode] = update.factor
        gain += update.gain
        travel += update.travel
    batch.point, batch.cost = point, batch.cost - gain
    # The gain is an inner product of the change with a residual that is good to rounding.
    batch.memory["doubt"] += 4 * EPSILON * np.sqrt(weighted_norm2(gram, point[2])) * np.sqrt(travel)
    return gain


@dataclass(frozen=True)
class ALS(Method):
    """Alternating least squares: solve for each factor in turn."""

    name = "als"
    label = "ALS"

    def step(self, batch: Batch, number: int) -> Array:
        return sweep(batch)

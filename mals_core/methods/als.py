from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..fitting.batch import Batch
from ..fitting.problem import EPSILON
from ..kernels.solve import mean_diagonal, weighted_norm2
from .base import Method


def sweep(batch: Batch, proximal: float = 0.0) -> Array:
    """Solve for each factor in turn, and return the fall in cost."""
    point, updates = list(batch.point), []
    for mode, constraint in enumerate(batch.constraints):
        gram, residual = batch.problem.normal_equations(point, mode)
        shift = proximal * mean_diagonal(gram) if proximal else None
        updates.append(constraint.solve(gram, residual, point[mode], shift))
        point[mode] = updates[-1].factor
    _, gain, travel = updates[0]
    for update in updates[1:]:
        gain += update.gain
        travel += update.travel
    batch.point, batch.cost = point, batch.cost - gain
    # The gain is an inner product of the change with a residual that is good to rounding.
    batch.memory["doubt"] += (
        4 * EPSILON * np.sqrt(weighted_norm2(gram, point[-1])) * np.sqrt(travel)
    )
    return gain


@dataclass(frozen=True)
class ALS(Method):
    """Alternating least squares: solve for each factor in turn."""

    name = "als"
    label = "ALS"

    def step(self, batch: Batch, number: int) -> Array:
        return sweep(batch)

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..fitting.batch import Batch
from ..fitting.problem import EPSILON
from ..kernels.points import dot, per_trial
from ..kernels.solve import gram_times, mean_diagonal, weighted_norm2
from .base import Method


def sweep(
    batch: Batch,
    proximal: float = 0.0,
    passes: int = 0,
    has_moved: bool = False,
    ridge: float = 0.0,
) -> Array:
    """Solve for each factor in turn, and return the fall in cost.

    proximal, ridge  the price of a factor's change, or of its size, relative to the Gram matrix
    passes           of a constrained solve, if not its own number
    has_moved        the batch's cost is not yet its point's, and comes from the first solve
    """
    point, updates = list(batch.point), []
    for mode, constraint in enumerate(batch.constraints):
        gram, residual = batch.problem.normal_equations(point, mode)
        if has_moved and not mode:
            inner = dot(residual + gram_times(gram, point[0]), point[0])
            batch.cost = batch.problem.cost(point, inner, inner - dot(residual, point[0]))
        factor, weight = point[mode], proximal or ridge
        shift = weight * mean_diagonal(gram) if weight else None
        if ridge and shift is not None:
            pull = per_trial(shift) * factor
            update = constraint.solve(gram, residual - pull, factor, shift, passes)
            updates.append(
                update._replace(gain=update.gain + 2 * dot(pull, update.factor - factor))
            )
        else:
            updates.append(constraint.solve(gram, residual, factor, shift, passes))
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

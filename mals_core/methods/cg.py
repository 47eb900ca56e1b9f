from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..fitting.batch import Batch
from ..fitting.line import Lines
from ..kernels.points import TINY, dot, join, per_trial, split
from .base import Method


@dataclass(frozen=True)
class CG(Method):
    """Nonlinear conjugate gradients (Polak-Ribière) on all factors, with the exact line search."""

    name = "cg"
    label = "CG"
    honours_constraints = False

    def step(self, batch: Batch, number: int) -> Array:
        problem, before = batch.problem, batch.cost
        descent = join(
            problem.normal_equations(batch.point, mode)[1] for mode in range(problem.ways)
        )
        direction = descent
        if number:
            last = batch.memory["descent"]
            momentum = np.maximum(dot(descent, descent - last), 0) / (dot(last, last) + TINY)
            direction = descent + per_trial(momentum) * batch.memory["direction"]
        # At the point's length the polynomial's coefficients stay within range in any unit.
        size = sum(dot(factor, factor) for factor in batch.point)
        scale = np.sqrt(size) / np.sqrt(dot(direction, direction) + TINY)
        heading = split(direction * per_trial(scale), problem.shape)
        minimum = Lines.through(problem, batch.point, heading, before).minimum()
        batch.offer(minimum.point, minimum.cost, minimum.doubt)
        batch.memory.update(descent=descent, direction=direction)
        return before - batch.cost

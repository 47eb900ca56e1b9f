from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..fitting.batch import Batch
from ..fitting.constraints import projected
from ..kernels.points import difference, moved
from ..options import option
from .als import sweep
from .base import Method


@dataclass(frozen=True)
class Extrapolated(Method):
    """ALS with Bro's jump along each sweep's change, kept only where it lowers the cost."""

    name = "extrapolated"
    label = "Extrapolated"

    root: float = option(2.0, "After sweep k the jump is this root of k times its change.", 1, 10)

    def step(self, batch: Batch, number: int) -> Array:
        start = batch.point
        gain = sweep(batch)
        if number == 0:
            return gain
        length = np.full_like(gain, (number + 1) ** (1 / self.root))
        jump = projected(batch.constraints, moved(start, difference(batch.point, start), length))
        swept = batch.cost
        batch.offer(jump, batch.problem.cost(jump))
        return gain + (swept - batch.cost)

from dataclasses import dataclass

from ..arrays import Array
from ..fitting.batch import Batch
from ..fitting.line import Lines
from ..kernels.points import difference
from .als import sweep
from .base import Method


@dataclass(frozen=True)
class ELS(Method):
    """Rajih and Comon's enhanced line search: the exact minimum along each sweep's change."""

    name = "els"
    label = "ELS"

    def step(self, batch: Batch, number: int) -> Array:
        start = batch.point
        gain = sweep(batch)
        swept, direction = batch.cost, difference(batch.point, start)
        minimum = Lines.through(
            batch.problem, batch.point, direction, swept, batch.constraints
        ).minimum()
        batch.offer(minimum.point, minimum.cost, minimum.doubt)
        return gain + (swept - batch.cost)

from dataclasses import dataclass

from ..arrays import Array
from ..fitting.batch import Batch
from ..options import option
from .als import sweep
from .base import Method


@dataclass(frozen=True)
class RALS(Method):
    """Regularised ALS: each solve also pays for moving the factor, less with every sweep."""

    name = "rals"
    label = "RALS"

    weight: float = option(
        1.0, "The first price of moving, relative to the Gram matrix's mean diagonal.", 0, 1000
    )
    decay: float = option(0.9, "What each sweep multiplies that price by.", 0, 1)

    def step(self, batch: Batch, number: int) -> Array:
        return sweep(batch, proximal=self.weight * self.decay**number)

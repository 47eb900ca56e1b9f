from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from .base import Constraint


@dataclass(frozen=True)
class NonNegative(Constraint):
    label = "non-negative"
    help = "No loading below zero: the usual choice for spectra and counts."

    floor: float = 0.0

    def project(self, factor: Array, weights: Array | float = 1.0) -> Array:
        return np.maximum(factor, self.floor)

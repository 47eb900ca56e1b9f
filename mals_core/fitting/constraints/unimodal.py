from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...kernels.isotonic import nearest_unimodal
from .base import Constraint


@dataclass(frozen=True)
class Unimodal(Constraint):
    label = "unimodal"
    help = "Each loading rises to one peak and then falls, as an elution profile or a band does."
    is_box = False
    passes = 2

    def project(self, factor: Array, weights: Array | float = 1.0) -> Array:
        length = factor.shape[2]
        columns, row_weights = (x.reshape(-1, length) for x in np.broadcast_arrays(factor, weights))
        projected = np.empty_like(factor)  # in the batch's own layout
        projected[...] = nearest_unimodal(columns, row_weights, self.floor).reshape(factor.shape)
        return projected

"""The test tensor of the paper that proposes MALS."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..options import option
from .recipe import NOISE_HELP, Recipe

PAPER_THETA = math.pi / 60


@dataclass(frozen=True)
class PaperTensor(Recipe):
    """The 2×3×3 tensor of rank 3 whose first two components are at the angle θ in A."""

    shape = (2, 3, 3)
    theta: float = option(PAPER_THETA, "The angle in radians.", -math.pi, math.pi)
    noise: float = option(0.0, NOISE_HELP, 0, 10)

    def factors(self) -> list[Array]:
        cos, sin = math.cos(self.theta), math.sin(self.theta)
        a = np.array([[1, cos, 0], [0, sin, 1]])
        b = np.array([[3, math.sqrt(2) * cos, 0], [0, sin, 1], [0, sin, 0]])
        return [a, b, np.eye(3)]

    def margin(self, rank: int) -> float | None:
        return None if self.noise else paper_margin(self.theta, rank)


def paper_tensor(theta: float = PAPER_THETA) -> Array:
    """The paper's test tensor. The smaller θ, the longer ALS stalls.

    >>> round(float((paper_tensor() ** 2).sum()), 9)
    12.0
    """
    return PaperTensor(theta).tensor()


def paper_angle(tensor: Array | None) -> float | None:
    """θ, if this is the paper's tensor with or without our noise. It has a margin of its own."""
    if tensor is None or tensor.shape != (2, 3, 3):
        return None
    errors = PaperTensor().errors()
    clean = tensor - errors * (tensor[1, 2, 0] / errors[1, 2, 0])  # that entry is 0 at any angle
    theta = math.atan2(clean[1, 0, 1], clean[0, 0, 1])
    return theta if np.allclose(clean, paper_tensor(theta), rtol=0, atol=1e-11) else None


def paper_margin(theta: float | None, rank: int) -> float | None:
    """The paper's 1e-3, sinking with the plateau as θ closes. Its tensor needs rank 3 for that."""
    if theta is None or rank < 3:
        return None
    sunk = min(1.0, math.sin(theta) ** 2 / math.sin(PAPER_THETA) ** 2)
    return max(1e-12, float(f"{1e-3 * sunk:.12g}"))


def is_noiseless_paper(tensor: Array | None) -> bool:
    return tensor is not None and paper_angle(tensor) is not None and tensor[1, 2, 0] == 0

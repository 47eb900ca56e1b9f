"""Small tensors without noise, each with one of the troubles that fitting is known for."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..options import option
from .drawn import Fluorescence, RandomTensor
from .recipe import Recipe

MARGIN = 1e-6


@dataclass(frozen=True)
class Collinear(Recipe):
    """Three components, which meet at the angle θ in the first few modes and at 60° in the rest."""

    shape = (8, 8, 8)
    modes: int = option(1, "In how many modes the components are close.", 1, 3)
    theta: float = option(math.radians(15), "The angle in radians.", 0, math.pi / 2)

    def factors(self) -> list[Array]:
        close, apart = (RandomTensor(theta=each).factors() for each in (self.theta, math.pi / 3))
        return close[: self.modes] + apart[self.modes :]

    def margin(self, rank: int) -> float | None:
        """A model of rank 2 comes closer as θ closes, and must not pass."""
        plateau = math.sin(self.theta / 2) ** (2 * min(self.modes, 2))
        return max(1e-16, min(MARGIN, plateau / 100)) if rank >= 3 else None


@dataclass(frozen=True)
class WeakComponent(Recipe):
    """Four components, the last a hundredth as strong as the others."""

    shape = (8, 8, 8)

    def factors(self) -> list[Array]:
        first, *others = RandomTensor(rank=4).factors()
        return [first * [1, 1, 1, 0.01], *others]

    def margin(self, rank: int) -> float | None:
        return 1e-8 if rank >= 4 else None


@dataclass(frozen=True)
class Degenerate(Recipe):
    """A tensor of rank 3 that models of rank 2 approach without end."""

    shape = (2, 2, 2)

    def factors(self) -> list[Array]:
        return [np.array([1 - chosen, chosen]) for chosen in np.eye(3)]

    def margin(self, rank: int) -> float | None:
        return 1e-4 if rank >= 2 else None


@dataclass(frozen=True)
class MatrixProduct(Recipe):
    """The product of two 2×2 matrices, written with the usual eight multiplications."""

    shape = (4, 4, 4)

    def factors(self) -> list[Array]:
        i, j, k = np.indices((2, 2, 2)).reshape(3, -1)
        return [np.eye(4)[:, 2 * row + column] for row, column in ((i, j), (j, k), (i, k))]

    def margin(self, rank: int) -> float | None:
        return 1e-3 if rank >= 7 else None


@dataclass(frozen=True)
class Overcomplete(Recipe):
    """Seven components in 5×5×5."""

    shape = (5, 5, 5)

    def factors(self) -> list[Array]:
        return RandomTensor(self.shape, 7, theta=math.pi / 2).factors()

    def margin(self, rank: int) -> float | None:
        return MARGIN if rank >= 7 else None


@dataclass(frozen=True)
class GappedSpectra(Recipe):
    """Four overlapping fluorophores, with two entries in five missing."""

    shape = (6, 16, 10)

    def factors(self) -> list[Array]:
        return Fluorescence(self.shape, 4).factors()

    def tensor(self) -> Array:
        draws = self.errors()
        return np.where(draws < np.quantile(draws, 0.4), np.nan, super().tensor())

    def margin(self, rank: int) -> float | None:
        return MARGIN if rank >= 4 else None


@dataclass(frozen=True)
class FourWay(Recipe):
    """Three components that meet at the angle θ in each of four modes."""

    shape = (5, 5, 5, 5)
    theta: float = option(math.radians(20), "The angle in radians.", 0, math.pi / 2)

    def factors(self) -> list[Array]:
        return RandomTensor(self.shape, theta=self.theta).factors()

    def margin(self, rank: int) -> float | None:
        return Collinear(3, self.theta).margin(rank)

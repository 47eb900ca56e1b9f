"""Tensors with known factors. A recipe is a small value that builds the same one anywhere."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .arrays import Array
from .limits import MAX_RANK, InputError, check_entries, whole_number
from .model import Model
from .options import Options, option
from .randomness import Purpose, generator

PAPER_THETA = math.pi / 60
NOISE_HELP = "The norm of the noise, as a share of the noiseless tensor's."


@dataclass(frozen=True)
class Recipe(Options, ABC):
    if TYPE_CHECKING:

        @property
        def shape(self) -> tuple[int, int, int]: ...

    @abstractmethod
    def factors(self) -> list[Array]:
        """The true factors."""

    def tensor(self) -> Array:
        a, b, c = self.factors()
        tensor: Array = (a[:, None] * b) @ c.T
        if noise := getattr(self, "noise", 0):
            errors = generator(getattr(self, "seed", 0), Purpose.DATA, 1).standard_normal(
                tensor.shape
            )
            errors *= noise * np.linalg.norm(tensor) / np.linalg.norm(errors)
            tensor += errors
        return tensor

    def truth(self) -> Model:
        return Model.of(self.factors())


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


@dataclass(frozen=True)
class _Drawn(Recipe):
    shape: tuple[int, int, int] = (8, 8, 8)
    rank: int = option(3, "The number of true components.", 1, MAX_RANK)
    noise: float = option(0.0, NOISE_HELP, 0, 10)
    seed: int = option(0, "Another seed gives another tensor.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if np.shape(self.shape) != (3,):
            raise InputError(f"shape must be three lengths, not {self.shape!r}.")
        lengths = tuple(whole_number("A length", length, 1) for length in self.shape)
        check_entries(lengths)
        object.__setattr__(self, "shape", lengths)


@dataclass(frozen=True)
class RandomTensor(_Drawn):
    """Random components of equal weight, any two of which meet at the angle θ in every mode.

    In a mode that is shorter than the rank, they can only do so roughly.
    """

    theta: float = option(math.pi / 3, "The angle in radians.", 0, math.pi / 2)

    def factors(self) -> list[Array]:
        rng, rank = generator(self.seed, Purpose.DATA, 0), self.rank
        # The symmetric square root of the matrix of cosines.
        own = math.sqrt(1 - math.cos(self.theta))
        common = (math.sqrt(1 + (rank - 1) * math.cos(self.theta)) - own) / rank
        factors = []
        for length in self.shape:
            basis = rng.standard_normal((length, rank))
            factor = (np.linalg.qr(basis).Q if length >= rank else basis) @ (
                own * np.eye(rank) + common
            )
            factors.append(factor / np.linalg.norm(factor, axis=0))
        return factors


@dataclass(frozen=True)
class Fluorescence(_Drawn):
    """Mixtures of fluorophores with Gaussian bands, as sample × emission × excitation."""

    shape: tuple[int, int, int] = (12, 60, 30)
    noise: float = option(0.02, NOISE_HELP, 0, 10)

    def wavelengths(self) -> tuple[Array, Array]:
        """Emission and excitation, in nm."""
        return np.linspace(280, 575, self.shape[1]), np.linspace(240, 385, self.shape[2])

    def factors(self) -> list[Array]:
        rng = generator(self.seed, Purpose.DATA, 0)
        place = (np.arange(self.rank) + rng.uniform(0.25, 0.75, self.rank)) / self.rank
        emission, excitation = (
            np.exp(
                -0.5
                * ((nm[:, None] - low - span * place) / (width * rng.uniform(0.8, 1.3, self.rank)))
                ** 2
            )
            for nm, low, span, width in zip(
                self.wavelengths(), (330, 255), (170, 100), (28, 16), strict=True
            )
        )
        return [rng.uniform(0.05, 1, (self.shape[0], self.rank)), emission, excitation]


def paper_tensor(theta: float = PAPER_THETA) -> Array:
    """The paper's test tensor. The smaller θ, the longer ALS stalls.

    >>> round(float((paper_tensor() ** 2).sum()), 9)
    12.0
    """
    return PaperTensor(theta).tensor()


def paper_angle(tensor: Array) -> float | None:
    """θ, if this is the paper's tensor, which has a success threshold of its own."""
    if tensor.shape != (2, 3, 3):
        return None
    theta = math.atan2(tensor[1, 0, 1], tensor[0, 0, 1])
    return theta if np.allclose(tensor, paper_tensor(theta), rtol=0, atol=1e-12) else None

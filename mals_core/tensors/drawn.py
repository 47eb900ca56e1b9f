"""Tensors whose factors are drawn from a seed."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..arrays import Array
from ..limits import MAX_RANK, WAYS, InputError, check_entries
from ..options import option
from ..randomness import Purpose, generator
from ..validation import whole_number
from .recipe import NOISE_HELP, Recipe


@dataclass(frozen=True)
class _Drawn(Recipe):
    ways: ClassVar[range] = WAYS
    shape: tuple[int, ...] = (8, 8, 8)
    rank: int = option(3, "The number of true components.", 1, MAX_RANK)
    noise: float = option(0.0, NOISE_HELP, 0, 10)
    seed: int = option(0, "Another seed gives another tensor.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if np.ndim(self.shape) != 1 or len(self.shape) not in self.ways:
            counts = " to ".join(map(str, sorted({self.ways[0], self.ways[-1]})))
            raise InputError(f"shape must be {counts} lengths, not {self.shape!r}.")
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

    ways = WAYS[:1]
    shape: tuple[int, ...] = (12, 60, 30)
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

"""Tensors with known factors. A recipe is a small value that builds the same one anywhere."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array
from ..model import Model
from ..options import Options
from ..randomness import Purpose, generator
from ..validation import as_real

NOISE_HELP = "The norm of the noise, as a share of the noiseless tensor's."


@dataclass(frozen=True)
class Recipe(Options, ABC):
    if TYPE_CHECKING:

        @property
        def shape(self) -> tuple[int, ...]: ...

    @abstractmethod
    def factors(self) -> list[Array]:
        """The true factors."""

    def tensor(self) -> Array:
        factors = self.factors()
        tensor = Model(np.ones(factors[0].shape[1]), tuple(factors)).to_tensor()
        if noise := getattr(self, "noise", 0):
            errors = self.errors()
            errors *= noise * np.linalg.norm(tensor) / np.linalg.norm(errors)
            tensor += errors
        return tensor

    def margin(self, rank: int) -> float | None:
        """The cost below which a fit succeeds, if the best cost at this rank is known to be 0."""
        return None

    def errors(self) -> Array:
        """The noise, before it is scaled."""
        return generator(getattr(self, "seed", 0), Purpose.DATA, 1).standard_normal(self.shape)

    def truth(self) -> Model:
        return Model.of(self.factors())


@dataclass(frozen=True, eq=False)
class Given:
    """An array in a recipe's place. It is known by its identity, so it is never hashed."""

    values: Array

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", as_real("The tensor", self.values))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def tensor(self) -> Array:
        return self.values

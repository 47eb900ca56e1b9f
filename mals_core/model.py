"""One CP model in a standard form."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from .arrays import Array
from .limits import InputError
from .validation import as_factors


@dataclass(frozen=True, eq=False)
class Model:
    """Σᵣ weights[r] · aᵣ∘bᵣ∘cᵣ∘…. It unpacks as `weights, factors`, as TensorLy's models do."""

    weights: Array
    factors: tuple[Array, ...]

    @staticmethod
    def of(factors: Iterable[Array], constrained: Collection[int] = ()) -> Model:
        """Unit columns, the heaviest first, that lean positive in all free modes but the first."""
        matrices = list(factors)
        norms = [np.linalg.norm(matrix, axis=0) for matrix in matrices]
        weights = np.prod(norms, axis=0)
        units = [
            np.divide(matrix, norm, out=np.full(matrix.shape, len(matrix) ** -0.5), where=norm > 0)
            for matrix, norm in zip(matrices, norms, strict=True)
        ]
        free = [unit for mode, unit in enumerate(units) if mode not in constrained]
        for unit in free[1:]:
            signs = np.where((unit * np.abs(unit)).sum(axis=0) < 0, -1.0, 1.0)
            unit *= signs
            free[0] *= signs
        order = np.argsort(-weights, kind="stable")
        return Model(weights[order], tuple(unit[:, order] for unit in units))

    def __iter__(self) -> Iterator[Any]:
        return iter((self.weights, self.factors))

    def __getitem__(self, index: int) -> Any:
        return tuple(self)[index]

    @property
    def rank(self) -> int:
        return len(self.weights)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.factors))

    def balanced_factors(self) -> list[Array]:
        """Factors that are the whole model, with each weight shared equally."""
        return [factor * self.weights ** (1 / len(self.factors)) for factor in self.factors]

    def slice(self, at: Mapping[int, int]) -> Array:
        """The model's values where some modes have a given index."""
        weights = math.prod((self.factors[m][i] for m, i in at.items()), start=self.weights)
        return Model(
            weights, tuple(f for m, f in enumerate(self.factors) if m not in at)
        ).to_tensor()

    def to_tensor(self) -> Array:
        """As one matrix product, of the two halves of the modes that take the least memory."""
        shape, factors = self.shape, [self.factors[0] * self.weights, *self.factors[1:]]
        cut = min(
            range(len(shape) - 1, 0, -1), key=lambda m: math.prod(shape[:m]) + math.prod(shape[m:])
        )
        left, right = (reduce(_rows_by_rows, half) for half in (factors[:cut], factors[cut:]))
        tensor: Array = (left @ right.T).reshape(shape)
        return tensor


def _rows_by_rows(first: Array, second: Array) -> Array:
    return (first[:, None] * second).reshape(-1, first.shape[1])


def as_model(model: Any, shape: Sequence[int] | None = None) -> Model:
    """In the standard form, from one of ours, TensorLy's or pyttb's, or from bare factors."""
    stacks = as_factors("The model", model, shape)
    if len(stacks[0]) > 1:
        raise InputError(f"One model is needed, not {len(stacks[0])}: take `runs.best`, say.")
    return Model.of(stack[0] for stack in stacks)

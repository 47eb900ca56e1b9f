"""One CP model in a standard form."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import Array


@dataclass(frozen=True, eq=False)
class Model:
    """Σᵣ weights[r] · aᵣ∘bᵣ∘cᵣ. It unpacks as `weights, (A, B, C)`, as TensorLy's models do."""

    weights: Array
    factors: tuple[Array, Array, Array]

    @staticmethod
    def of(factors: Iterable[Array]) -> "Model":
        """Unit columns, the heaviest first; the columns of B and C lean positive."""
        matrices = list(factors)
        norms = [np.linalg.norm(matrix, axis=0) for matrix in matrices]
        weights = norms[0] * norms[1] * norms[2]
        a, b, c = (
            np.divide(matrix, norm, out=np.full(matrix.shape, len(matrix) ** -0.5), where=norm > 0)
            for matrix, norm in zip(matrices, norms, strict=True)
        )
        sign_b, sign_c = (np.where((m * np.abs(m)).sum(axis=0) < 0, -1.0, 1.0) for m in (b, c))
        order = np.argsort(-weights, kind="stable")
        a, b, c = (m[:, order] for m in (a * sign_b * sign_c, b * sign_b, c * sign_c))
        return Model(weights[order], (a, b, c))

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
        return [factor * np.cbrt(self.weights) for factor in self.factors]

    def slice(self, mode: int, index: int) -> Array:
        first, second = (factor for m, factor in enumerate(self.factors) if m != mode)
        matrix: Array = (first * self.weights * self.factors[mode][index]) @ second.T
        return matrix

    def to_tensor(self) -> Array:
        a, b, c = self.factors
        tensor: Array = ((a * self.weights)[:, None] * b) @ c.T
        return tensor

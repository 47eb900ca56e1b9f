"""The way back from a tensor that was scaled and centred to the data's own units."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import mals_core as mc
from mals_core import Array

from .axes import LETTERS


@dataclass(frozen=True, eq=False)
class Units:
    """data = (prepared + all offsets) × all scales. Both go by mode, and broadcast."""

    scales: dict[int, Array] = field(default_factory=dict)
    offsets: dict[int, Array] = field(default_factory=dict)

    def values(self, prepared: Array, at: Mapping[int, int] | None = None) -> Array:
        """Of the whole tensor, or of its slice where some modes have a given index."""

        def cut(array: Array) -> Any:
            fixed = at or {}
            return array[
                tuple(
                    min(fixed[m], n - 1) if m in fixed else slice(None)
                    for m, n in enumerate(array.shape)
                )
            ]

        if not self.scales and not self.offsets:
            return prepared
        return (prepared + sum(map(cut, self.offsets.values()))) * math.prod(
            map(cut, self.scales.values())
        )

    def model(self, prepared: mc.Model) -> mc.Model:
        """The scales go into its factors; its components keep their order. Offsets stay apart."""
        factors = [
            f * np.reshape(self.scales.get(m, 1.0), (-1, 1)) for m, f in enumerate(prepared.factors)
        ]
        norms = [np.linalg.norm(factor, axis=0) for factor in factors]
        units = tuple(factor / norm for factor, norm in zip(factors, norms, strict=True))
        return mc.Model(prepared.weights * np.prod(norms, axis=0), units)

    @property
    def arrays(self) -> dict[str, Array]:
        """By the names that they have in a saved model."""
        both = ("scales", self.scales), ("offsets", self.offsets)
        return {
            f"{kind}_{LETTERS[mode]}": array for kind, own in both for mode, array in own.items()
        }

    @staticmethod
    def of_arrays(arrays: Mapping[str, Any], shape: Sequence[int]) -> Units:
        def by_mode(kind: str, keeps_own: bool) -> dict[int, Array]:
            return {
                mode: np.reshape(
                    np.asarray(arrays[name], float),
                    [n if (m == mode) == keeps_own else 1 for m, n in enumerate(shape)],
                )
                for mode in range(len(shape))
                if (name := f"{kind}_{LETTERS[mode]}") in arrays
            }

        return Units(by_mode("scales", True), by_mode("offsets", False))

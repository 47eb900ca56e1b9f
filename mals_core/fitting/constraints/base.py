"""What the solvers ask of a constraint on one mode's factor."""

import math
from dataclasses import dataclass
from typing import ClassVar

from ...arrays import Array
from ...kernels.solve import Update, least_squares, projected_least_squares


@dataclass(frozen=True)
class Constraint:
    """No constraint, as it stands. A subclass says how to project onto its set.

    The set must hold every positive multiple of a column, and zero.
    """

    label: ClassVar[str] = ""
    help: ClassVar[str] = ""
    is_box: ClassVar[bool] = True  # whether the set is all that lies above `floor`
    passes: ClassVar[int] = 4  # over the components in one solve

    floor: float = -math.inf

    def within(self, earlier: Constraint) -> Constraint:
        """This one together with a box that the mode has already."""
        return type(self)(max(self.floor, earlier.floor))

    def project(self, factor: Array, weights: Array | float = 1.0) -> Array:
        """The nearest allowed columns of a factor (trial, component, row), by weighted squares."""
        return factor

    def admit(self, factor: Array) -> Array:
        """An allowed factor for a start or a probe. One that is allowed already stays as it is."""
        return self.project(abs(factor) if self.floor == 0 else factor)

    def solve(
        self, gram: Array, residual: Array, factor: Array, shift: Array | None, passes: int = 0
    ) -> Update:
        if type(self) is Constraint:
            return least_squares(gram, residual, factor, shift)
        return projected_least_squares(
            gram, residual, factor, shift, self.project, passes or self.passes
        )


FREE = Constraint()

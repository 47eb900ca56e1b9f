"""What the driver asks of a method."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from ..arrays import Array
from ..fitting.batch import Batch
from ..fitting.constraints import ByMode, constrained_modes
from ..fitting.starts import Starts
from ..limits import InputError
from ..options import Options


@dataclass(frozen=True)
class Method(Options, ABC):
    """A method's fields are its options, and the first line of its docstring describes it."""

    name: ClassVar[str]
    label: ClassVar[str]
    honours_constraints: ClassVar[bool] = True
    is_batched: ClassVar[bool] = True  # else it is a user's: slow, and its cost may rise

    def check(self, constraints: ByMode) -> None:
        if not self.honours_constraints and (modes := constrained_modes(constraints)):
            raise InputError(
                f"{self.label} cannot keep factors {constraints[modes[0]].label}; ALS can."
            )

    def choose_start(self, batch: Batch, starts: Starts) -> Iterator[None]:
        """Most methods begin at the trial's own start. A longer choice yields on its way."""
        yield from ()

    @abstractmethod
    def step(self, batch: Batch, number: int) -> Array:
        """Advance by one iteration, counted from 0, without raising any cost.

        Return each trial's gain, by which the driver tells that it is no longer improving.
        A method that is not batched returns NaN for a trial that it could not advance.
        """

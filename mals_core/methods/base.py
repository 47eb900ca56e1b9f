"""What the driver asks of a method."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from ..arrays import Array
from ..fitting.batch import Batch
from ..fitting.starts import Starts
from ..options import Options


@dataclass(frozen=True)
class Method(Options, ABC):
    """A method's fields are its options, and the first line of its docstring describes it."""

    name: ClassVar[str]
    label: ClassVar[str]
    honours_nonnegative: ClassVar[bool] = True

    def choose_start(self, batch: Batch, starts: Starts) -> None:
        """Most methods begin at the trial's own start."""

    @abstractmethod
    def step(self, batch: Batch, number: int) -> Array:
        """Advance by one iteration, counted from 0, without raising any cost.

        Return each trial's gain, by which the driver tells that it is no longer improving.
        """

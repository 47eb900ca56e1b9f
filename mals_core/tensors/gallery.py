"""The problems that methods are tried on."""

import math
from dataclasses import dataclass

from ..arrays import Array
from ..fitting.constraints import Constraints
from ..limits import InputError
from .drawn import RandomTensor
from .hard import (
    Collinear,
    Degenerate,
    FourWay,
    GappedSpectra,
    MatrixProduct,
    Overcomplete,
    WeakComponent,
)
from .paper import PaperTensor
from .recipe import Given, Recipe


@dataclass(frozen=True)
class Challenge(Constraints):
    """A tensor with the rank to fit. It also takes `nonnegative` and `unimodal`, as `fit` does."""

    title: str
    data: Recipe | Given
    rank: int
    why: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.data, Recipe | Given):
            raise InputError("data must be a recipe, such as PaperTensor(), or Given(your_array).")

    def tensor(self) -> Array:
        return self.data.tensor()

    @property
    def margin(self) -> float | None:
        """A fit succeeds below this cost. None where that is judged by the best cost found."""
        return self.data.margin(self.rank) if isinstance(self.data, Recipe) else None


GALLERY = {
    "paper": Challenge(
        "Paper",
        PaperTensor(math.radians(3)),
        3,
        "Two of its three components are nearly parallel in two modes. Most trials fit the pair "
        "as one, and then barely move.",
    ),
    "easy": Challenge(
        "Random",
        RandomTensor(),
        3,
        "Three components lie well apart in every mode. It is not hard, and shows what a method "
        "costs when nothing is in its way.",
    ),
    "bottleneck": Challenge(
        "Bottleneck",
        Collinear(1),
        3,
        "The components are nearly parallel in one mode. Only that mode's small differences fix "
        "how the other two are turned, so the last digits come slowly.",
    ),
    "double bottleneck": Challenge(
        "Double bottleneck",
        Collinear(2),
        3,
        "The components are nearly parallel in two modes. They can trade content at almost no "
        "cost, but only if several factors move together.",
    ),
    "swamp": Challenge(
        "Swamp",
        Collinear(3),
        3,
        "The components are nearly parallel in all three modes. One component explains nearly "
        "everything, and the cost is almost flat around it.",
    ),
    "weak": Challenge(
        "Weak component",
        WeakComponent(),
        4,
        "One component is a hundredth as strong as the other three. A trial can spend its fourth "
        "on splitting a strong one, and miss it.",
    ),
    "degenerate": Challenge(
        "Degenerate",
        Degenerate(),
        2,
        "Models of rank 2 come as close as you like, but none is the best. The cost falls only "
        "while two components grow and cancel each other.",
    ),
    "strassen": Challenge(
        "Strassen",
        MatrixProduct(),
        7,
        "An exact model of rank 7 multiplies 2×2 matrices with seven products, as Strassen did. "
        "Many trials stop near a cost of 1, with one of the eight usual products missing.",
    ),
    "overcomplete": Challenge(
        "Rank above every size",
        Overcomplete(),
        7,
        "There are seven components in a 5×5×5 tensor. No factor can have independent columns, "
        "and there are local minima.",
    ),
    "gaps": Challenge(
        "Spectra with gaps",
        GappedSpectra(),
        4,
        "Four fluorophores overlap, and 40% of the entries are missing. Each row is solved from "
        "different data, and in the arena no loading may be negative.",
        nonnegative=True,
    ),
    "four-way": Challenge(
        "Four-way",
        FourWay(),
        3,
        "Three components are close in each of four modes. A sweep holds three factors still "
        "while it moves one.",
    ),
}

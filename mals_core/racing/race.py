"""Two methods on one tensor from the same starts, described as a value."""

from dataclasses import dataclass
from typing import Any

from .. import methods
from ..driver import Fit, result_bytes
from ..fitting.problem import Problem
from ..fitting.settings import Settings
from ..limits import InputError
from ..methods.als import ALS
from ..methods.base import Method
from ..methods.search import Search
from ..tensors.paper import PaperTensor
from ..tensors.recipe import Given, Recipe


@dataclass(frozen=True)
class Contender:
    method: Method = ALS()
    search: Search | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.method, Method):
            raise InputError(f"A contender takes a method such as LM(), not {self.method!r}.")

    @property
    def label(self) -> str:
        return methods.label(self.method, self.search)


@dataclass(frozen=True)
class Race(Settings):
    """The settings of a comparison. Those that `fit` has too mean the same."""

    data: Recipe | Given = PaperTensor()
    rank: int = 3
    baseline: Contender = Contender()
    challenger: Contender = Contender(search=Search())
    trials: int = 1000

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.data, Recipe | Given):
            raise InputError("data must be a recipe, such as PaperTensor(), or Given(your_array).")

    @property
    def contenders(self) -> tuple[Contender, Contender]:
        return self.baseline, self.challenger

    @property
    def searcher(self) -> Contender | None:
        """The contender whose search is shown: the challenger, if both have one."""
        return next((each for each in self.contenders[::-1] if each.search), None)

    @property
    def run_bytes(self) -> int:
        """The memory of one contender's result."""
        return result_bytes(self.data.shape, self.rank, self.trials, self.max_iter)

    def problem(self) -> Problem:
        return Problem(self.data.tensor())

    def keywords(self, contender: Contender) -> dict[str, Any]:
        """For `fit` and `replay`, beside the tensor, the rank and the trials."""
        return {"method": contender.method, "search": contender.search, **self.settings}

    def fit(self, problem: Problem, contender: Contender) -> Fit:
        return Fit(problem, self.rank, trials=self.trials, **self.keywords(contender))

"""Two methods on one tensor from the same starts, described as a value."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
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
from .wording import options_text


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

    @property
    def options(self) -> dict[str, Any]:
        """By their names in a study, such as "search.radius"."""
        owners = {"search": self.search, self.method.name: self.method}
        return {
            f"{name}.{entry.name}": getattr(owner, entry.name)
            for name, owner in owners.items()
            for entry in (fields(owner) if owner else ())
        }

    def with_options(self, options: Mapping[str, Any]) -> Contender:
        """Options that it does not have are passed over."""

        def of(owner: str) -> dict[str, Any]:
            parts = ((*name.rpartition("."), value) for name, value in options.items())
            return {name: value for whose, _, name, value in parts if whose == owner}

        search = self.search and replace(self.search, **of("search"))
        return Contender(replace(self.method, **of(self.method.name)), search)

    @property
    def full_label(self) -> str:
        """With the options that are not at their defaults."""
        usual = Contender(type(self.method)(), self.search and Search())
        changed = options_text({k: v for k, v in self.options.items() if v != usual.options[k]})
        return f"{usual.label} ({changed})" if changed else usual.label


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

"""Two methods on one tensor from the same starts: described as a value, and run side by side."""

import math
import time
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import methods
from .arrays import Array
from .comparison import Comparison, compare, paper_threshold
from .decomposition import decompose_steps
from .driver import Fit, result_bytes
from .limits import InputError
from .methods import ALS, Method
from .problem import Problem
from .runs import Runs
from .search import Search
from .steps import Steps
from .tensors import PaperTensor, Recipe, paper_angle

REFERENCE_STARTS = 5


@dataclass(frozen=True, eq=False)
class Given:
    """An array in a recipe's place. It is known by its identity, so it is never hashed."""

    values: Array

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def tensor(self) -> Array:
        return self.values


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
class Race:
    """The settings of a comparison. Those that `fit` has too mean the same."""

    data: Recipe | Given = PaperTensor()
    rank: int = 3
    baseline: Contender = Contender()
    challenger: Contender = Contender(search=Search())
    trials: int = 1000
    seed: int = 0
    max_iter: int = 500
    tol: float = 1e-10
    start: str = "normal"
    nonnegative: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.data, Recipe | Given):
            raise InputError("data must be a recipe, such as PaperTensor(), or Given(your_array).")

    @property
    def contenders(self) -> tuple[Contender, Contender]:
        return self.baseline, self.challenger

    @property
    def run_bytes(self) -> int:
        """The memory of one contender's result."""
        return result_bytes(self.data.shape, self.rank, self.trials, self.max_iter)

    def problem(self) -> Problem:
        return Problem(self.data.tensor(), self.nonnegative)

    def keywords(self, contender: Contender) -> dict[str, Any]:
        """For `fit` and `replay`, beside the tensor, the rank and the trials."""
        shared = ("seed", "max_iter", "tol", "start", "nonnegative")
        own = {"method": contender.method, "search": contender.search}
        return own | {name: getattr(self, name) for name in shared}

    def fit(self, problem: Problem, contender: Contender) -> Fit:
        return Fit(problem, self.rank, trials=self.trials, **self.keywords(contender))


def reference_steps(problem: Problem, rank: int) -> Steps[float]:
    """A best cost found independently, so that two poor runs cannot set their own standard."""
    if paper_threshold(paper_angle(problem.tensor), rank):
        return math.inf
    return (yield from decompose_steps(problem, rank, REFERENCE_STARTS, seed=0)).cost


class Standing(NamedTuple):
    """A race as far as it has got."""

    runs: tuple[Runs, Runs]
    reference: float

    def compare(self, threshold: float | None = None) -> Comparison:
        return compare(*self.runs, threshold, reference=self.reference)


class RaceRun:
    """Advances whichever contender is behind, so that their curves grow together."""

    def __init__(self, race: Race) -> None:
        self.problem = race.problem()
        self.fits = [race.fit(self.problem, contender) for contender in race.contenders]
        self._rank, self._reference = race.rank, math.inf

    @property
    def progress(self) -> float:
        return sum(fit.progress for fit in self.fits) / 2

    def standing(self) -> Standing | None:
        """None until both contenders have a cost for every trial."""
        first, second = self.fits
        if min(first.reached, second.reached) < 0:
            return None
        return Standing((first.runs(), second.runs()), self._reference)

    def steps(self) -> Steps[Standing]:
        going = {fit: fit.steps() for fit in self.fits}
        reference: Steps[None] | None = self._find_reference()
        lead = 0.0  # the contenders' seconds, less twice the reference's
        while going or reference:
            began = time.perf_counter()
            if reference and (lead > 0.1 or not going):
                reference = reference if _advance(reference) else None
                lead -= 2 * (time.perf_counter() - began)
            else:
                behind = min(going, key=lambda fit: fit.reached)
                if not _advance(going[behind]):
                    del going[behind]
                lead += time.perf_counter() - began
            yield
        return Standing((self.fits[0].runs(), self.fits[1].runs()), self._reference)

    def _find_reference(self) -> Steps[None]:
        self._reference = yield from reference_steps(self.problem, self._rank)


def _advance(steps: Steps[Any]) -> bool:
    """Go on for a few milliseconds, since each switch empties the processor's cache."""
    until = time.perf_counter() + 0.004
    return any(time.perf_counter() > until for _ in steps)

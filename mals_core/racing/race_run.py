"""A race under way: both contenders and the search for a reference share the time."""

import time
from typing import Any, NamedTuple

from ..computation import Computation
from ..fitting.problem import Problem
from ..modelling.decomposition import decomposing
from ..runs import Runs
from ..tensors.paper import is_noiseless_paper
from ..tensors.recipe import Recipe
from .comparison import Comparison, compare
from .race import Race
from .success import Reference

REFERENCE_STARTS = 5


def finding_reference(problem: Problem, race: Race) -> Computation[Reference]:
    """A best cost found independently, so that two poor runs cannot set their own standard."""
    if is_noiseless_paper(problem.tiny_tensor) and race.rank >= 3:
        return Reference()
    if isinstance(race.data, Recipe) and (own := race.data.margin(race.rank)):
        return Reference(0, 0, own)
    best = yield from decomposing(problem, race.rank, REFERENCE_STARTS, 0, race)
    return Reference.of(best.cost, best)


class Standing(NamedTuple):
    """A race as far as it has got."""

    runs: tuple[Runs, Runs]
    reference: Reference

    def compare(self, threshold: float | None = None) -> Comparison:
        return compare(*self.runs, threshold, reference=self.reference)


class RaceRun:
    """Advances whichever contender is behind, so that their curves grow together."""

    def __init__(self, race: Race) -> None:
        self.problem = race.problem()
        self.fits = [race.fit(self.problem, contender) for contender in race.contenders]
        self._race, self._reference = race, Reference()

    @property
    def progress(self) -> float:
        return sum(fit.progress for fit in self.fits) / 2

    def standing(self) -> Standing | None:
        """None until both contenders have a cost for every trial."""
        first, second = self.fits
        if min(first.reached, second.reached) < 0:
            return None
        return Standing((first.runs(), second.runs()), self._reference)

    def steps(self) -> Computation[Standing]:
        going = {fit: fit.steps() for fit in self.fits}
        reference: Computation[None] | None = self._find_reference()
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

    def _find_reference(self) -> Computation[None]:
        self._reference = yield from finding_reference(self.problem, self._race)


def _advance(steps: Computation[Any]) -> bool:
    """Go on for a few milliseconds, since each switch empties the processor's cache."""
    until = time.perf_counter() + 0.004
    return any(time.perf_counter() > until for _ in steps)

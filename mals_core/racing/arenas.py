"""Many methods on many problems, from the same starts, here or on any executor."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .. import methods as known
from ..arrays import Array
from ..computation import drain
from ..limits import InputError, check_memory
from ..methods.base import Method
from ..runs import Runs
from ..tensors.gallery import GALLERY, Challenge
from ..validation import choice
from .race import Contender, Race
from .score import Score
from .statistics import SIGNIFICANCE, Estimate, Split, holm
from .summaries import Curves
from .tasks import Results, Task
from .wording import listed

EVERY_METHOD = ("als", "mals", *(name for name in known.METHODS if name != "als"))


@dataclass(frozen=True, eq=False)
class Heat:
    """The methods on one problem, by label: those that are done."""

    race: Race  # the problem and the settings
    threshold: float
    runs: dict[str, Runs]
    is_complete: bool

    @cached_property
    def scores(self) -> dict[str, Score]:
        budget = self.race.max_iter
        return {label: Score.of(runs, self.threshold, budget) for label, runs in self.runs.items()}

    @cached_property
    def curves(self) -> dict[str, Curves]:
        budget = self.race.max_iter
        return {k: Curves.of(runs, self.threshold, budget, budget) for k, runs in self.runs.items()}

    def split(self, label: str, other: str) -> Split:
        """The trials that only the first solved, and those that only the other did."""
        return Split.of(~self.scores[label].successes, ~self.scores[other].successes)

    @cached_property
    def leaders(self) -> list[str]:
        """The method with the most successes, and those that cannot be told from it.

        The test is McNemar's, with Holm's correction. None leads if the best cannot be told from
        one that never succeeded.
        """
        counts = {label: int(score.successes.sum()) for label, score in self.scores.items()}
        if not self.is_complete or not any(counts.values()):
            return []
        best, *others = sorted(counts, key=lambda label: -counts[label])
        p_values = holm([self.split(best, other).p_value for other in others]) if others else []
        level = [other for other, p in zip(others, p_values, strict=True) if p >= SIGNIFICANCE]
        return [best, *level] if all(counts[other] for other in level) else []


@dataclass(frozen=True, eq=False)
class Arena:
    problems: dict[str, Challenge]
    entrants: dict[str, Contender]  # by label
    heats: dict[str, Heat]  # of the problems that have a result
    not_applicable: frozenset[tuple[str, str]]  # the method cannot keep the problem's constraint

    @property
    def rates(self) -> dict[str, dict[str, Estimate | None]]:
        """By problem and label. None where the method is not applicable."""
        return {
            name: {label: None for where, label in self.not_applicable if where == name}
            | {
                k: s.rate
                for k, s in (self.heats[name].scores if name in self.heats else {}).items()
            }
            for name in self.problems
        }

    @property
    def progress(self) -> float:
        done = sum(len(heat.runs) for heat in self.heats.values()) + len(self.not_applicable)
        return done / (len(self.problems) * len(self.entrants))

    @property
    def shared_problems(self) -> list[str]:
        """Those that every entrant has run."""
        return [name for name, heat in self.heats.items() if len(heat.runs) == len(self.entrants)]

    def profile(self, label: str, effort: str) -> tuple[Array, Array]:
        """Efforts, in "iterations" or "seconds", and the share of all trials solved by each.

        It is over `shared_problems`, of which there must be one.
        """
        choice("effort", effort, ("iterations", "seconds"))
        scores = [self.heats[name].scores[label] for name in self.shared_problems]
        spent = np.sort(
            np.concatenate([getattr(s, f"{effort}_spent")[s.successes] for s in scores])
        )
        return spent, np.arange(1, len(spent) + 1) / sum(len(score.costs) for score in scores)

    @property
    def advice(self) -> str:
        """One sentence, from the problems that are done."""
        heats = {self.problems[k].title: heat for k, heat in self.heats.items() if heat.is_complete}
        leads = Counter(label for heat in heats.values() for label in heat.leaders)
        if not leads:
            return "Too few trials have succeeded for any method to be advised."
        most = max(leads.values())
        best = [label for label in self.entrants if leads[label] == most]
        where = f"{most} of {len(heats)} problem{'s' * (len(heats) > 1)}"
        if len(self.entrants) == 1:
            return f"{best[0]} succeeds at least once on {where}."
        if len(best) == len(self.entrants):
            return f"No method leads: each is among the best on {where}{_of_mals(heats)}."
        verb = "is" if len(best) == 1 else "are each"
        return f"{listed(best)} {verb} among the best on {where}{_of_mals(heats)}."


def _of_mals(heats: dict[str, Heat]) -> str:
    splits = {k: h.split("MALS", "ALS") for k, h in heats.items() if {"ALS", "MALS"} <= {*h.runs}}
    clear = {title: split for title, split in splits.items() if split.p_value < SIGNIFICANCE}
    if not clear:
        return "; at this trial count MALS cannot be told from ALS on any" * bool(splits)
    gains = [title for title, split in clear.items() if split.wins > split.losses]
    losses = [title for title in clear if title not in gains]
    parts = [f"beats ALS on {listed(gains)}"] if gains else []
    parts += [f"loses to ALS on {listed(losses)}"] if losses else []
    parts += ["cannot be told from it elsewhere"] * (len(clear) < len(splits))
    return f"; MALS {', and '.join(parts)}"


def _named(problems: Iterable[str | Challenge]) -> dict[str, Challenge]:
    named: dict[str, Challenge] = {}
    for problem in [problems] if isinstance(problems, str) else problems:
        if isinstance(problem, Challenge):
            name = problem.title
        else:
            choice("A problem", problem, tuple(GALLERY))
            name, problem = problem, GALLERY[problem]
        if named.setdefault(name, problem) != problem:
            raise InputError(f"Two problems are called {name!r}.")
    return named


def _labelled(methods: Iterable[str | Method | Contender]) -> dict[str, Contender]:
    labelled: dict[str, Contender] = {}
    for method in [methods] if isinstance(methods, str) else methods:
        entrant = (
            method if isinstance(method, Contender) else Contender(*known.resolve(method, None))
        )
        if labelled.setdefault(entrant.full_label, entrant) != entrant:
            raise InputError(f"Two methods are called {entrant.full_label!r}.")
    return labelled


def contesting(
    problems: Iterable[str | Challenge],
    methods: Iterable[str | Method | Contender],
    executor: Executor | None = None,
    **settings: Any,
) -> Generator[Callable[[], Arena] | None, None, Arena]:
    """Yields, whenever a run ends, a function that gives the arena so far."""
    named, entrants = _named(problems), _labelled(methods)
    if not named or not entrants:
        raise InputError("An arena needs at least one problem and one method.")
    if settings.get("start") == "svd":
        raise InputError("The arena compares rates, so it needs random starts, not the SVD's.")
    races = {k: Race(p.data, p.rank, **p.constraints | settings) for k, p in named.items()}
    plan = {
        name: {
            label: Task.entering(race, entrant)
            for label, entrant in entrants.items()
            if entrant.method.honours_constraints or not any(map(np.any, race.constraints.values()))
        }
        for name, race in races.items()
    }
    unfit = frozenset((name, k) for name in named for k in entrants if k not in plan[name])
    check_memory(sum(races[name].run_bytes * len(plan[name]) for name in named))
    results, heats = Results(executor), dict[str, Heat]()

    def so_far() -> Arena:
        for name, tasks in plan.items():
            runs = {k: results.done[task] for k, task in tasks.items() if task in results.done}
            is_new = name not in heats or len(heats[name].runs) < len(runs)
            if runs and is_new and Task.of(races[name])[0] in results.done:
                threshold = results.threshold(tasks[next(iter(runs))])
                heats[name] = Heat(races[name], threshold, runs, len(runs) == len(tasks))
        return Arena(named, entrants, {k: heats[k] for k in named if k in heats}, unfit)

    tasks = (task for name in named for task in (Task.of(races[name])[0], *plan[name].values()))
    yield from results.work(tasks, so_far)
    return so_far()


def arena(
    problems: Iterable[str | Challenge] = tuple(GALLERY),
    methods: Iterable[str | Method | Contender] = EVERY_METHOD,
    *,
    trials: int = 50,
    max_iter: int = 300,
    executor: Executor | None = None,
    **settings: Any,
) -> Arena:
    """Run every method on every problem. `settings` are those of `fit`, such as the seed.

    >>> found = arena(["paper"], ["als", "lm"])
    >>> found.heats["paper"].leaders
    ['LM']
    """
    return drain(
        contesting(problems, methods, executor, trials=trials, max_iter=max_iter, **settings)
    )

"""The challenger's best options, by successive halving.

Many settings get a few trials each, the best third gets more, and so on. The best
of many is partly luck, so the winner then meets the untuned challenger on a fresh seed.
"""

import math
from collections.abc import Callable, Generator
from concurrent.futures import Executor
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..computation import drain
from ..limits import InputError, check_memory
from ..randomness import Purpose, generator
from ..validation import choice
from .comparison import Comparison, compare
from .metrics import METRICS, TIMING_NOISE
from .race import Contender, Race
from .score import Score
from .statistics import SIGNIFICANCE, holm, variance_explained
from .tasks import Results, Task
from .variation import option_owners
from .wording import listed, option_text, options_text, p_text, share_text

GOALS = {"success": "success within the budget", "seconds": "seconds per success"}
RUNGS = ((18, 0.1), (6, 0.3), (2, 0.6))  # how many settings, and their share of the trials
FEWEST_TRIALS = 10
REACH = 30  # a number is tried from this many times below its default to as many above


class Attempt(NamedTuple):
    contender: Contender
    rung: int
    score: Score


@dataclass(frozen=True, eq=False)
class Tuned:
    goal: str
    untuned: Contender
    attempts: list[Attempt]  # those that are done, rung by rung
    best: Contender  # so far
    confirmed: Comparison | None  # the untuned one against the best, once that has run
    confirming_seed: int

    @property
    def progress(self) -> float:
        total = sum(count * math.sqrt(share) for count, share in RUNGS) + 2
        return sum(math.sqrt(RUNGS[attempt.rung][1]) for attempt in self.attempts) / total

    @cached_property
    def importance(self) -> dict[str, tuple[float, float]]:
        """For each option, the share of the first rung's ranking that it explains, and a p."""
        first = [attempt for attempt in self.attempts if attempt.rung == 0]
        if len(first) < 9:
            return {}
        losses = np.array([_loss(attempt.score, self.goal)[0] for attempt in first])
        rng = generator(0, Purpose.TUNING, 1)
        found = {
            name: variance_explained([a.contender.options[name] for a in first], losses, rng)
            for name in self.untuned.options
            if name != "search.free"
        }
        adjusted = zip(found.items(), holm([p for _, p in found.values()]), strict=True)
        return {name: (share, p) for (name, (share, _)), p in adjusted}

    @property
    def is_better(self) -> bool:
        if self.confirmed is None or self.best == self.untuned:
            return False
        metric = METRICS["difference" if self.goal == "success" else "seconds"]
        return metric.judge(self.confirmed).winner == self.confirmed.challenger.label

    @property
    def verdict(self) -> str:
        if (result := self.confirmed) is None:
            return "The search has not ended, so nothing is confirmed."
        if self.best == self.untuned:
            return f"No setting that was tried beat the present options in {GOALS[self.goal]}."
        before, after = (share_text(float(score.successes.mean())) for score in result.scores)
        changed = {k: v for k, v in self.best.options.items() if v != self.untuned.options[k]}
        ratio = METRICS["seconds"].judge(result).estimate
        ending = "is better" if self.is_better else "is not shown to be better"
        seconds = f"It takes {ratio.value:.2f} times the seconds per success"
        if math.isnan(ratio.value):
            seconds = "Too few trials succeeded to compare the seconds per success"
        elif ratio.low > TIMING_NOISE:
            seconds += ", so it costs more time"
        return (
            f"With {options_text(changed)}, {self.untuned.label} {ending} in {GOALS[self.goal]}. "
            f"On the fresh seed {self.confirming_seed} it succeeds in {after} of "
            f"{len(result.baseline.costs):,} trials, against {before} untuned "
            f"(McNemar's exact test, {p_text(result.splits['success'].p_value)}). {seconds}."
        )

    @property
    def what_mattered(self) -> str:
        clear = [name for name, (_, p) in self.importance.items() if p < SIGNIFICANCE]
        found = listed(list(map(option_text, clear))) if clear else "no option by itself"
        best = options_text({name: self.best.options[name] for name in clear})
        ending = f"; the best has {best}." if clear else "."
        return f"Among the first settings tried, {found} made a clear difference{ending}"


def _loss(score: Score, goal: str) -> tuple[float, ...]:
    """Ties go to the fewer iterations or, where nothing succeeded, to the lower costs."""
    first = score.seconds_per_success.value if goal == "seconds" else -score.successes.mean()
    return float(first), score.iterations_per_success.value, float(np.median(score.costs))


def _candidates(race: Race, count: int) -> list[Contender]:
    """The untuned challenger, and a Latin hypercube around the defaults. No round is free."""
    rng, columns = generator(race.seed, Purpose.TUNING, 0), {}
    for owner, options in option_owners(replace(race, baseline=race.challenger)).items():
        for entry in fields(options):
            places = (rng.permutation(count) + rng.random(count)) / count
            columns[f"{owner}.{entry.name}"] = _spread(entry.default, entry.metadata, places)
    columns.pop("search.free", None)
    if not columns:
        raise InputError(f"{race.challenger.label} has no options to tune.")
    drawn = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return list(dict.fromkeys([race.challenger, *map(race.challenger.with_options, drawn)]))


def _spread(default: Any, about: Any, places: Array) -> list[Any]:
    if isinstance(default, bool | str):
        choices = about["choices"] or (False, True)
        return [choices[int(place * len(choices))] for place in places]
    ends = np.clip(
        [(default or 0.1) / REACH, (default or 0.1) * REACH], about["low"], about["high"]
    )
    values = (float(f"{value:.2g}") for value in ends[0] * (ends[1] / ends[0]) ** places)
    return [
        max(1, round(abs(v))) * int(np.sign(v)) if isinstance(default, int) else v for v in values
    ]


def tuning(
    race: Race,
    goal: str = "success",
    executor: Executor | None = None,
    threshold: float | None = None,
) -> Generator[Callable[[], Tuned] | None, None, Tuned]:
    """Yields, whenever a run ends, a function that gives the search so far."""
    choice("goal", goal, tuple(GOALS))
    if race.start == "svd":
        raise InputError("The tuner compares rates, so it needs random starts, not the SVD's.")
    race.challenger.method.check(race.by_mode(len(race.data.shape)))
    untuned = race.challenger.with_options({"search.free": False})
    race = replace(race, challenger=untuned)
    check_memory(tuning_bytes(race))
    results, plan = Results(executor, threshold), list[tuple[int, Task]]()

    def so_far() -> Tuned:
        attempts = [
            Attempt(task.contender, rung, results.score(task))
            for rung, task in plan
            if task.contender and task in results.done
        ]
        attempts.sort(key=lambda attempt: (attempt.rung, _loss(attempt.score, goal)))
        best = max(attempts, key=lambda attempt: attempt.rung, default=None)
        return Tuned(
            goal, untuned, attempts, best.contender if best else untuned, None, race.seed + 1
        )

    yield from results.work(Task.of(race)[:1], None)
    alive = _candidates(race, RUNGS[0][0] - 1)
    for rung, (count, share) in enumerate(RUNGS):
        smaller = replace(race, trials=_trials(race, share))
        plan += [(rung, Task.entering(smaller, contender)) for contender in alive[:count]]
        yield from results.work((task for _, task in plan), so_far)
        alive = [attempt.contender for attempt in so_far().attempts if attempt.rung == rung]
    found = so_far()
    _, *pair = Task.of(replace(race, baseline=untuned, challenger=found.best, seed=race.seed + 1))
    yield from results.work(pair, so_far)
    before, after = (
        replace(results.done[task], label=f"{kind} {untuned.label}")
        for task, kind in zip(pair, ("Untuned", "Tuned"), strict=True)
    )
    return replace(found, confirmed=compare(before, after, results.threshold(pair[0])))


def _trials(race: Race, share: float) -> int:
    return min(race.trials, max(FEWEST_TRIALS, round(share * race.trials)))


def tuning_bytes(race: Race) -> int:
    trials = sum(count * _trials(race, share) for count, share in RUNGS) + 2 * race.trials
    return replace(race, trials=trials).run_bytes


def autotune(
    race: Race,
    goal: str = "success",
    executor: Executor | None = None,
    threshold: float | None = None,
) -> Tuned:
    """Search all of the challenger's options at once, for "success" or for "seconds".

    Rounds of search always count against the budget, also if the challenger's are free.
    """
    return drain(tuning(race, goal, executor, threshold))

"""What the pages ask the pool to compute."""

import math
from collections.abc import Callable, Generator, Hashable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import mals_core as mc
from mals_core import Array, Computation
from mals_core.fitting import Constraints, Problem
from mals_core.limits import MAX_VISITOR_BYTES, check_memory
from mals_core.modelling import (
    HeldOut,
    SliceInfluence,
    decomposing,
    in_own_gaps,
    scanning,
    splitting,
)
from mals_core.racing import (
    Curves,
    RaceRun,
    Standing,
)
from mals_core.replaying import Trajectory, following, replaying_rounds

from ..datasets import Dataset
from .memory import MB, fitting_bytes, point_bytes, trial_bytes
from .pool import Order, Partial, Work

HARDLY_SEEN = 0.3
HEAVY_WORK = 10**6  # entries times rank: from here on, one step can outlast a turn


def order_of[T](
    dataset: Dataset, rank: int, start: partial[Work[T]], kept: int, trials: int, fits: int = 1
) -> Order[T]:
    """For a job that keeps some bytes, and has a number of `fits` under way at once."""
    about = dataset.shape, rank, dataset.has_missing
    check_memory(kept + trial_bytes(*about), MAX_VISITOR_BYTES)
    peak = 3 * kept // 2 + fits * fitting_bytes(*about, trials)
    heavy = math.prod(dataset.shape) * rank > HEAVY_WORK or rank > 20
    return Order((start.func, start.args), start, peak, heavy, dataset.public, kept + 2**16)


def looked_at[T](
    steps: Generator[Any, None, T], partial_of: Callable[[Any], Partial[T]]
) -> Work[T]:
    try:
        while True:
            news = next(steps)
            yield None if news is None else partial(partial_of, news)
    except StopIteration as end:
        result: T = end.value
        return result
    finally:
        steps.close()


class RaceView:
    """A race so far, with its summaries for the thresholds that were last asked about."""

    def __init__(self, standing: Standing, budget: int) -> None:
        self.runs = standing.runs
        self.summary = lru_cache(2)(partial(_summary, standing, budget))


def _summary(
    standing: Standing, budget: int, threshold: float | None
) -> tuple[mc.Comparison, list[Curves]]:
    found = standing.compare(threshold)
    span = found.iteration if found.finished else budget
    return found, [
        Curves.of(runs, found.threshold, found.iteration, span) for runs in standing.runs
    ]


def race(dataset: Dataset, settings: mc.Race) -> Order[RaceView]:
    work, kept = partial(_race, settings), 2 * settings.run_bytes
    return order_of(dataset, settings.rank, work, kept, settings.trials, 2)


def _race(settings: mc.Race) -> Work[RaceView]:
    run = RaceRun(settings)

    def look() -> Partial[RaceView]:
        standing = run.standing()
        return Partial(standing and RaceView(standing, settings.max_iter), run.progress)

    for _ in run.steps():
        yield look
    view = look().value
    assert view
    return view


class Close(NamedTuple):
    """One trial, looked at closely."""

    rounds: list[mc.ReplayedRound]
    trajectories: list[Trajectory]


def close_up(dataset: Dataset, settings: mc.Race, trial: int, follow: bool) -> Order[Close]:
    """The search of whichever contender has one and, to `follow`, both contenders' factors."""
    assert settings.searcher
    assert settings.searcher.search
    point = point_bytes(dataset.shape, settings.rank)
    a_round, followed = 14 * point + 2**14, 120 * point * follow
    spare = (
        MAX_VISITOR_BYTES
        - followed
        - trial_bytes(dataset.shape, settings.rank, dataset.has_missing)
    )
    rounds = min(settings.searcher.search.round_limit(settings.max_iter), max(1, spare // a_round))
    work = partial(_close_up, replace(settings, trials=1), trial, follow, rounds)
    order = order_of(dataset, settings.rank, work, rounds * a_round + followed, 1)
    return order if follow else replace(order, head_start=0)  # alone, it is at the foot of a page


def _close_up(settings: mc.Race, trial: int, follow: bool, most_rounds: int) -> Work[Close]:
    problem, searcher = settings.problem(), settings.searcher
    assert searcher
    assert searcher.search
    keywords = settings.keywords(searcher.with_options({"search.max_rounds": most_rounds}))
    rounds = yield from replaying_rounds(problem, settings.rank, trial=trial, **keywords)
    if len(rounds) == most_rounds < searcher.search.round_limit(settings.max_iter):
        raise mc.InputError("This search has too many rounds to keep in 1 GB. Lower the rank.")
    yield lambda: Partial(Close(rounds, []), None)
    trajectories = []
    for contender in settings.contenders if follow else ():
        run = mc.Fit(problem, settings.rank, trials=[trial], **settings.keywords(contender))
        trajectories.append((yield from following(run)))
    return Close(rounds, trajectories)


class Fitted(NamedTuple):
    model: mc.Decomposition
    core_consistency: float
    influence: list[SliceInfluence]
    negative_share: float  # of the data's sum of squares
    unseen_by_sample: Array | None  # of a component that is hardly seen, in each one's own gaps
    held_out_error: float | None = None  # NaN if there are too few entries; None until it is known
    halves: mc.SplitHalf | None = None


def best_model(dataset: Dataset, settings: mc.Race, starts: int, samples: int = 0) -> Order[Fitted]:
    arguments = settings.rank, starts, samples, settings.seed, Constraints(**settings.constraints)
    work, kept = partial(_best_model, settings.data, *arguments), replace(settings, trials=starts)
    return order_of(dataset, settings.rank, work, kept.run_bytes, starts, 3)


def _best_model(
    data: Any, rank: int, starts: int, samples: int, seed: int, rules: Constraints
) -> Work[Fitted]:
    tensor = data.tensor()
    problem = Problem(tensor)
    model = yield from decomposing(problem, rank, starts, seed, rules)
    diagnostics = mc.core_consistency(tensor, model), mc.slice_influence(tensor, model)
    faintest = int(model.seen.argmin())
    unseen = (
        in_own_gaps(tensor, model, faintest, samples)
        if model.seen[faintest] < HARDLY_SEEN
        else None
    )
    fitted = Fitted(model, *diagnostics, problem.negative_share, unseen)
    yield lambda: Partial(fitted, 0.5)
    error = math.nan
    if held_out := HeldOut.of(tensor, problem, seed):
        error = held_out.relative((yield from held_out.squared_errors(model, rules)))
    del problem, held_out
    halves = yield from splitting(tensor, model, samples, seed, rules)
    return fitted._replace(held_out_error=error, halves=halves)


def rank_scan(
    dataset: Dataset, settings: mc.Race, highest: int, starts: int, samples: int = 0
) -> Order[mc.RankScan]:
    arguments = highest, starts, samples, settings.seed, Constraints(**settings.constraints)
    work, kept = (
        partial(_rank_scan, settings.data, *arguments),
        mc.Race(settings.data, highest, trials=starts + highest),
    )
    order = order_of(dataset, highest, work, kept.run_bytes, starts, 3)
    return replace(order, view=lambda race: (race.data, race.seed, *race.constraints.values()))


def _rank_scan(
    data: Any, highest: int, starts: int, samples: int, seed: int, rules: Constraints
) -> Work[mc.RankScan]:
    steps = scanning(data.tensor(), range(1, highest + 1), starts, seed, rules, samples)
    return looked_at(steps, lambda scan: Partial(scan, (len(scan.fits) / highest) ** 2))


def experiment[T](function: Callable[..., Computation[T]], *arguments: Hashable) -> Order[T]:
    """One of the lesson's experiments, which are the same for everyone, and far down its page."""
    work = partial(function, *arguments)
    return Order((function, arguments), work, 64 * MB, public=True, head_start=0.05)

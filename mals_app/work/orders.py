"""What the pages ask the pool to compute."""

import math
import os
from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple, TypeVar

import mals_core as mc
from mals_core import Computation
from mals_core.fitting import Constraints, Problem
from mals_core.limits import MAX_VISITOR_BYTES, check_memory
from mals_core.modelling import HeldOut, SliceInfluence, decomposing, scanning, splitting
from mals_core.racing import (
    Curves,
    RaceRun,
    Standing,
    contesting,
    studying,
    tunables,
    tuning,
    tuning_bytes,
    varied,
)
from mals_core.replaying import Trajectory, following, replaying_rounds

from ..datasets import Dataset
from . import DASK_VARIABLE
from .pool import Order, Partial, Work

T = TypeVar("T")

HEAVY_WORK = 10**6  # entries times rank: from here on, one step can outlast a turn


def _order(dataset: Dataset, rank: int, start: "partial[Work[T]]", size: int = 2**20) -> Order[T]:
    heavy = math.prod(dataset.shape) * rank > HEAVY_WORK or rank > 20
    return Order((start.func, start.args), start, heavy, dataset.public, size)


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
    return _order(dataset, settings.rank, partial(_race, settings), 2 * settings.run_bytes)


def _race(settings: mc.Race) -> Work[RaceView]:
    check_memory(2 * settings.run_bytes, MAX_VISITOR_BYTES)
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
    return _order(
        dataset, settings.rank, partial(_close_up, replace(settings, trials=1), trial, follow)
    )


def _close_up(settings: mc.Race, trial: int, follow: bool) -> Work[Close]:
    problem = settings.problem()
    assert settings.searcher
    rounds = yield from replaying_rounds(
        problem, settings.rank, trial=trial, **settings.keywords(settings.searcher)
    )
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
    held_out_error: float | None = None  # NaN if there are too few entries; None until it is known
    halves: mc.SplitHalf | None = None


def best_model(dataset: Dataset, settings: mc.Race, starts: int) -> Order[Fitted]:
    arguments = settings.rank, starts, settings.seed, Constraints(**settings.constraints)
    return _order(dataset, settings.rank, partial(_best_model, settings.data, *arguments))


def _best_model(data: Any, rank: int, starts: int, seed: int, rules: Constraints) -> Work[Fitted]:
    check_memory(mc.Race(data, rank, trials=starts).run_bytes, MAX_VISITOR_BYTES)
    tensor = data.tensor()
    problem = Problem(tensor)
    model = yield from decomposing(problem, rank, starts, seed, rules)
    diagnostics = mc.core_consistency(tensor, model), mc.slice_influence(tensor, model)
    fitted = Fitted(model, *diagnostics, problem.negative_share)
    yield lambda: Partial(fitted, 0.5)
    error = math.nan
    if held_out := HeldOut.of(tensor, problem, seed):
        error = held_out.relative((yield from held_out.squared_errors(model, rules)))
    del problem, held_out
    halves = yield from splitting(tensor, model, 0, seed, rules)
    return fitted._replace(held_out_error=error, halves=halves)


def rank_scan(dataset: Dataset, settings: mc.Race, highest: int, starts: int) -> Order[mc.RankScan]:
    arguments = highest, starts, settings.seed, Constraints(**settings.constraints)
    order = _order(dataset, highest, partial(_rank_scan, settings.data, *arguments))
    return replace(order, view=lambda race: (race.data, race.seed, *race.constraints.values()))


def _rank_scan(
    data: Any, highest: int, starts: int, seed: int, rules: Constraints
) -> Work[mc.RankScan]:
    check_memory(mc.Race(data, highest, trials=starts).run_bytes, MAX_VISITOR_BYTES)
    steps = scanning(data.tensor(), range(1, highest + 1), starts, seed, rules)
    return _looked_at(steps, lambda scan: Partial(scan, (len(scan.fits) / highest) ** 2))


def study(
    dataset: Dataset, settings: mc.Race, grid: dict[str, tuple[Any, ...]], threshold: float | None
) -> Order[mc.Study]:
    def at_first_cell(race: mc.Race) -> mc.Race:
        """Opening a cell sets the sidebar to it, which must leave the study as it is."""
        for name in set(grid) & set(tunables(race)):
            race = varied(race, name, grid[name][0])
        return replace(race, trials=settings.trials)

    work = partial(_study, at_first_cell(settings), tuple(grid.items()), threshold)
    size = 2 * settings.run_bytes * math.prod(map(len, grid.values()))
    order = _order(dataset, max(grid.get("rank", [settings.rank])), work, size)
    return replace(order, view=at_first_cell)


def _study(
    settings: mc.Race, grid: Iterable[tuple[str, Any]], threshold: float | None
) -> Work[mc.Study]:
    steps = studying(settings, dict(grid), _executor(), threshold, MAX_VISITOR_BYTES)
    return _looked_at(steps, _so_far)


def arena(
    problems: Sequence[str | mc.Challenge],
    entrants: Sequence[mc.Contender],
    settings: dict[str, Any],
    dataset: Dataset,
) -> Order[mc.Arena]:
    """A problem that is no name in the gallery is the sidebar's, and on `dataset`."""
    work = partial(_arena, tuple(problems), tuple(entrants), tuple(settings.items()))
    races = [mc.Race(p.data, p.rank, **settings) for p in (mc.GALLERY.get(p, p) for p in problems)]  # type: ignore[arg-type]
    size = len(entrants) * sum(race.run_bytes for race in races)
    if own := [problem for problem in problems if isinstance(problem, mc.Challenge)]:
        order = _order(dataset, own[0].rank, work, size)
        return replace(order, view=lambda r: (r.seed, r.data, r.rank, *r.constraints.values()))
    return Order((work.func, work.args), work, False, True, size, view=lambda race: race.seed)


def _arena(
    problems: Sequence[str | mc.Challenge],
    entrants: Sequence[mc.Contender],
    settings: Iterable[tuple[str, Any]],
) -> Work[mc.Arena]:
    steps = contesting(problems, entrants, _executor(), MAX_VISITOR_BYTES, **dict(settings))
    return _looked_at(steps, _so_far)


def tuner(
    dataset: Dataset, settings: mc.Race, goal: str, threshold: float | None
) -> Order[mc.Tuned]:
    work = partial(_tuner, replace(settings, baseline=mc.Contender()), goal, threshold)
    return _order(dataset, settings.rank, work, tuning_bytes(settings))


def _tuner(settings: mc.Race, goal: str, threshold: float | None) -> Work[mc.Tuned]:
    return _looked_at(tuning(settings, goal, _executor(), threshold, MAX_VISITOR_BYTES), _so_far)


def _so_far(look: Callable[[], Any]) -> Partial[Any]:
    found = look()
    return Partial(found, 0.97 * found.progress)


@cache
def _executor() -> Executor | None:
    if not (address := os.environ.get(DASK_VARIABLE)):
        return None
    from distributed import Client

    try:
        client = Client(address, timeout=3, set_as_default=False)
    except (OSError, ValueError) as error:
        raise mc.InputError("The Dask scheduler given at launch does not answer.") from error
    executor: Executor = client.get_executor(pure=False)
    return executor


def _looked_at(steps: Generator[Any, None, T], partial_of: Callable[[Any], Partial[T]]) -> Work[T]:
    try:
        while True:
            news = next(steps)
            yield None if news is None else partial(partial_of, news)
    except StopIteration as end:
        result: T = end.value
        return result
    finally:
        steps.close()


def experiment(function: Callable[..., Computation[T]], *arguments: Hashable) -> Order[T]:
    """One of the lesson's experiments, which are small and the same for everyone."""
    return Order((function, arguments), partial(function, *arguments), public=True)

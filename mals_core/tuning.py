"""A race repeated over a grid of one or two parameters, here or on any executor."""

import math
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from dataclasses import dataclass, field, fields, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from .comparison import Comparison, Score, compare
from .limits import MAX_RESULT_BYTES, InputError, check_memory
from .options import Options, choice
from .race import Contender, Race, reference_steps
from .runs import Runs
from .statistics import Estimate
from .steps import Steps, drain
from .tensors import Recipe

_UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def option_owners(race: Race) -> dict[str, Options]:
    owners: dict[str, Options] = {}
    for contender in race.contenders:
        owners[contender.method.name] = contender.method
        if contender.search:
            owners["search"] = contender.search
    return owners


def parameters(race: Race) -> list[str]:
    """What a study of this race can vary."""
    of_data = [name for name in ("theta", "noise") if hasattr(race.data, name)]
    options = [
        f"{n}.{entry.name}" for n, owner in option_owners(race).items() for entry in fields(owner)
    ]
    return [*of_data, "rank", "max_iter", *options]


def varied(race: Race, parameter: str, value: Any) -> Race:
    """The race with one parameter changed. An option changes for each contender that has it."""
    choice("A parameter", parameter, tuple(parameters(race)))
    owner, _, name = parameter.rpartition(".")
    if name in ("theta", "noise") and isinstance(race.data, Recipe):
        return replace(race, data=replace(race.data, **{name: value}))
    if not owner:
        return replace(race, **{name: value})

    def changed(contender: Contender) -> Contender:
        if owner == "search" and contender.search:
            return replace(contender, search=replace(contender.search, **{name: value}))
        if owner == contender.method.name:
            return replace(contender, method=replace(contender.method, **{name: value}))
        return contender

    return replace(race, baseline=changed(race.baseline), challenger=changed(race.challenger))


class Metric(NamedTuple):
    label: str
    of_score: Callable[[Score], Estimate | None] | None  # None: the paired difference
    higher_is_better: bool

    def estimate(self, comparison: Comparison, baseline: bool = False) -> Estimate:
        if self.of_score is None:
            return comparison.difference or _UNKNOWN
        return self.of_score(comparison.baseline if baseline else comparison.challenger) or _UNKNOWN

    def is_clear(self, comparison: Comparison) -> bool:
        """Whether the two methods differ in this by more than chance."""
        if self.higher_is_better:
            return comparison.basis == "success" and comparison.winner is not None
        ours, theirs = self.estimate(comparison), self.estimate(comparison, baseline=True)
        apart = ours.high < theirs.low or theirs.high < ours.low
        return apart and sum(int(s.successes.sum()) for s in comparison.scores) >= 10


METRICS = {
    "rate": Metric("Success rate", lambda score: score.rate, True),
    "difference": Metric("Difference in success rate", None, True),
    "iterations": Metric("Iterations per success", lambda s: s.iterations_per_success, False),
    "seconds": Metric("Seconds per success", lambda s: s.seconds_per_success, False),
}


@dataclass(frozen=True, eq=False)
class Cell:
    values: tuple[Any, ...]
    race: Race
    comparison: Comparison


@dataclass(frozen=True, eq=False)
class Study:
    grid: dict[str, list[Any]]
    cells: list[Cell]  # those that are done, in the grid's order
    confirmed: dict[str, Cell] = field(default_factory=dict)  # each metric's best, on a fresh seed

    @property
    def progress(self) -> float:
        return len(self.cells) / math.prod(map(len, self.grid.values()))

    def best(self, metric: str) -> Cell | None:
        """The challenger's best cell, which is partly luck: `confirmed` has the fair figure."""
        measure = METRICS[metric]
        values = {cell: measure.estimate(cell.comparison).value for cell in self.cells}
        finite = [cell for cell in self.cells if math.isfinite(values[cell])]
        pick = max if measure.higher_is_better else min
        return pick(finite, key=values.__getitem__, default=None)


@dataclass(frozen=True)
class _Task:
    """One contender's run or, without a contender, the reference. Equal tasks run once."""

    race: Race
    contender: Contender | None

    @staticmethod
    def of(race: Race) -> list["_Task"]:
        alone = replace(race, baseline=Contender(), challenger=Contender())
        problem = Race(race.data, race.rank, nonnegative=race.nonnegative)
        return [_Task(problem, None), *(_Task(alone, contender) for contender in race.contenders)]

    def steps(self) -> Steps[Runs] | Steps[float]:
        if self.contender is None:
            return reference_steps(self.race.problem(), self.race.rank)
        return self.race.fit(self.race.problem(), self.contender).steps()


def _run(task: _Task) -> Any:
    return drain(task.steps())


def _completed(tasks: list[_Task], executor: Executor | None) -> Iterator[tuple[_Task, Any] | None]:
    """Each task with its result, and None while there is nothing new."""
    if executor is None:
        for task in tasks:
            yield task, (yield from task.steps())
        return
    pending = {executor.submit(_run, task): task for task in tasks}
    try:
        while pending:
            done, _ = wait(pending, timeout=0.005, return_when=FIRST_COMPLETED)
            yield from ((pending.pop(future), future.result()) for future in done)
            yield None
    finally:
        for future in pending:
            future.cancel()


class _Results:
    """Finished tasks, and the comparisons they allow. Cells on one problem share a reference."""

    def __init__(self, threshold: float | None) -> None:
        self._threshold = threshold
        self.done: dict[_Task, Any] = {}
        self._references: dict[_Task, float] = {}
        self._compared: dict[Race, tuple[float, Comparison]] = {}

    def add(self, task: _Task, result: Any) -> None:
        self.done[task] = result
        problem = _Task.of(task.race)[0]
        cost = result if task.contender is None else float(result.costs.min())
        self._references[problem] = min(cost, self._references.get(problem, math.inf))

    def cell(self, values: tuple[Any, ...], race: Race, tasks: list[_Task]) -> Cell | None:
        if not all(task in self.done for task in tasks):
            return None
        reference = self._references[tasks[0]]
        if race not in self._compared or self._compared[race][0] != reference:
            first, second = self.done[tasks[1]], self.done[tasks[2]]
            self._compared[race] = (
                reference,
                compare(first, second, self._threshold, reference=reference),
            )
        return Cell(values, race, self._compared[race][1])


def study_steps(
    race: Race,
    grid: Mapping[str, Sequence[Any]],
    executor: Executor | None = None,
    threshold: float | None = None,
    memory_limit: int = MAX_RESULT_BYTES,
) -> Generator[Callable[[], Study] | None, None, Study]:
    """Yields, whenever a task ends, a function that gives the study so far."""
    if not grid or not all(np.ndim(values) == 1 and len(values) for values in grid.values()):
        raise InputError("A study needs at least one parameter, each with a list of values.")
    axes = {parameter: list(values) for parameter, values in grid.items()}
    plan = []
    for values in product(*axes.values()):
        cell_race = race
        for parameter, value in zip(axes, values, strict=True):
            cell_race = varied(cell_race, parameter, value)
        plan.append((values, cell_race, _Task.of(cell_race)))
    tasks = list(dict.fromkeys(task for *_, needed in plan for task in needed))
    check_memory(sum(task.race.run_bytes for task in tasks if task.contender), memory_limit)
    results = _Results(threshold)

    def so_far() -> Study:
        return Study(axes, [cell for entry in plan if (cell := results.cell(*entry))])

    def work(tasks: list[_Task]) -> Iterator[Callable[[], Study] | None]:
        for finished in _completed([task for task in tasks if task not in results.done], executor):
            if finished:
                results.add(*finished)
            yield so_far if finished else None

    yield from work(tasks)
    found, again = so_far(), {}
    for metric in METRICS:
        if best := found.best(metric):
            fresh = replace(best.race, seed=race.seed + 1)
            again[metric] = best.values, fresh, _Task.of(fresh)
    yield from work(list(dict.fromkeys(task for *_, needed in again.values() for task in needed)))
    confirmed = {metric: cell for metric, entry in again.items() if (cell := results.cell(*entry))}
    return replace(so_far(), confirmed=confirmed)


def study(
    race: Race,
    grid: Mapping[str, Sequence[Any]],
    executor: Executor | None = None,
    threshold: float | None = None,
) -> Study:
    """Run a race at every point of a grid, then each metric's best cell again on a fresh seed.

    The grid's keys are among `parameters(race)`. Results do not depend on the executor.

    >>> found = study(Race(trials=50, max_iter=50), {"search.radius": [0.05, 0.1]})
    >>> [cell.values for cell in found.cells]
    [(0.05,), (0.1,)]
    """
    return drain(study_steps(race, grid, executor, threshold))

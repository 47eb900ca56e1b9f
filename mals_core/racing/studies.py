"""A race repeated over a grid of one or two parameters, here or on any executor."""

import math
from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from ..computation import drain
from ..limits import InputError, check_memory
from .comparison import Comparison
from .metrics import METRICS, Judgement
from .race import Race
from .success import Reference
from .tasks import Results, Task
from .variation import varied


@dataclass(frozen=True, eq=False)
class Cell:
    values: tuple[Any, ...]
    race: Race
    comparison: Comparison

    @cached_property
    def judgements(self) -> dict[str, Judgement]:
        return {name: metric.judge(self.comparison) for name, metric in METRICS.items()}


@dataclass(frozen=True, eq=False)
class Study:
    grid: dict[str, list[Any]]
    cells: list[Cell]  # those that are done, in the grid's order
    confirmed: dict[str, Cell] = field(default_factory=dict)  # each metric's best, on a fresh seed

    @property
    def progress(self) -> float:
        return len(self.cells) / math.prod(map(len, self.grid.values()))

    def wins(self, metric: str) -> Counter[str]:
        """In how many cells each method wins."""
        return Counter(filter(None, (cell.judgements[metric].winner for cell in self.cells)))

    def best(self, metric: str) -> Cell | None:
        """The challenger's best cell, which is partly luck: `confirmed` has the fair figure."""
        values = {cell: cell.judgements[metric].estimate.value for cell in self.cells}
        finite = [cell for cell in self.cells if math.isfinite(values[cell])]
        pick = min if METRICS[metric].is_ratio else max
        return pick(finite, key=values.__getitem__, default=None)


def studying(
    race: Race,
    grid: Mapping[str, Sequence[Any]],
    executor: Executor | None = None,
    threshold: float | None = None,
) -> Generator[Callable[[], Study] | None, None, Study]:
    """Yields, whenever a task ends, a function that gives the study so far."""
    if not grid or not all(np.ndim(values) == 1 and len(values) for values in grid.values()):
        raise InputError("A study needs at least one parameter, each with a list of values.")
    for contender in race.contenders:
        contender.method.check(race.by_mode(len(race.data.shape)))
    axes = {parameter: list(values) for parameter, values in grid.items()}
    plan = []
    for values in product(*axes.values()):
        cell_race = race
        for parameter, value in zip(axes, values, strict=True):
            cell_race = varied(cell_race, parameter, value)
        plan.append((values, cell_race, Task.of(cell_race)))
    tasks = list(dict.fromkeys(task for *_, needed in plan for task in needed))
    check_memory(sum(task.race.run_bytes for task in tasks if task.contender))
    results = Results(executor, threshold)
    compared: dict[Race, tuple[Reference, Cell]] = {}

    def cell_of(values: tuple[Any, ...], race: Race, needed: list[Task]) -> Cell | None:
        if not all(task in results.done for task in needed):
            return None
        reference = results.reference(needed[0])
        if race not in compared or compared[race][0] != reference:
            compared[race] = reference, Cell(values, race, results.compare(race))
        return compared[race][1]

    def so_far() -> Study:
        return Study(axes, [cell for entry in plan if (cell := cell_of(*entry))])

    yield from results.work(tasks, so_far)
    found, again = so_far(), {}
    for metric in METRICS:
        if best := found.best(metric):
            fresh = replace(best.race, seed=race.seed + 1)
            again[metric] = best.values, fresh, Task.of(fresh)
    yield from results.work((task for *_, needed in again.values() for task in needed), so_far)
    confirmed = {metric: cell for metric, entry in again.items() if (cell := cell_of(*entry))}
    return replace(so_far(), confirmed=confirmed)


def study(
    race: Race,
    grid: Mapping[str, Sequence[Any]],
    executor: Executor | None = None,
    threshold: float | None = None,
) -> Study:
    """Run a race at every point of a grid, then each metric's best cell again on a fresh seed.

    The grid's keys are among `tunables(race)`. Results do not depend on the executor.

    >>> found = study(Race(trials=50, max_iter=50), {"search.radius": [0.05, 0.1]})
    >>> [cell.values for cell in found.cells]
    [(0.05,), (0.1,)]
    """
    return drain(studying(race, grid, executor, threshold))

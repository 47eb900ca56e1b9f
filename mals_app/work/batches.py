"""The orders that consist of many runs, and so can use more processes, or a Dask cluster."""

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import mals_core as mc
from mals_core.racing import METRICS, contesting, studying, tunables, tuning, tuning_bytes, varied

from ..datasets import Dataset
from . import cluster
from .assistants import Assistants
from .orders import looked_at, order_of
from .pool import Order, Partial, Work


def _spread[T](
    steps: Callable[..., Generator[Any, None, T]], *keywords: tuple[str, Any], bytes_each: int = 0
) -> Work[T]:
    """Keywords as pairs, so that equal orders are equal keys."""
    dask = yield from cluster.connecting()

    def so_far(look: Callable[[], Any]) -> Partial[Any]:
        found = look()
        shown = found if found.progress else None  # until then it has the pool's head start
        return Partial(shown, 0.97 * found.progress, cluster.note_on(dask))

    with dask or (Assistants(bytes_each) if bytes_each else nullcontext()) as executor:
        return (yield from looked_at(steps(executor=executor, **dict(keywords)), so_far))


def _assisted[T](order: Order[T]) -> Order[T]:
    """A large tensor's products use every core as it is."""
    if order.heavy:
        return order
    start: Callable[..., Work[T]] = order.start
    work_space = order.peak_bytes - order.result_bytes  # which has room for a result, too
    return replace(order, start=partial(start, bytes_each=work_space))


def _studying(grid: Sequence[tuple[str, Any]], **keywords: Any) -> Generator[Any, None, mc.Study]:
    return studying(grid=dict(grid), **keywords)


def study(
    dataset: Dataset, settings: mc.Race, grid: dict[str, tuple[Any, ...]], threshold: float | None
) -> Order[mc.Study]:
    def at(race: mc.Race, pick: Callable[[tuple[Any, ...]], Any]) -> mc.Race:
        for name in set(grid) & set(tunables(race)):
            race = varied(race, name, pick(grid[name]))
        return replace(race, trials=settings.trials)

    def at_first_cell(race: mc.Race) -> mc.Race:
        """Opening a cell sets the sidebar to it, which must leave the study as it is."""
        return at(race, lambda values: values[0])

    keywords = {"race": at_first_cell(settings), "grid": (*grid.items(),), "threshold": threshold}
    work = partial(_spread, _studying, *keywords.items())
    largest, cells = at(settings, max), math.prod(map(len, grid.values()))
    kept = 2 * largest.run_bytes * (cells + min(cells, len(METRICS)))
    order = order_of(dataset, largest.rank, work, kept, settings.trials)
    return _assisted(replace(order, view=at_first_cell))


def arena(
    problems: Sequence[str | mc.Challenge],
    entrants: Sequence[mc.Contender],
    settings: dict[str, Any],
    dataset: Dataset,
) -> Order[mc.Arena]:
    """A problem that is no name in the gallery is the sidebar's, and on `dataset`."""
    keywords = {"problems": tuple(problems), "methods": tuple(entrants), **settings}
    work = partial(_spread, contesting, *keywords.items())
    challenges = [mc.GALLERY[each] if isinstance(each, str) else each for each in problems]
    kept = len(entrants) * sum(mc.Race(c.data, c.rank, **settings).run_bytes for c in challenges)
    gaps = mc.GALLERY["gaps"]  # of the gallery, it needs the most work space
    order = order_of(Dataset.of_recipe("", gaps.data), gaps.rank, work, kept, settings["trials"])
    if not (own := [each for each in problems if isinstance(each, mc.Challenge)]):
        return _assisted(replace(order, view=lambda race: race.seed))
    larger = order_of(dataset, own[0].rank, work, kept, settings["trials"])
    return _assisted(
        replace(
            larger,
            peak_bytes=max(order.peak_bytes, larger.peak_bytes),
            view=lambda race: (race.seed, race.data, race.rank, *race.constraints.values()),
        )
    )


def tuner(
    dataset: Dataset, settings: mc.Race, goal: str, threshold: float | None
) -> Order[mc.Tuned]:
    race = replace(settings, baseline=mc.Contender())
    work = partial(_spread, tuning, ("race", race), ("goal", goal), ("threshold", threshold))
    return _assisted(order_of(dataset, race.rank, work, tuning_bytes(race), race.trials))

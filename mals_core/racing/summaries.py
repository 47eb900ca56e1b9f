"""Runs boiled down to what a chart needs, at a size that does not grow with the trial count."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Indices
from ..runs import Runs

SAMPLED_TRIALS = 40
FLOOR = 1e-32  # of ‖X‖²: where an exact zero is drawn on a log axis


def thinned(last: int, count: int = 110) -> Indices:
    """Iterations from 0 to `last`, denser early on, where costs move fastest."""
    return np.unique(np.rint(last * np.linspace(0, 1, count) ** 2).astype(np.intp))


@dataclass(frozen=True, eq=False)
class Curves:
    """Costs here are shares of ‖X‖², and never zero."""

    label: str
    iterations: Indices
    seconds: Array  # a trial's mean share of the time, up to each iteration
    quantiles: Array  # the 10th, 50th and 90th percentiles
    below: Array  # the share of trials below the threshold
    trials: Indices
    samples: Array  # those trials' own curves
    search_end: float  # the median iteration; 0 without counted rounds

    @classmethod
    def of(cls, runs: Runs, threshold: float, upto: int, budget: int) -> Curves:
        grid = thinned(budget)
        iterations = np.append(grid[grid < upto], upto)
        costs = runs.costs_at(iterations).T
        ranked = np.sort(costs, axis=1)
        places = np.rint(np.array([0.1, 0.5, 0.9]) * (costs.shape[1] - 1)).astype(np.intp)
        return cls(
            runs.label,
            iterations,
            runs.seconds_at(iterations[:, None] * 1.0, slice(1000)).mean(axis=1),
            np.maximum(ranked[:, places].T / runs.norm2, FLOOR),
            (ranked < threshold).mean(axis=1),
            runs.trials[:SAMPLED_TRIALS],
            np.maximum(costs[:, :SAMPLED_TRIALS].T / runs.norm2, FLOOR),
            float(np.median(runs.counted_rounds)),
        )


def cost_histogram(
    costs: Sequence[Array], threshold: float, norm2: float, bins: int = 36
) -> tuple[Array, list[Indices]]:
    """Shared edges in log10 of the cost, one of them the threshold, and each method's counts.

    The first bin also holds all that lies below it, exact zeros included.
    """
    cut = np.log10(max(threshold, FLOOR * norm2))
    floor = min(np.log10(norm2) - 16, cut - 2)
    logs = [np.log10(np.maximum(values, 10.0**floor)) for values in costs]
    low, high = min(cut, *(v.min() for v in logs)), max(cut, *(v.max() for v in logs))
    width = max(high - low, 1e-3) / bins
    first, last = int(np.floor((low - cut) / width)), int(np.floor((high - cut) / width)) + 1
    places = [np.floor((values - cut) / width).astype(np.intp) - first for values in logs]
    edges = cut + width * np.arange(first, last + 1)
    return edges, [np.bincount(place, minlength=last - first) for place in places]

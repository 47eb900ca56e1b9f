"""One method's results against a threshold."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Flags
from ..runs import Runs
from . import statistics
from .statistics import Estimate


@dataclass(frozen=True, eq=False)
class Score:
    """One method's results. Trials that are all alike are no sample, and have no rate."""

    label: str
    costs: Array
    iterations_to_success: Array  # infinite where a trial failed
    rate: Estimate | None
    iterations_spent: Array  # by each trial, until it succeeded or ended
    seconds_spent: Array
    seconds: float

    @classmethod
    def of(cls, runs: Runs, threshold: float, iteration: int) -> Score:
        reached_at = runs.iterations_to(threshold, iteration)
        successes = np.isfinite(reached_at)
        spent = np.minimum(reached_at, np.minimum(runs.iterations, iteration))
        return cls(
            runs.label,
            runs.costs_at(iteration),
            reached_at,
            None if runs.are_alike else statistics.rate(successes),
            spent,
            runs.seconds_at(spent),
            runs.seconds,
        )

    @property
    def successes(self) -> Flags:
        return np.isfinite(self.iterations_to_success)

    @property
    def iterations_per_success(self) -> Estimate:
        return statistics.effort_per_success(self.iterations_spent, self.successes)

    @property
    def seconds_per_success(self) -> Estimate:
        return statistics.effort_per_success(self.seconds_spent, self.successes)

    @property
    def median_iterations(self) -> float | None:
        """To success, among the trials that succeeded."""
        reached = self.iterations_to_success[self.successes]
        return float(np.median(reached)) if reached.size else None

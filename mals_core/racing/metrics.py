"""The measures by which a study's cells are judged."""

import math
from collections.abc import Callable
from typing import NamedTuple

from .comparison import Comparison
from .score import Score
from .statistics import Estimate

_UNKNOWN = Estimate(math.nan, math.nan, math.nan)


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

"""Which of two methods did better from the same starts, and whether that could be chance."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Flags
from ..limits import InputError
from ..runs import Runs, Stop
from ..tensors.paper import paper_angle, paper_threshold
from ..validation import number
from . import statistics
from .score import Score
from .statistics import SIGNIFICANCE, Estimate
from .wording import verdict

NEARLY_ALWAYS = 0.9


def success_threshold(*runs: Runs, reference: float = math.inf) -> float:
    """The paper's threshold on its tensor; on any other, just above the best cost known."""
    best = min(reference, *(float(run.costs.min()) for run in runs))
    return (
        paper_threshold(paper_angle(runs[0].tiny_tensor), runs[0].rank)
        or 1.001 * best + 1e-8 * runs[0].norm2
    )


@dataclass(frozen=True, eq=False)
class Comparison:
    baseline: Score
    challenger: Score
    threshold: float
    iteration: int  # where the two are compared
    finished: bool
    difference: Estimate | None  # the challenger's rate minus the baseline's
    basis: str  # what the test rests on: "success", "iterations", or "none" with a shared start
    p_value: float | None
    winner: str | None  # a label; None if there is no clear difference

    @property
    def scores(self) -> tuple[Score, Score]:
        return self.baseline, self.challenger

    @property
    def ratio(self) -> Estimate:
        """The challenger's rate over the baseline's."""
        return statistics.paired_ratio(self.challenger.successes, self.baseline.successes)

    @property
    def outcomes(self) -> dict[str, Flags]:
        """The trials, grouped by which methods succeeded."""
        first, second = self.baseline.successes, self.challenger.successes
        return {
            f"Only {self.challenger.label}": second & ~first,
            f"Only {self.baseline.label}": first & ~second,
            "Both": first & second,
            "Neither": ~first & ~second,
        }

    @property
    def verdict(self) -> str:
        """One plain sentence."""
        return verdict(self)

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict}>"


def compare(
    baseline: Runs, challenger: Runs, threshold: float | None = None, *, reference: float = math.inf
) -> Comparison:
    """Compare two runs trial by trial. A trial succeeds when its cost is below the threshold.

    The test is McNemar's on success or, where both nearly always succeed, the sign test on
    iterations to success. Runs that are unfinished, or had unequal budgets, are compared at the
    iteration that both reached.
    `reference` is the best cost known from elsewhere, for the default threshold.

    >>> from mals_core import fit, paper_tensor
    >>> als, mals = (fit(paper_tensor(), 3, method=m, trials=1000) for m in ("als", "mals"))
    >>> compare(als, mals).winner
    'MALS'
    """
    if not (
        np.array_equal(baseline.trials, challenger.trials)
        and np.allclose(baseline.start_costs, challenger.start_costs, 1e-6, 1e-12 * baseline.norm2)
    ):
        raise InputError("To be compared, runs need the same tensor, rank, trials, seed and start.")
    if threshold is None:
        threshold = success_threshold(baseline, challenger, reference=reference)
    threshold = number("The threshold", threshold, 0)
    both = baseline, challenger
    last = max(runs.reached for runs in both)
    unfinished = [
        runs.reached
        for runs in both
        if not runs.finished or (runs.reached < last and (runs.stop == Stop.BUDGET).any())
    ]
    iteration = min(unfinished, default=last)
    first, second = (Score.of(runs, threshold, iteration) for runs in (baseline, challenger))
    if first.label == second.label:  # one method with two settings
        first = replace(first, label=f"{first.label} (baseline)")
        second = replace(second, label=f"{second.label} (challenger)")
    common = first, second, threshold, iteration, not unfinished
    if first.rate is None or second.rate is None:
        return Comparison(*common, None, "none", None, None)

    wins = int((second.successes & ~first.successes).sum())
    losses = int((first.successes & ~second.successes).sum())
    difference = statistics.paired_difference(wins, losses, len(first.costs))
    basis, p_value = "success", statistics.sign_test(wins, losses)
    if min(first.rate.value, second.rate.value) >= NEARLY_ALWAYS and p_value >= SIGNIFICANCE:
        wins = int((second.iterations_to_success < first.iterations_to_success).sum())
        losses = int((first.iterations_to_success < second.iterations_to_success).sum())
        basis, p_value = "iterations", statistics.sign_test(wins, losses)
    winner = (second if wins > losses else first).label if p_value < SIGNIFICANCE else None
    return Comparison(*common, difference, basis, p_value, winner)

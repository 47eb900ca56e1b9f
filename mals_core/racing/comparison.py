"""Which of two methods did better from the same starts, and whether that could be chance."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Flags
from ..limits import InputError
from ..runs import Runs, Stop
from ..validation import number, whole_number
from . import statistics
from .score import Score
from .statistics import SIGNIFICANCE, Estimate, Split
from .success import MARGIN, Reference, margin, threshold_for
from .wording import verdict

NEARLY_ALWAYS = 0.9


@dataclass(frozen=True, eq=False)
class Comparison:
    baseline: Score
    challenger: Score
    threshold: float
    iteration: int  # where the two are compared
    finished: bool
    splits: dict[str, Split]  # by "success", "iterations" and "cost"; none with a shared start

    @property
    def basis(self) -> str:
        """What the verdict rests on: one of `splits`, or "none"."""
        if not self.splits:
            return "none"
        rates = [float(score.successes.mean()) for score in self.scores]
        if self.splits["success"].p_value >= SIGNIFICANCE:
            if min(rates) >= NEARLY_ALWAYS:
                return "iterations"
            if max(rates) <= 1 - NEARLY_ALWAYS:
                return "cost"
        return "success"

    @property
    def p_value(self) -> float | None:
        return self.splits[self.basis].p_value if self.splits else None

    @property
    def winner(self) -> str | None:
        """A label; None if there is no clear difference."""
        return self.winner_in(self.basis)

    def winner_in(self, basis: str) -> str | None:
        split = self.splits.get(basis)
        if split is None or split.p_value >= SIGNIFICANCE:
            return None
        return self.scores[split.wins > split.losses].label

    def lead_in(self, basis: str) -> Estimate | None:
        """The share of trials in which the challenger did better, less that where it did worse."""
        split = self.splits.get(basis)
        return split and statistics.paired_difference(*split, len(self.baseline.costs))

    @property
    def difference(self) -> Estimate | None:
        """The challenger's rate minus the baseline's."""
        return self.lead_in("success")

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
    baseline: Runs,
    challenger: Runs,
    threshold: float | None = None,
    *,
    reference: float | Reference = math.inf,
    at: int | None = None,
) -> Comparison:
    """Compare two runs trial by trial. A trial succeeds when its cost is below the threshold.

    The test is McNemar's on success. Where that finds nothing it is the sign test: on iterations
    to success if both nearly always succeed, and on final costs if neither does. Runs that are
    unfinished, or had unequal budgets, are compared at the iteration that both reached, or `at`.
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
        found = Reference.among(baseline, challenger)
        known = reference if isinstance(reference, Reference) else found._replace(cost=reference)
        threshold = threshold_for(baseline, min(found, known))
    threshold = number("The threshold", threshold, 0)
    both = baseline, challenger
    last = max(runs.reached for runs in both)
    unfinished = [
        runs.reached
        for runs in both
        if not runs.finished or (runs.reached < last and (runs.stop == Stop.BUDGET).any())
    ]
    unfinished += [] if at is None else [min(last, whole_number("at", at, 0))]
    iteration = min(unfinished, default=last)
    first, second = (Score.of(runs, threshold, iteration) for runs in (baseline, challenger))
    if first.label == second.label:  # one method with two settings
        first = replace(first, label=f"{first.label} (baseline)")
        second = replace(second, label=f"{second.label} (challenger)")
    splits = {}
    if not (baseline.shared_start or challenger.shared_start):
        lower = np.minimum(first.costs, second.costs)
        tie = np.maximum(margin(baseline, Reference(0)), MARGIN * lower)
        splits = {
            "success": Split.of(~second.successes, ~first.successes),
            "iterations": Split.of(second.iterations_to_success, first.iterations_to_success),
            "cost": Split.of(second.costs, first.costs, tie),
        }
    return Comparison(first, second, threshold, iteration, not unfinished, splits)

"""Which of two methods did better from the same starts, and whether that could be chance."""

import math
from dataclasses import dataclass, replace

import numpy as np

from . import statistics
from .arrays import Array, Flags
from .limits import InputError, number
from .runs import Runs, Stop
from .statistics import SIGNIFICANCE, Estimate
from .tensors import PAPER_THETA

NEARLY_ALWAYS = 0.9


def paper_threshold(theta: float | None, rank: int) -> float | None:
    """The paper's 1e-3, sinking with the plateau as θ closes. Its tensor needs rank 3 for that."""
    if theta is None or rank < 3:
        return None
    sunk = min(1.0, math.sin(theta) ** 2 / math.sin(PAPER_THETA) ** 2)
    return max(1e-12, float(f"{1e-3 * sunk:.12g}"))


def success_threshold(*runs: Runs, reference: float = math.inf) -> float:
    """The paper's threshold on its tensor; on any other, just above the best cost known."""
    best = min(reference, *(float(run.costs.min()) for run in runs))
    return paper_threshold(runs[0].paper_angle, runs[0].rank) or 1.001 * best + 1e-8 * runs[0].norm2


def cost_text(cost: float, digits: int = 4) -> str:
    """A short form, such as 1e-3 or 1.447e6."""
    if cost == 0 or 0.01 <= abs(cost) < 10_000:
        return f"{float(f'{cost:.{digits}g}'):g}"
    mantissa, exponent = f"{cost:.{digits - 1}e}".split("e")
    return f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}"


def share_text(share: float) -> str:
    """Whole per cent, but never rounded to all or none."""
    if 0 < share < 0.01:
        return f"{100 * share:.1g}%"
    if 0.99 < share < 1:
        return f"{100 - float(f'{100 * (1 - share):.1g}'):.10g}%"
    return f"{share:.0%}"


@dataclass(frozen=True, eq=False)
class Score:
    """One method's results. Trials that share one start are no sample, and have no rate."""

    label: str
    costs: Array
    iterations_to_success: Array  # infinite where a trial failed
    rate: Estimate | None
    iterations_per_success: Estimate
    seconds_per_success: Estimate
    seconds: float

    @classmethod
    def of(cls, runs: Runs, threshold: float, iteration: int) -> "Score":
        reached_at = runs.iterations_to(threshold, iteration)
        successes = np.isfinite(reached_at)
        spent = np.minimum(reached_at, np.minimum(runs.iterations, iteration))
        return cls(
            runs.label,
            runs.costs_at(iteration),
            reached_at,
            None if runs.shared_start else statistics.rate(successes),
            statistics.effort_per_success(spent, successes),
            statistics.effort_per_success(runs.seconds_at(spent), successes),
            runs.seconds,
        )

    @property
    def successes(self) -> Flags:
        return np.isfinite(self.iterations_to_success)

    @property
    def median_iterations(self) -> float | None:
        """To success, among the trials that succeeded."""
        reached = self.iterations_to_success[self.successes]
        return float(np.median(reached)) if reached.size else None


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
        lead, other = self.scores if self.winner == self.baseline.label else self.scores[::-1]
        target, count = cost_text(self.threshold), len(lead.costs)
        when = "" if self.finished else f"By iteration {self.iteration:,}, "
        if lead.rate is None or other.rate is None or self.p_value is None:
            fates = (
                f"{s.label} did not get below {target}"
                if s.median_iterations is None
                else f"{s.label} got below {target} in {s.median_iterations:g} iterations"
                for s in (lead, other)
            )
            return f"{when}{' and '.join(fates)}; with one shared start there is no rate or test."
        facts = (
            f"{when}{lead.label} got below {target} in {share_text(lead.rate.value)} of "
            f"{count:,} trial{'s' * (count > 1)}, {other.label} in {share_text(other.rate.value)}"
        )
        p = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.2g}"
        if self.winner is None:
            return f"{facts}; no clear difference, {p}."
        if self.basis == "success":
            return f"{facts}; {lead.label} wins, and not by chance, {p}."
        both = lead.successes & other.successes
        saved = np.median(other.iterations_to_success[both] - lead.iterations_to_success[both])
        return (
            f"{facts}; {lead.label} gets there sooner, saving a median {saved:g} of "
            f"{other.label}'s {other.median_iterations:g} iterations, and not by chance, {p}."
        )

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

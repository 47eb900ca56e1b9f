"""The measures of a study, and the one judgement of a cell in each."""

import math
from typing import NamedTuple

from . import statistics
from .comparison import Comparison
from .statistics import Estimate
from .wording import TESTS, p_text, verdict

FEWEST_SUCCESSES = 5  # of each method, for the interval of a ratio to mean anything
TIMING_NOISE = 1.25  # the seconds of one run can be off by this, which no interval shows
UNKNOWN = Estimate(math.nan, math.nan, math.nan)


class Judgement(NamedTuple):
    estimate: Estimate  # what the measure shows
    winner: str | None
    test: str
    p_value: float
    sentence: str


class Metric(NamedTuple):
    label: str
    unit: str
    basis: str  # one of a comparison's splits, or the effort whose ratio is taken
    is_ratio: bool = False  # then lower is better
    is_paired: bool = True  # else it is the challenger's own

    def judge(self, result: Comparison) -> Judgement:
        if not result.splits:
            rate = None if self.is_paired else result.challenger.rate
            return Judgement(rate or UNKNOWN, None, "none", math.nan, result.verdict)
        if self.is_ratio:
            return self._by_ratio(result)
        estimate = result.lead_in(self.basis) if self.is_paired else result.challenger.rate
        test, p_value = TESTS[self.basis], result.splits[self.basis].p_value
        winner, sentence = result.winner_in(self.basis), verdict(result, self.basis)
        return Judgement(estimate or UNKNOWN, winner, test, p_value, sentence)

    def _by_ratio(self, result: Comparison) -> Judgement:
        ours, theirs = (
            (getattr(score, f"{self.basis}_spent"), score.successes)
            for score in result.scores[::-1]
        )
        if min(ours[1].sum(), theirs[1].sum()) < FEWEST_SUCCESSES:
            sentence = f"Too few trials succeeded to compare the {self.basis} per success."
            return Judgement(UNKNOWN, None, "none", math.nan, sentence)
        ratio, p_value = statistics.effort_ratio(ours, theirs)
        slack, test = TIMING_NOISE if self.basis == "seconds" else 1, "the paired ratio's z-test"
        baseline, challenger = (score.label for score in result.scores)
        winner = challenger if ratio.high * slack < 1 else baseline if ratio.low > slack else None
        facts = (
            f"{challenger} takes {ratio.value:.2f} times {baseline}'s {self.basis} per success "
            f"({ratio.low:.2f} to {ratio.high:.2f})"
        )
        ending = f"{winner} wins, by {test}, {p_text(p_value)}" if winner else "no clear difference"
        return Judgement(ratio, winner, test, p_value, f"{facts}; {ending}.")


METRICS = {
    "difference": Metric("Difference in success rate", "share of trials", "success"),
    "rate": Metric("Success rate", "share of trials", "success", is_paired=False),
    "iterations": Metric("Iterations per success", "ratio to the baseline", "iterations", True),
    "seconds": Metric("Seconds per success", "ratio to the baseline", "seconds", True),
    "cost": Metric("Lower final cost", "share of trials lower, less higher", "cost"),
}

"""Intervals (all 95%) and the exact test for paired trials."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, Flags

Z = 1.959963984540054
SIGNIFICANCE = 0.05


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def rate(successes: Flags) -> Estimate:
    """Wilson's interval."""
    count, share = len(successes), float(successes.mean())
    spread = Z * math.sqrt(share * (1 - share) / count + (Z / (2 * count)) ** 2)
    middle, shrink = share + Z**2 / (2 * count), 1 + Z**2 / count
    low, high = (middle - spread) / shrink, (middle + spread) / shrink
    return Estimate(share, max(0.0, min(low, share)), min(1.0, max(high, share)))


def paired_difference(gained: int, lost: int, count: int) -> Estimate:
    """The difference of two rates on the same trials, with Agresti and Min's interval."""
    total = count + 2
    middle = (gained - lost) / total
    spread = Z * math.sqrt((gained + lost + 1) / total - middle**2) / math.sqrt(total)
    return Estimate((gained - lost) / count, max(-1.0, middle - spread), min(1.0, middle + spread))


def paired_ratio(top: Flags, bottom: Flags) -> Estimate:
    """The ratio of two rates on the same trials. The interval is the delta method's."""
    above, below = int(top.sum()), int(bottom.sum())
    if not above or not below:
        return Estimate(above / below if below else math.nan, 0.0, math.inf)
    spread = math.exp(Z * math.sqrt((top != bottom).sum() / (above * below)))
    return Estimate(above / below, above / below / spread, above / below * spread)


def count_ratio(top: int, bottom: int) -> Estimate:
    """The ratio of two counts of rare successes, from equally many trials that are not paired."""
    spread = math.exp(Z * math.sqrt(1 / top + 1 / bottom))
    return Estimate(top / bottom, top / bottom / spread, top / bottom * spread)


def effort_per_success(efforts: Array, successes: Flags) -> Estimate:
    """All effort, the failed trials' too, for each success. The interval is the delta method's."""
    if not successes.any():
        return Estimate(math.inf, math.inf, math.inf)
    value = float(efforts.sum() / successes.sum())
    if value == 0:
        return Estimate(0.0, 0.0, 0.0)
    error = float(np.linalg.norm(efforts - value * successes) / efforts.sum())
    return Estimate(value, value * math.exp(-Z * error), value * math.exp(Z * error))


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided p of so uneven a split. On discordant pairs this is McNemar's test."""
    count = wins + losses
    k = np.arange(min(wins, losses))
    log_terms = np.concatenate([[0.0], np.cumsum(np.log((count - k) / (k + 1)))])
    return min(1.0, 2 * float(np.exp(log_terms - count * math.log(2)).sum()))


class Split(NamedTuple):
    """In how many paired trials the challenger did better, and worse."""

    wins: int
    losses: int

    @staticmethod
    def of(ours: Array | Flags, theirs: Array | Flags, tie: Array | float = 0) -> Split:
        """Lower is better."""
        return Split(int((ours + tie < theirs).sum()), int((theirs + tie < ours).sum()))

    @property
    def p_value(self) -> float:
        return sign_test(self.wins, self.losses)


def effort_ratio(ours: tuple[Array, Flags], theirs: tuple[Array, Flags]) -> tuple[Estimate, float]:
    """Of the efforts per success on the same trials, and its p, by the delta method."""
    top, bottom = (effort_per_success(*side).value for side in (ours, theirs))
    if not (0 < top < math.inf and 0 < bottom < math.inf):
        return Estimate(math.nan, math.nan, math.nan), math.nan
    first, second = (e / e.sum() - s / s.sum() for e, s in (ours, theirs))
    error, ratio = float(np.linalg.norm(first - second)), top / bottom
    p_value = math.erfc(abs(math.log(ratio)) / (error + 1e-12) / math.sqrt(2))
    return Estimate(ratio, ratio * math.exp(-Z * error), ratio * math.exp(Z * error)), p_value


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted, so that the chance of any false finding among them stays at their level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in adjusted]


def variance_explained(
    settings: Sequence[Any], outcomes: Array, rng: np.random.Generator
) -> tuple[float, float]:
    """The share of the outcomes' ranks that the settings' thirds explain, and a permutation p."""

    def ranks(values: Any) -> Any:
        ordered = np.sort(values)
        return (ordered.searchsorted(values) + ordered.searchsorted(values, "right") - 1) / 2

    groups = ranks(settings) * 3 // len(settings)
    members = (groups[:, None] == np.unique(groups)).astype(float)
    centred = ranks(outcomes) - (len(outcomes) - 1) / 2
    shuffled = np.vstack([centred, rng.permuted(np.tile(centred, (1999, 1)), axis=1)])
    shares = ((shuffled @ members) ** 2 / members.sum(axis=0)).sum(axis=1) / (
        centred @ centred or 1
    )
    return float(shares[0]), float((shares >= shares[0] - 1e-12).mean())

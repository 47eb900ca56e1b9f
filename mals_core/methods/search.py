"""The search that MALS runs before its sweeps.

One round, from the point P:

1. Draw two probes near P. The cheapest of the three becomes P; the others are P′ and P″.
2. With w′ = f(P′) / (f(P′) + f(P″)) and w″ = 1 − w′, Y is the cheapest of ±w′P′ ± w″P″.
3. The direction is Y − P, or Y itself.
4. Move to the minimum of the cost on that whole line.

All these points are combinations of the first three, and are handled by their weights.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Flags, Indices
from ..fitting.batch import Batch
from ..fitting.constraints import ByMode, admitted
from ..fitting.line import Lines, Minimum, uses_mixtures
from ..fitting.problem import Problem
from ..kernels.points import TINY, Point, arrange, dot, is_interleaved, per_trial, split
from ..options import Options, option
from ..randomness import Purpose, draw

SIGNS = ((1, 1), (-1, 1), (1, -1), (-1, -1))


class Span:
    """Combinations of a few points, given by weights (point, trial).

    On a large, complete tensor one contraction with each point serves every combination. With
    more than three ways it would take one for each mixture of a group's factors, and save nothing.
    """

    def __init__(self, problem: Problem, points: list[Point]) -> None:
        self.problem = problem
        self._factors = [np.stack(factors) for factors in zip(*points, strict=True)]
        self._mixtures = None
        if problem.ways == 3 and uses_mixtures(problem, points[0]):
            choices = zip(*map(problem.folding.fold, points), strict=True)
            self._mixtures = problem.data.with_mixtures(list(choices))

    def point(self, weights: Array) -> Point:
        return [np.einsum("mtrn,mt->trn", factors, weights) for factors in self._factors]

    def cost(self, weights: Array) -> Array:
        mixtures = self._mixed(weights[None])
        return self.problem.cost(
            self.point(weights), None if mixtures is None else mixtures.ravel()
        )

    def lines(self, origin: Array, heading: Array, cost: Array, constraints: ByMode) -> Lines:
        mixtures = self._mixed(np.stack([origin, heading]))
        return Lines.through(
            self.problem, self.point(origin), self.point(heading), cost, constraints, mixtures
        )

    def _mixed(self, combinations: Array) -> Array | None:
        mixtures = self._mixtures
        if mixtures is not None:
            for _ in range(3):
                mixtures = np.einsum("tijk,ait->tjka", mixtures, combinations)
        return mixtures


class Round(NamedTuple):
    """All that one round looked at. Points are weights in `span`."""

    span: Span
    order: Indices  # (3, trials): which of the old point and the probes became P, P′ and P″
    ranked: Array  # P, P′ and P″
    ranked_costs: Array
    candidates: Array
    candidate_costs: Array
    lines: Lines
    minimum: Minimum


@dataclass(frozen=True)
class Search(Options):
    """The options of the MALS search."""

    radius: float = option(
        0.1, "How far probes lie from the point, as a share of each factor's size.", 1e-6, 10
    )
    direction: str = option(
        "toward",
        "toward: Y − P, as the paper's text says. along: Y itself, as its equation does.",
        choices=("toward", "along"),
    )
    min_gain: float = option(1e-3, "A round that gains under this share of the cost is idle.", 0, 1)
    patience: int = option(1, "The search ends after this many idle rounds in a row.", 1, 1000)
    max_rounds: int = option(
        200, "The most rounds. Counted rounds also take at most half the budget.", 0, 10_000
    )
    free: bool = option(False, "Leave the rounds out of the budget, as the paper does.")

    def round_limit(self, budget: int) -> int:
        return self.max_rounds if self.free else min(self.max_rounds, budget // 2)

    def round(self, batch: Batch, number: int) -> Round:
        """Move the batch by one round."""
        problem, everyone = batch.problem, np.arange(len(batch.trials))
        span = Span(problem, [batch.point, *self._probes(batch, number)])
        alone = np.repeat(np.eye(3)[..., None], len(everyone), axis=2)
        costs = np.array([batch.cost, span.cost(alone[1]), span.cost(alone[2])])
        order = np.argsort(costs, axis=0, kind="stable")
        ranked = (order[:, None] == np.arange(3)[:, None]).astype(np.float64)
        costs = costs[order, everyone]

        share = costs[1] / (costs[1] + costs[2] + TINY)
        first, second = share * ranked[1], (1 - share) * ranked[2]
        candidates = np.array([s * first + z * second for s, z in SIGNS])
        candidate_costs = np.array([span.cost(candidate) for candidate in candidates])
        target = candidates[candidate_costs.argmin(axis=0), :, everyone].T.copy()

        heading = target - ranked[0] if self.direction == "toward" else target
        lines = span.lines(ranked[0], heading, costs[0], batch.constraints)
        minimum = lines.minimum()
        before = batch.cost
        batch.point, batch.cost = lines.point, costs[0]
        batch.offer(minimum.point, minimum.cost, minimum.doubt)

        idle = before - batch.cost <= self.min_gain * before
        batch.memory["idle rounds"] = idle * (batch.memory.get("idle rounds", 0.0) + 1.0)
        return Round(span, order, ranked, costs, candidates, candidate_costs, lines, minimum)

    def has_ended(self, batch: Batch) -> Flags:
        return batch.memory["idle rounds"] >= self.patience

    def _probes(self, batch: Batch, number: int) -> list[Point]:
        trials, rank, _ = batch.point[0].shape
        shape = batch.problem.shape
        numbers = draw(batch.seed, Purpose.PROBES, number, batch.trials, 2 * rank * sum(shape))
        noises = arrange(numbers.reshape(trials, 2, rank, -1), is_interleaved(batch.point[0]))
        spreads = [per_trial(self.radius * np.sqrt(dot(f, f) / f[0].size)) for f in batch.point]
        probes: list[Point] = []
        for noise in noises.swapaxes(0, 1):
            parts = zip(batch.point, spreads, split(noise, shape), strict=True)
            probe = [factor + spread * part for factor, spread, part in parts]
            probes.append(admitted(batch.constraints, probe))
        return probes

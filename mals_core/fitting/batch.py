"""The trials that are being advanced together: what a method's step sees and changes."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Array, Flags, Indices
from ..kernels.points import Point, arrange, chosen, is_interleaved
from .problem import Problem

EXACT = 1e-26
RECOUNT_FALL = 1e-5


@dataclass(eq=False)
class Batch:
    problem: Problem
    seed: int
    trials: Indices  # the trials' numbers, on which their random draws depend
    point: Point
    cost: Array
    memory: dict[str, Array] = field(default_factory=dict)  # trial axis first; 0 until it is set

    def offer(self, point: Point, cost: Array) -> Flags:
        """Move the trials for which `point` is cheaper, and say which did."""
        better = cost < self.cost
        self.point = chosen(better, point, self.point)
        self.cost = np.where(better, cost, self.cost)
        return better

    def recount(self, last_point: Point, last_cost: Array) -> Flags | None:
        """Keep the costs true after a move that only subtracted its gains.

        A cost is taken from the residual after a long fall, at the claim of an exact fit, and when
        rounding errors have added up. If it proves to have risen, as it can at the limit of what
        the normal equations resolve, the move is undone: the result says for which trials. An
        exact fit keeps its cost, since its gains are only noise.
        """
        norm2, recounted, doubt = self.problem.norm2, self.memory["recounted"], self.memory["doubt"]
        # The doubt may reach 5e-10·f + 5e-21·‖X‖²: half of what counts as a rise.
        due_below = np.maximum(RECOUNT_FALL * recounted, 2e9 * doubt - 1e-11 * norm2)
        stale = self.cost < np.maximum(due_below, EXACT * norm2)
        if not stale.any():
            return None
        if is_interleaved(self.point[0]):  # the call is the price, so take those that are soon due
            stale |= self.cost < 30 * due_below
        exact = recounted < EXACT * norm2
        self.cost = np.where(exact, recounted, self.cost)
        rows = (stale & (~exact | (doubt > 5e-21 * norm2))).nonzero()[0]
        if not rows.size:
            return None
        self.cost[rows] = recounted[rows] = self.problem.true_cost(self.point, rows)
        doubt[rows] = 0
        risen = self.cost > (1 + 1e-9) * last_cost + 1e-20 * norm2
        self.point = chosen(risen, last_point, self.point)
        self.cost[risen] = recounted[risen] = last_cost[risen]
        return risen

    def subset(self, rows: Indices) -> "Batch":
        """A copy of some trials, laid out in memory as suits their number."""
        interleaved = self.problem.interleaves(len(rows), self.point[0].shape[1])
        return Batch(
            self.problem,
            self.seed,
            self.trials[rows],
            [arrange(factor[rows], interleaved) for factor in self.point],
            self.cost[rows],
            {name: arrange(values[rows], interleaved) for name, values in self.memory.items()},
        )

    def store(self, rows: Indices, part: "Batch") -> None:
        """Write a subset back. Only for the batch of all trials, which no kernel sees."""
        for factor, values in zip(self.point, part.point, strict=True):
            factor[rows] = values
        self.cost[rows] = part.cost
        for name, values in part.memory.items():
            if name not in self.memory:
                self.memory[name] = np.zeros((len(self.trials), *values.shape[1:]))
            self.memory[name][rows] = values

"""The trials that are being advanced together: what a method's step sees and changes."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Array, Flags, Indices
from ..kernels.points import Point, arrange, chosen, is_interleaved
from .constraints import ByMode
from .problem import Problem

EXACT = 1e-26  # of ‖X‖²: an exact fit
RISE, RISE_FLOOR = 1e-9, 1e-20  # of the cost and of ‖X‖²: together, more than rounding explains
LONG_FALL = 1e-5  # of the last true cost: subtraction has then used up five of its digits
SOON = 30  # times the cost at which a recount is due


@dataclass(eq=False)
class Batch:
    problem: Problem
    constraints: ByMode
    seed: int
    trials: Indices  # the trials' numbers, on which their random draws depend
    point: Point
    cost: Array
    memory: dict[str, Array] = field(default_factory=dict)  # trial axis first; 0 until it is set

    def offer(self, point: Point, cost: Array, doubt: Array | None = None) -> Flags:
        """Move the trials for which `point` is cheaper, and say which did."""
        better = cost < self.cost
        self.point = chosen(better, point, self.point)
        self.cost = np.where(better, cost, self.cost)
        if doubt is not None:
            self.memory["doubt"] += better * doubt
        return better

    def recount(self, last_point: Point, last_cost: Array) -> Flags | None:
        """Keep the costs true after a move that only subtracted its gains.

        A cost that is due is taken from the residual. If it proves to have risen, as it can at the
        limit of what the normal equations resolve, the move is undone: the result says for which
        trials.
        """
        rows = self._due()
        if rows is None:
            return None
        recounted = self.memory["recounted"]
        self.cost[rows] = recounted[rows] = self.problem.true_cost(self.point, rows)
        self.memory["doubt"][rows] = 0
        risen = self.cost > (1 + RISE) * last_cost + RISE_FLOOR * self.problem.norm2
        self.point = chosen(risen, last_point, self.point)
        self.cost[risen] = recounted[risen] = last_cost[risen]
        return risen

    def _due(self) -> Indices | None:
        """The trials after a long fall, with too much doubt, or that claim an exact fit.

        Doubt is the rounding error since the last recount, and may reach half of a rise.
        """
        norm2, recounted, doubt = self.problem.norm2, self.memory["recounted"], self.memory["doubt"]
        harmless = RISE_FLOOR / 2 * norm2
        due_below = np.maximum(LONG_FALL * recounted, (doubt - harmless) * (2 / RISE))
        due = self.cost < np.maximum(due_below, EXACT * norm2)
        if not np.count_nonzero(due):
            return None
        if is_interleaved(self.point[0]):  # the call is the price, so take those that are soon due
            due |= self.cost < SOON * due_below
        exact = recounted < EXACT * norm2
        self.cost = np.where(exact, recounted, self.cost)  # an exact fit's gains are only noise
        rows = (due & (~exact | (doubt > harmless))).nonzero()[0]
        return rows if rows.size else None

    def subset(self, rows: Indices) -> Batch:
        """A copy of some trials, laid out in memory as suits their number."""
        interleaved = self.problem.interleaves(len(rows), self.point[0].shape[1])
        return Batch(
            self.problem,
            self.constraints,
            self.seed,
            self.trials[rows],
            [arrange(factor[rows], interleaved) for factor in self.point],
            self.cost[rows],
            {name: arrange(values[rows], interleaved) for name, values in self.memory.items()},
        )

    def store(self, rows: Indices, part: Batch) -> None:
        """Write a subset back. Only for the batch of all trials, which no kernel sees."""
        for factor, values in zip(self.point, part.point, strict=True):
            factor[rows] = values
        self.cost[rows] = part.cost
        for name, values in part.memory.items():
            if name not in self.memory:
                self.memory[name] = np.zeros((len(self.trials), *values.shape[1:]))
            self.memory[name][rows] = values

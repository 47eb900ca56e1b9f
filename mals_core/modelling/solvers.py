"""The steps that `decompose` takes where Levenberg-Marquardt is dear or cannot be used."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..computation import Computation
from ..fitting.batch import Batch
from ..fitting.constraints import ByMode, projected
from ..fitting.problem import Problem
from ..kernels.points import Point, component_norms, join, moved, split
from ..methods.als import sweep
from ..methods.base import Method

PASSES, GROWTH, SHRINKING = 3, 1.1, 1.3
RIDGE_SWEEPS, FIRST_RIDGE, LAST_RIDGE = 120, 2.0, 0.5  # for data with a root mean square of 1


@dataclass(frozen=True)
class Momentum(Method):
    """A sweep from ahead of the point, each trial with its own momentum, after Ang and Gillis.

    The momentum grows while that lowers the cost. When it does not, the sweep is given up.
    """

    name, label = "momentum", "Momentum"

    ridge: float = 0

    def step(self, batch: Batch, number: int) -> Array:
        point, cost, memory = batch.point, batch.cost, batch.memory
        if not number:
            memory.update(momentum=np.full_like(cost, 0.5), change=0 * join(point), gained=cost)
        momentum = memory["momentum"]
        ahead = moved(point, split(memory["change"], batch.problem.shape), momentum)
        batch.point = projected(batch.constraints, ahead)
        sweep(batch, passes=PASSES, has_moved=True, ridge=self.ridge)
        swept, swept_cost = batch.point, batch.cost
        batch.point, batch.cost = point, cost
        fell = batch.offer(swept, swept_cost)
        memory["change"] = join(batch.point) - join(point)
        memory["momentum"] = np.where(fell, np.minimum(GROWTH * momentum, 1), momentum / SHRINKING)
        # One sweep that gains little, or is given up, is no stall.
        memory["gained"] = np.maximum(cost - batch.cost, memory["gained"] / (4 if number else 1e9))
        return memory["gained"].copy()


def ridged(problem: Problem, constraints: ByMode, point: Point) -> Computation[Point]:
    """Sweeps with a falling ridge, without which a fit to few entries runs off along the others."""
    assert problem.mask
    mean_square = problem.norm2 / (problem.mask.share * problem.data.stored.size)
    factors = list(point)
    for weight in np.geomspace(FIRST_RIDGE, LAST_RIDGE, RIDGE_SWEEPS):
        ridge = weight * mean_square ** (1 - 1 / problem.ways)
        for mode, rule in enumerate(constraints):
            gram, residual = problem.normal_equations(factors, mode)
            residual -= ridge * factors[mode]
            factors[mode] = rule.solve(
                gram, residual, factors[mode], np.full(len(gram), ridge)
            ).factor
        yield
    # A component that the ridge has wiped out gets another chance.
    return [
        np.where(component_norms(f)[..., None] > 1e-3 * component_norms(p)[..., None], f, 1e-2 * p)
        for f, p in zip(factors, point, strict=True)
    ]

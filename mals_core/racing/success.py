"""What counts as success: a cost within a margin of the reference, the best cost known."""

import math
from typing import NamedTuple

from ..model import Model
from ..runs import Runs
from ..tensors.paper import is_noiseless_paper, paper_angle, paper_margin

MARGIN = 1e-3  # of the reference
# An exact fit needs a floor, which must be small beside all that the components have to explain.
FLOOR_OF_TOTAL, FLOOR_OF_SPREAD, FLOOR_OF_WEAKEST = 1e-8, 1e-6, 1e-4
ROUNDING = 1e-20  # of ‖X‖²


class Reference(NamedTuple):
    cost: float = math.inf
    weakest: float = math.inf  # the squared norm of its weakest component
    margin: float = 0  # a recipe's own

    @staticmethod
    def of(cost: float, model: Model) -> Reference:
        sizes = model.weights**2
        alive = sizes[sizes > 1e4 * ROUNDING * sizes.max()]
        return Reference(cost, float(alive.min(initial=math.inf)))

    @staticmethod
    def among(*runs: Runs) -> Reference:
        best = min(runs, key=lambda each: each.costs.min())
        return Reference.of(float(best.costs.min()), best.best)


def own_margin(runs: Runs) -> float | None:
    """That of the paper's tensor, with or without noise."""
    return paper_margin(paper_angle(runs.tiny_tensor), runs.rank)


def margin(runs: Runs, reference: Reference) -> float:
    floors = (
        FLOOR_OF_TOTAL * runs.norm2,
        FLOOR_OF_SPREAD * runs.spread,
        FLOOR_OF_WEAKEST * reference.weakest,
    )
    usual = MARGIN * reference.cost + max(min(floors), ROUNDING * runs.norm2)
    return own_margin(runs) or reference.margin or usual


def threshold_for(runs: Runs, reference: Reference) -> float:
    own = own_margin(runs)
    if own and (is_noiseless_paper(runs.tiny_tensor) or reference.cost < 1e-6 * own):
        return own  # the best cost is 0
    return reference.cost + margin(runs, reference)

"""The best model of a tensor, with nothing to tune.

Many starts run with the method that measures best for the kind of problem, on a small Tucker core
where that is possible. The best is refined on the tensor itself. What that refinement gains shows
how much the compression hid, and every other solution that is within reach by as much is refined
too. So a component too weak for the compression to keep is still found.

Random starts tend to spend all their components on the strongest ones. So where few of them agree,
one more model is grown, a component at a time.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..computation import Computation, drain
from ..driver import Fit
from ..fitting.constraints import Constraints, constrained_modes
from ..fitting.problem import Problem
from ..kernels.subspaces import compress
from ..limits import MAX_RANK
from ..model import Model
from ..runs import Runs, Stop
from ..validation import whole_number
from .matching import match_score

AGREEMENT = 0.95
FEWEST_AGREEING = 3
SPARE_WIDTH = 4
REACH = 4


@dataclass(frozen=True, eq=False)
class Decomposition(Model):
    cost: float
    explained: float  # the share of ‖X‖²
    matches: Array  # each start's factor match score with this model
    stop: Stop

    @property
    def agreed(self) -> int:
        """How many starts ended at these components."""
        return int((self.matches >= AGREEMENT).sum())


def decompose(
    tensor: ArrayLike, rank: int, *, trials: int = 10, seed: int = 0, **constraints: Any
) -> Decomposition:
    """The best model from `trials` starts. NaN and the constraints are as in `fit`.

    >>> from mals_core import paper_tensor
    >>> model = decompose(paper_tensor(), 3)
    >>> weights, (A, B, C) = model
    >>> model.cost < 1e-20
    True
    """
    return drain(decomposing(Problem(tensor), rank, trials, seed, Constraints(**constraints)))


def decomposing(
    problem: Problem, rank: int, trials: int, seed: int, rules: Constraints
) -> Computation[Decomposition]:
    rank, trials = whole_number("The rank", rank, 1, MAX_RANK), whole_number("trials", trials, 1)
    width = rank + SPARE_WIDTH
    if _is_plain(problem, rules) and np.minimum(problem.shape, width).prod() * 2 <= np.prod(
        problem.shape
    ):
        core, bases = compress(problem.tensor, width)
        yield
        small, costs = yield from _candidates(
            Problem(problem.data_values(core)), rules, rank, trials, seed
        )
        models = [Model.of(map(np.matmul, bases, model.balanced_factors())) for model in small]
        costs += problem.data_cost(problem.norm2 - float(np.vdot(core, core)))
    else:
        models, costs = yield from _candidates(problem, rules, rank, trials, seed)

    leader = int(costs.argmin())
    refined = yield from _refine(problem, rules, [models[leader]])
    reach = refined.costs[0] + REACH * (costs[leader] - refined.costs[0])
    rivals = [
        row
        for row in range(trials)
        if costs[row] < reach and match_score(models[row], models[leader]) < AGREEMENT
    ]
    models[leader] = refined.best
    if rivals and refined.stop[0] != Stop.EXACT:
        others = yield from _explore(problem, rules, rank, starts=[models[row] for row in rivals])
        for place, row in enumerate(rivals):
            models[row] = others.model(place)
        if others.costs.min() < refined.costs[0]:
            refined = yield from _refine(problem, rules, [others.best])
            models[rivals[int(others.costs.argmin())]] = refined.best

    best = refined.best
    return Decomposition(
        best.weights,
        best.factors,
        float(refined.costs[0]),
        float(refined.explained[0]),
        np.array([match_score(model, best) for model in models]),
        Stop(refined.stop[0]),
    )


def _is_plain(problem: Problem, rules: Constraints) -> bool:
    return problem.mask is None and not constrained_modes(rules.by_mode(problem.ways))


def _stacked(models: list[Model]) -> list[Array]:
    return [np.stack(f) for f in zip(*(model.balanced_factors() for model in models), strict=True)]


def _solver(problem: Problem, rules: Constraints) -> tuple[str, int]:
    """The method and its budget. With missing entries an LM step is dear unless X is small."""
    small = problem.data.stored.size <= 2000
    if _is_plain(problem, rules) or (small and not constrained_modes(rules.by_mode(problem.ways))):
        return "lm", 150
    return "extrapolated", 5000 if small else 500


def _candidates(
    problem: Problem, rules: Constraints, rank: int, trials: int, seed: int
) -> Computation[tuple[list[Model], Array]]:
    """A model and its cost for each start. A grown model takes the place of the worst."""
    runs = yield from _explore(problem, rules, rank, trials, seed)
    models, costs, best = [runs.model(row) for row in range(trials)], runs.costs, runs.best
    if sum(match_score(model, best) >= AGREEMENT for model in models) < FEWEST_AGREEING:
        grown = yield from _explore(
            problem, rules, rank, starts=[(yield from _grow(problem, rules, rank, seed))]
        )
        if grown.costs[0] < costs[worst := int(costs.argmax())]:
            models[worst], costs[worst] = grown.best, grown.costs[0]
    return models, costs


def _grow(problem: Problem, rules: Constraints, rank: int, seed: int) -> Computation[Model]:
    """Each new component begins small, so that it turns to what the others have left."""
    fresh = (
        yield from Fit(problem, rank, seed=seed, max_iter=0, **rules.constraints).steps()
    ).factors
    factors = [factor[..., :0] for factor in fresh]
    for r in range(rank):
        init = [np.dstack([f, 1e-3 * new[..., r]]) for f, new in zip(factors, fresh, strict=True)]
        runs = yield from Fit(
            problem, r + 1, init=init, max_iter=15, tol=1e-4, **rules.constraints
        ).steps()
        factors = list(runs.factors)
    return runs.best


def _explore(
    problem: Problem,
    rules: Constraints,
    rank: int,
    trials: int | None = None,
    seed: int = 0,
    starts: list[Model] | None = None,
) -> Computation[Runs]:
    method, budget = _solver(problem, rules)
    init = _stacked(starts) if starts else None
    settings = partial(Fit, problem, rank, trials=trials, seed=seed, init=init, **rules.constraints)
    return settings(method=method, max_iter=budget, tol=1e-7).steps()


def _refine(problem: Problem, rules: Constraints, models: list[Model]) -> Computation[Runs]:
    """A few sweeps mend what compression cost, and are often enough."""
    rank = models[0].rank
    runs = yield from Fit(
        problem, rank, init=_stacked(models), max_iter=4, **rules.constraints
    ).steps()
    if runs.stop[0] == Stop.BUDGET:
        method, budget = _solver(problem, rules)
        runs = yield from Fit(
            problem, rank, method=method, init=runs.factors, max_iter=budget, **rules.constraints
        ).steps()
    return runs

"""The best model of a tensor, with nothing to tune.

Many starts run with the method that measures best for the kind of problem, on a compressed tensor
where that is possible. The best is refined on the tensor itself. What that refinement gains shows
how much the compression hid, and every other solution that is within reach by as much is refined
too. So a component too weak for the compression to keep is still found.

Random starts tend to spend all their components on the strongest ones. So where few of them agree,
one more model is grown, a component at a time.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..computation import Computation, drain
from ..driver import Fit
from ..fitting.compressed import compressed
from ..fitting.constraints import Constraints, constrained_modes
from ..fitting.problem import Problem
from ..fitting.starts import starts_of
from ..kernels.points import TINY
from ..kernels.subspaces import compress
from ..limits import MAX_RANK, check_memory
from ..methods.lm import LM
from ..model import Model
from ..runs import Runs, Stop
from ..validation import whole_number
from .matching import observed_match, observed_products
from .solvers import Momentum, ridged

AGREEMENT = 0.95
FEWEST_AGREEING = 3
CORE_SPARE_WIDTH = 4
REACH = 4
MOSTLY_MISSING = 0.5  # the share of observed entries below which starts begin with a ridge


@dataclass(frozen=True, eq=False)
class Decomposition(Model):
    cost: float
    explained: float  # the share of ‖X‖²
    matches: Array  # each start's factor match score with this model
    stop: Stop
    seen: Array  # each component's share on observed entries, over the observed share of all

    @property
    def agreed(self) -> int:
        """How many starts ended at these components."""
        return int((self.matches >= AGREEMENT).sum())

    @property
    def is_repeatable(self) -> bool:
        """By three starts in ten. Real spectra have local minima that take half of them."""
        return self.agreed >= max(2, 0.3 * len(self.matches))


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


class Effort(NamedTuple):
    budget: int  # of sweeps; Levenberg-Marquardt gets a tenth
    exploring: float  # tolerances
    refining: float
    ridge: float = 0  # keeps rows that gaps hide from running off, for a slightly higher cost
    explorer: LM = LM()


THOROUGH = Effort(3000, 1e-6, 1e-10, explorer=LM(inner=12))  # as many agree, a quarter sooner
FOR_HALVES = Effort(1000, 1e-6, 1e-6, 1e-5)
FOR_RANKS = Effort(400, 1e-6, 1e-5, 1e-5)


def decomposing(
    problem: Problem,
    rank: int,
    trials: int,
    seed: int,
    rules: Constraints,
    effort: Effort = THOROUGH,
) -> Computation[Decomposition]:
    rank, trials = whole_number("The rank", rank, 1, MAX_RANK), whole_number("trials", trials, 1)
    whole = Solver(problem, rank, rules, effort)
    models, costs = yield from whole.compressed_candidates(trials, seed)
    leader = int(costs.argmin())
    refined = yield from whole.refine(models[leader])
    reach = refined.costs[0] + REACH * (costs[leader] - refined.costs[0])
    rivals = [
        row
        for row in range(trials)
        if costs[row] < reach and observed_match(problem, models[row], models[leader]) < AGREEMENT
    ]
    models[leader] = refined.best
    if rivals and refined.stop[0] != Stop.EXACT and effort is THOROUGH:
        further = yield from whole.explore(_stacked([models[row] for row in rivals]))
        for place, row in enumerate(rivals):
            models[row] = further.model(place)
        if further.costs.min() < refined.costs[0]:
            refined = yield from whole.refine(further.best)
            models[rivals[int(further.costs.argmin())]] = refined.best

    best, share = refined.best, problem.mask.share if problem.mask else 1
    return Decomposition(
        best.weights,
        best.factors,
        float(refined.costs[0]),
        float(refined.explained[0]),
        np.array([observed_match(problem, model, best) for model in models]),
        Stop(refined.stop[0]),
        (np.diag(observed_products(problem, best)) + TINY) / (best.weights**2 + TINY) / share,
    )


def _stacked(models: list[Model]) -> list[Array]:
    return [np.stack(f) for f in zip(*(model.balanced_factors() for model in models), strict=True)]


@dataclass(frozen=True)
class Solver:
    problem: Problem
    rank: int
    rules: Constraints
    effort: Effort

    @property
    def is_free(self) -> bool:
        return not constrained_modes(self.rules.by_mode(self.problem.ways))

    def fit(self, rank: int, **settings: Any) -> Computation[Runs]:
        return Fit(self.problem, rank, **settings, **self.rules.constraints).steps()

    def solve(self, init: Any, tol: float) -> Computation[Runs]:
        """With missing entries an LM step is dear unless X is small."""
        shares_gaps = self.problem.mask is not None and self.problem.mask.mode is not None
        if self.is_free and (self.problem.mask is None or self.problem.data.stored.size <= 2000):
            budget = min(150, self.effort.budget // 10)
            method = LM() if tol < self.effort.exploring else self.effort.explorer
            return self.fit(self.rank, method=method, init=init, max_iter=budget, tol=tol)
        return self.fit(
            self.rank,
            method=Momentum(self.effort.ridge * shares_gaps),
            init=init,
            max_iter=self.effort.budget,
            tol=tol,
        )

    def explore(self, init: Any) -> Computation[Runs]:
        return self.solve(init, self.effort.exploring)

    def refine(self, model: Model) -> Computation[Runs]:
        """A few sweeps mend what compression cost, and are often enough."""
        runs = yield from self.fit(
            self.rank, init=_stacked([model]), max_iter=4, tol=self.effort.refining
        )
        if runs.stop[0] == Stop.BUDGET:
            runs = yield from self.solve(runs.factors, self.effort.refining)
        return runs

    def compressed_candidates(
        self, trials: int, seed: int
    ) -> Computation[tuple[list[Model], Array]]:
        problem, width = self.problem, self.rank + CORE_SPARE_WIDTH
        if self.is_free and problem.mask is None:
            if 2 * np.minimum(problem.shape, width).prod() > problem.data.stored.size:
                return (yield from self.candidates(trials, seed))
            core, bases = compress(problem.tensor, width)
            yield
            if not core.any():  # all that there is lay between the columns that were sampled
                return (yield from self.candidates(trials, seed))
            small, costs = yield from replace(
                self, problem=Problem(problem.data_values(core))
            ).candidates(trials, seed)
            models = [
                Model.of(map(np.matmul, bases, model.balanced_factors(), strict=True))
                for model in small
            ]
            return models, costs + problem.data_cost(problem.norm2 - float(np.vdot(core, core)))
        shorter = compressed(problem, self.rank)
        yield
        if shorter is None or not shorter.norm2:
            return (yield from self.candidates(trials, seed))
        models, costs = yield from replace(self, problem=shorter).candidates(trials, seed)
        return models, costs + shorter.lost

    def candidates(self, trials: int, seed: int) -> Computation[tuple[list[Model], Array]]:
        """A model and its cost for each start. A grown model takes the place of the worst."""
        runs = yield from self.explore((yield from self._starts(trials, seed)))
        models, costs, best = [runs.model(row) for row in range(trials)], runs.costs, runs.best
        agreeing = sum(observed_match(self.problem, model, best) >= AGREEMENT for model in models)
        if agreeing < FEWEST_AGREEING and (self.effort is THOROUGH or trials < FEWEST_AGREEING):
            grown = yield from self.explore((yield from self._grown(seed)))
            if grown.costs[0] < costs[worst := int(costs.argmax())]:
                models[worst], costs[worst] = grown.best, grown.costs[0]
        return models, costs

    def _starts(self, trials: int, seed: int) -> Computation[Sequence[Array]]:
        problem = self.problem.fork()
        constraints = self.rules.by_mode(problem.ways)
        check_memory(8 * trials * problem.trial_entries(self.rank))
        point = starts_of(problem, constraints, self.rank, "normal", whole_number("seed", seed, 0))(
            np.arange(trials), 0
        )
        if problem.mask and problem.mask.mode is None and problem.mask.share < MOSTLY_MISSING:
            point = yield from ridged(problem, constraints, point)
        return problem.data_factors(point)

    def _grown(self, seed: int) -> Computation[Sequence[Array]]:
        """Each new component begins small, so that it turns to what the others have left."""
        fresh = (yield from self.fit(self.rank, seed=seed, max_iter=0)).factors
        factors = [factor[..., :0] for factor in fresh]
        for r in range(self.rank):
            init = [
                np.dstack([f, 1e-3 * new[..., r]]) for f, new in zip(factors, fresh, strict=True)
            ]
            runs = yield from self.fit(r + 1, init=init, max_iter=15, tol=1e-4)
            factors = list(runs.factors)
        return _stacked([runs.best])

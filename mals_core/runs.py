"""The result of many trials of one method."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Array, Indices
from .model import Model

_ALL = slice(None)


class Stop(StrEnum):
    """Why a trial ended. None is called converged: a plateau can look like any of them."""

    INTERRUPTED = "interrupted"  # the run was looked at before its end
    EXACT = "exact"  # the cost is below 1e-26‖X‖²
    STALLED = "no longer improving"  # a minimum, or a flat stretch: try more trials, or "lm"
    BUDGET = "out of budget"  # raise max_iter
    NOT_FINITE = "not finite"  # a user's method gave NaN; the trial keeps its last good point


class Timing(NamedTuple):
    """Seconds for all trials together. Waiting for other threads does not count."""

    starts: float
    rounds: float
    iterations: float


@dataclass(frozen=True, eq=False, repr=False)
class Runs:
    label: str
    trials: Indices  # the trials' numbers
    costs: Array  # the final ‖X − model‖², in the data's units
    factors: tuple[Array, ...]  # for each mode, (trials, n, rank)
    history: Array  # (trials, iterations + 1) from the start on; a finished trial keeps its cost
    iterations: Indices  # counted rounds included
    rounds: Indices
    stop: NDArray[np.str_]
    start_costs: Array
    searched_costs: Array  # where the search ended
    timing: Timing
    norm2: float  # ‖X‖², the cost of the zero model
    spread: float  # and without a large baseline
    tiny_tensor: Array | None  # X if it is tiny, so that the paper's can be recognised
    free_rounds: bool
    shared_start: bool
    constrained: tuple[int, ...]  # the modes that have a constraint
    is_batched: bool = True  # else the method is a user's: its costs may rise, and it is slower

    def __repr__(self) -> str:
        return (
            f"<Runs: {len(self.trials):,} trials of {self.label} at rank {self.rank}, "
            f"lowest cost {self.costs.min():.6g}, {self.seconds:.3g} s>"
        )

    @property
    def rank(self) -> int:
        return int(self.factors[0].shape[2])

    @property
    def seconds(self) -> float:
        return sum(self.timing)

    @property
    def finished(self) -> bool:
        return not (self.stop == Stop.INTERRUPTED).any()

    @property
    def reached(self) -> int:
        """The last iteration of `history`."""
        return int(self.history.shape[1]) - 1

    @property
    def explained(self) -> Array:
        """Each trial's explained variance, as a share."""
        return 1 - self.costs / self.norm2

    @property
    def explained_by_search(self) -> float:
        """The median trial's explained variance where its search ended."""
        return 1 - float(np.median(self.searched_costs)) / self.norm2

    @property
    def median_rounds(self) -> float:
        return float(np.median(self.rounds))

    @property
    def rises(self) -> int:
        """In how many trials a step raised the cost by more than rounding does."""
        allowed = (1 + 1e-9) * self.history[:, :-1] + 1e-20 * self.norm2
        return int((self.history[:, 1:] > allowed).any(axis=1).sum())

    @property
    def stop_shares(self) -> dict[str, float]:
        reasons, counts = np.unique(self.stop, return_counts=True)
        return dict(zip(reasons.tolist(), (counts / len(self.stop)).tolist(), strict=True))

    @property
    def counted_rounds(self) -> Indices:
        return self.rounds * (not self.free_rounds)

    @property
    def are_alike(self) -> bool:
        """Whether the trials are one trial over again, and so no sample."""
        first = self.searched_costs[0]
        return self.shared_start and bool(np.allclose(self.searched_costs, first, 1e-9, 0))

    @property
    def best(self) -> Model:
        return self.model(int(self.costs.argmin()))

    def model(self, row: int) -> Model:
        return Model.of((factor[row] for factor in self.factors), self.constrained)

    def costs_at(self, iteration: int | Indices) -> Array:
        costs: Array = self.history.T[np.minimum(iteration, self.reached)]  # each is contiguous
        return costs.T

    def iterations_to(self, threshold: float, within: int | None = None) -> Array:
        """From when each trial stayed below the threshold; infinity if it does not end there."""
        below = self.history[:, : None if within is None else within + 1] < threshold
        if not self.is_batched:
            below = np.logical_and.accumulate(below[:, ::-1], axis=1)[:, ::-1]
        # A trial stays below, so counting finds the place, without the copy that argmax makes.
        first = below.shape[1] - below.sum(axis=1, dtype=np.int32)
        needed: Array = np.where(below[:, -1], first, np.inf)
        return needed

    def seconds_at(self, iterations: Array, rows: slice = _ALL) -> Array:
        """Each trial's share of the batch's time up to its given iteration: (..., trials)."""
        counted = self.counted_rounds
        round_price = self.timing.rounds / max(1, int(self.rounds.sum()))
        step_price = self.timing.iterations / max(1, int((self.iterations - counted).sum()))
        rounds = self.rounds[rows] if self.free_rounds else np.minimum(iterations, counted[rows])
        steps = np.maximum(iterations - counted[rows], 0)
        start_price = self.timing.starts / len(self.trials)
        seconds: Array = start_price + rounds * round_price + steps * step_price
        return seconds

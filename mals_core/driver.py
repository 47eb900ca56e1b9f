"""The one loop that owns the batch, the budget, stopping, history and progress.

A run has four phases: starts, rounds of search, the method's steps, and true final costs. In
each, chunks of the unfinished trials take turns, so memory is bounded and all trials advance.
"""

import inspect
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import methods
from .arrays import Flags, Indices
from .computation import Computation, drain
from .fitting.batch import EXACT, Batch
from .fitting.constraints import admitted, constrained_modes
from .fitting.problem import Problem
from .fitting.settings import Settings
from .fitting.starts import starts_of
from .kernels.points import Point
from .limits import MAX_RANK, InputError, check_memory
from .methods import Method
from .methods.search import Search
from .runs import Runs, Stop, Timing
from .validation import as_factors, as_trials, whole_number

LONGEST_TURN = 16
PLAIN_CHUNK = 32  # trials of a method that takes them one at a time, between two yields
# With its default buffer, numpy copies broadcast operands to lengthen the loops over trials.
SHORT_BUFFER = 512
_STOPS = np.array([stop.value for stop in Stop])
_CODES = {stop: code for code, stop in enumerate(Stop)}


class Fit:
    """A run of `fit` that its caller advances, and can look at on the way.

    >>> from mals_core import paper_tensor
    >>> run = Fit(paper_tensor(), 3, trials=100, max_iter=50)
    >>> for _ in run.steps():
    ...     if run.reached == 10:
    ...         break
    >>> run.runs().history.shape
    (100, 11)
    """

    def __init__(
        self,
        tensor: ArrayLike | Problem,
        rank: int,
        *,
        method: str | Method = "als",
        search: Search | None = None,
        trials: int | Sequence[int] | Indices | None = None,
        init: Any = None,
        **settings: Any,
    ) -> None:
        """Fit a CP model to 3 to 6 ways, from many starts at once. NaN marks a missing entry.

        method       a name in `METHODS`, "mals", or a method's options, such as `LM(damping=10)`
        search       rounds of the MALS search before the method
        trials       a count or the trials' numbers; trial i depends on `seed` and i alone
        init         a model to start from, or factors, each (trials, n, rank); not modified
        seed         0 by default
        max_iter     the budget of iterations, counted rounds included; 500 by default
        tol          stop when an iteration gains under this share of the cost; 0 never stops early
        start        a kind in `STARTS`
        nonnegative  no loading below 0: True, or True or False for each mode
        unimodal     one peak in each loading: likewise

        >>> from mals_core import paper_tensor
        >>> runs = fit(paper_tensor(), 3, method="mals", trials=100)
        >>> weights, (A, B, C) = runs.best
        >>> runs.costs.shape, A.shape
        ((100,), (2, 3))
        """
        began = time.thread_time()
        self.rank = whole_number("The rank", rank, 1, MAX_RANK)
        chosen = Settings(**settings)
        self.max_iter, self.tol, seed = int(chosen.max_iter), chosen.tol, int(chosen.seed)
        if not isinstance(search, Search | None):
            raise InputError(f"search must be a Search or None, not {search!r}.")
        self.method, self.search = methods.resolve(method, search)
        self.problem = tensor.fork() if isinstance(tensor, Problem) else Problem(tensor)
        self.constraints = chosen.by_mode(self.problem.ways)
        self.method.check(self.constraints)

        given = None if init is None else self._checked_init(init)
        numbers = as_trials((len(given[0]) if given else 1) if trials is None else trials)
        count = len(numbers)
        if given and len(given[0]) not in (1, count):
            raise InputError(f"init holds {len(given[0])} starts, but trials asks for {count}.")
        check_memory(result_bytes(self.problem.shape, rank, count, self.max_iter))
        check_memory(8 * self.problem.trial_entries(rank))

        self._given = given and [np.broadcast_to(f, (count, *f.shape[1:])) for f in given]
        self._shared_start = (
            all((f == f[0]).all() for f in given) if given else chosen.start == "svd"
        )
        self._starts = starts_of(self.problem, self.constraints, self.rank, chosen.start, seed)
        factors = [np.empty((count, self.rank, length)) for length in self.problem.shape]
        self._all = Batch(self.problem, self.constraints, seed, numbers, factors, np.empty(count))
        self._advancing: tuple[Indices, Batch] | None = None
        self._log = np.empty((self.max_iter + 1, count))
        self._filled = 0
        self._iterations, self._rounds, self._stop = np.zeros((3, count), dtype=np.intp)
        self._start_costs, self._searched_costs = np.empty((2, count))
        self._started = False
        self._seconds = [time.thread_time() - began, 0.0, 0.0]

    @property
    def reached(self) -> int:
        """The iteration that all unfinished trials have reached; −1 until all have a first cost."""
        if not self._started:
            return -1
        going = self._iterations[self._stop == _CODES[Stop.INTERRUPTED]]
        return int(going.min() if going.size else self._iterations.max())

    @property
    def progress(self) -> float:
        """The share of the budget that is spent or no longer needed."""
        going = self._stop == _CODES[Stop.INTERRUPTED]
        return float(np.where(going, self._iterations / max(1, self.max_iter), 1).mean())

    def steps(self) -> Computation[Runs]:
        """Yield after each small piece of work, and return the result."""
        phases = (0, self._begin()), (1, self._search()), (2, self._iterate()), (2, self._finish())
        for clock, phase in phases:
            began = time.thread_time()
            for _ in phase:
                self._seconds[clock] += time.thread_time() - began
                yield
                began = time.thread_time()
        return self.runs()

    def until(self, iteration: int) -> Runs:
        """Advance a new run to an iteration, which some trials may have passed, and stop."""
        for _ in self.steps():
            if self.reached >= iteration:
                break
        return self.runs()

    def runs(self) -> Runs:
        """The result so far."""
        reached, data_cost = self.reached, self.problem.data_cost
        if reached < 0:
            raise RuntimeError("No result yet: advance steps() until `reached` is at least 0.")
        if self._advancing:
            self._all.store(*self._advancing)
        for row in range(max(self._filled, int(self._iterations.min())) + 1, reached + 1):
            np.copyto(self._log[row], self._log[row - 1], where=self._iterations < row)
        self._filled = reached
        return Runs(
            label=methods.label(self.method, self.search),
            trials=self._all.trials,
            costs=data_cost(self._all.cost.copy()),
            factors=self.problem.data_factors(self._all.point),
            history=self._log[: reached + 1].T,
            iterations=self._iterations.copy(),
            rounds=self._rounds.copy(),
            stop=_STOPS[self._stop],
            start_costs=data_cost(self._start_costs.copy()),
            searched_costs=data_cost(self._searched_costs.copy()),
            timing=Timing(*self._seconds),
            norm2=data_cost(self.problem.norm2),
            spread=data_cost(self.problem.spread),
            tiny_tensor=self.problem.tiny_tensor,
            free_rounds=bool(self.search and self.search.free),
            shared_start=self._shared_start,
            constrained=constrained_modes(self.constraints),
            is_batched=self.method.is_batched,
        )

    def _checked_init(self, init: Any) -> Point:
        factors = as_factors("init", init, self.problem.shape)
        if factors[0].shape[2] != self.rank:
            raise InputError(
                f"init has {factors[0].shape[2]} columns, but the rank is {self.rank}."
            )
        return admitted(self.constraints, self.problem.own_point(factors))

    def _begin(self) -> Iterator[None]:
        for rows in self._chunks(np.arange(len(self._stop))):
            trials = self._all.trials[rows]
            point = [f[rows] for f in self._given] if self._given else self._starts(trials, 0)
            with np.errstate(over="ignore", invalid="ignore"):
                cost = self.problem.cost(point)
            if not (cost < 1e280).all():
                raise InputError("The start is too large for these data: its cost overflows.")
            batch = Batch(self.problem, self.constraints, self._all.seed, trials, point, cost)
            self._start_costs[rows] = cost
            yield from self.method.choose_start(batch, self._starts)
            batch.memory.update(recounted=batch.cost, doubt=np.zeros(len(rows)))
            self._searched_costs[rows] = batch.cost
            self._all.store(rows, batch)
            self._record(rows, batch)
            yield

    def _search(self) -> Iterator[None]:
        if search := self.search:
            self._started = not search.free  # free rounds come before the history begins
            yield

            def round_(rows: Indices, batch: Batch, number: int) -> Flags:
                last = batch.point, batch.cost
                search.round(batch, number)
                batch.recount(*last)
                self._rounds[rows] += 1
                self._searched_costs[rows] = batch.cost
                self._record(rows, batch, advance=not search.free)
                return search.has_ended(batch)

            yield from self._take_turns(round_, search.round_limit(self.max_iter))
        self._started = True
        yield

    def _iterate(self) -> Iterator[None]:
        exact = EXACT * self.problem.norm2

        def step(rows: Indices, batch: Batch, number: int) -> Flags:
            last = batch.point, batch.cost
            gain = self.method.step(batch, number)
            if (undone := batch.recount(*last)) is not None:
                gain[undone] = 0
            leaving = self._record(rows, batch, advance=1) >= self.max_iter
            if self.tol:
                stalled, is_exact = gain < self.tol * batch.cost, batch.cost < exact
                leaving |= stalled | is_exact
            if not self.method.is_batched:
                leaving |= np.isnan(gain)
            if np.count_nonzero(leaving):
                self._stop[rows[leaving]] = _CODES[Stop.BUDGET]
                if self.tol:
                    self._stop[rows[stalled]] = _CODES[Stop.STALLED]
                    self._stop[rows[is_exact]] = _CODES[Stop.EXACT]
                self._stop[rows[np.isnan(gain)]] = _CODES[Stop.NOT_FINITE]
            return leaving

        return self._take_turns(step, self.max_iter)

    def _finish(self) -> Iterator[None]:
        if self.max_iter:  # no data decide these rows, so they would keep their random start
            for mode, empty in self.problem.empty_slices.items():
                factor, weights = self._all.point[mode], np.where(empty, 1e-30, 1.0)
                factor[...] = self.constraints[mode].project(np.where(empty, 0, factor), weights)
        for rows in self._chunks(np.arange(len(self._stop))):
            batch = self._all.subset(rows)
            batch.cost = self._all.cost[rows] = self.problem.cost(batch.point)
            self._record(rows, batch)
            self._filled = 0
            yield
        self._stop[self._stop == _CODES[Stop.INTERRUPTED]] = _CODES[Stop.BUDGET]

    def _take_turns(
        self, advance: Callable[[Indices, Batch, int], Flags], limit: int
    ) -> Iterator[None]:
        """Call `advance` up to `limit` times for each trial, or until it says that it leaves."""
        going = np.ones(len(self._stop), dtype=bool)
        done = 0
        while done < limit and going.any():
            chunks = self._chunks(np.flatnonzero(going))
            # Short turns come first, so that the curves appear early.
            turn = limit if len(chunks) == 1 else min(max(done, 1), LONGEST_TURN)
            for rows in chunks:
                batch = self._all.subset(rows)
                for count in range(done, min(done + turn, limit)):
                    with np.errstate():  # restores the buffer size
                        np.setbufsize(SHORT_BUFFER)
                        leaving = advance(rows, batch, count)
                    if np.count_nonzero(leaving):
                        self._all.store(rows, batch)
                        going[rows[leaving]] = False
                        rows, batch = rows[~leaving], batch.subset(np.flatnonzero(~leaving))
                    self._advancing = rows, batch
                    yield
                    if not rows.size:
                        break
                self._all.store(rows, batch)
                self._advancing = None
            done += turn

    def _chunks(self, rows: Indices) -> list[Indices]:
        size = self.problem.batch_size(self.rank)
        size = size if self.method.is_batched else min(size, PLAIN_CHUNK)
        return np.array_split(rows, -(-len(rows) // size))

    def _record(self, rows: Indices, batch: Batch, advance: int = 0) -> Indices:
        iterations = self._iterations[rows] = self._iterations.take(rows) + advance
        self._log.ravel()[iterations * len(self._stop) + rows] = self.problem.data_cost(batch.cost)
        return iterations


def result_bytes(shape: Sequence[int], rank: int, trials: int, max_iter: int) -> int:
    """The histories, and the factors both while they are fitted and as they are returned."""
    return 8 * trials * (int(max_iter) + 32 + 2 * int(rank) * sum(shape))


def _to_the_end[**P](kind: Callable[P, Fit]) -> Callable[P, Runs]:
    """So that `fit` has the arguments of `Fit`, for type checkers and for `help` too."""

    def fit(*arguments: P.args, **keywords: P.kwargs) -> Runs:
        return drain(kind(*arguments, **keywords).steps())

    fit.__doc__, fit.__qualname__ = Fit.__init__.__doc__, "fit"
    vars(fit)["__signature__"] = inspect.signature(kind).replace(return_annotation=Runs)
    return fit


fit = _to_the_end(Fit)

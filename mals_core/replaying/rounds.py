"""One trial's search, round by round."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from ..arrays import Array
from ..computation import Computation, drain
from ..driver import Fit
from ..fitting.batch import Batch
from ..fitting.line import Line
from ..fitting.problem import Problem
from ..fitting.settings import Settings
from ..kernels.points import Point, join
from ..methods.search import SIGNS, Round, Search
from ..validation import whole_number
from .plane import Plane, plane_through


class Visit(NamedTuple):
    """A point that a round looked at."""

    factors: tuple[Array, ...]
    cost: float
    place: tuple[float, float]  # its (t, s) on the round's plane
    on_plane: bool  # if not, `place` is its projection


@dataclass(frozen=True, eq=False)
class ReplayedRound:
    cost_before: float
    probe_won: bool  # whether a probe was cheaper than the old point, and became P
    point: Visit  # P
    probes: tuple[Visit, ...]  # P′ and P″
    weights: tuple[float, float]  # w′ and w″
    candidates: tuple[Visit, ...]  # in the order of `SIGNS`
    chosen: int
    direction: tuple[Array, ...]
    line: Line
    end: Visit  # P + t*·D, or P where projecting that would raise the cost
    plane: Plane

    @property
    def y(self) -> Visit:
        return self.candidates[self.chosen]

    @property
    def signs(self) -> tuple[int, int]:
        return SIGNS[self.chosen]


@dataclass(frozen=True)
class _RecordingSearch(Search):
    record: list[ReplayedRound] = field(default_factory=list)

    def round(self, batch: Batch, number: int) -> Round:
        before = float(batch.cost[0])
        seen = super().round(batch, number)
        self.record.append(_replayed(seen, before, batch))
        return seen


def _replayed(seen: Round, before: float, batch: Batch) -> ReplayedRound:
    problem, lines = batch.problem, seen.lines
    plane, locate = plane_through(problem, lines.point, lines.direction)

    def matrices(point: Point) -> tuple[Array, ...]:
        return tuple(factor[0] for factor in problem.data_factors(point))

    def visit(point: Point, cost: Array) -> Visit:
        return Visit(
            matrices(point), problem.data_cost(float(cost[0])), *locate(join(point).ravel())
        )

    ranked = list(map(visit, map(seen.span.point, seen.ranked), seen.ranked_costs, strict=True))
    first, second = (float(seen.candidates[0, seen.order[i, 0], 0]) for i in (1, 2))
    return ReplayedRound(
        cost_before=problem.data_cost(before),
        probe_won=bool(seen.order[0, 0]),
        point=ranked[0],
        probes=tuple(ranked[1:]),
        weights=(first, second),
        candidates=tuple(
            map(visit, map(seen.span.point, seen.candidates), seen.candidate_costs, strict=True)
        ),
        chosen=int(seen.candidate_costs.argmin()),
        direction=matrices(lines.direction),
        line=lines.first(seen.minimum),
        end=visit(batch.point, batch.cost),
        plane=plane,
    )


def replaying_rounds(
    tensor: ArrayLike | Problem,
    rank: int,
    *,
    trial: int = 0,
    search: Search | None = None,
    **settings: Any,
) -> Computation[list[ReplayedRound]]:
    search = search or Search()
    # As free rounds with no budget left, the same search runs and nothing after it.
    limit = search.round_limit(
        whole_number("max_iter", settings.get("max_iter", Settings.max_iter), 0)
    )
    recorder = _RecordingSearch(**asdict(replace(search, free=True, max_rounds=limit)))
    trials = [whole_number("trial", trial, 0)]
    settings["max_iter"] = 0
    yield from Fit(tensor, rank, search=recorder, trials=trials, **settings).steps()
    return recorder.record


def replay(tensor: ArrayLike, rank: int, *, trial: int = 0, **settings: Any) -> list[ReplayedRound]:
    """The rounds of one trial's search, by the code that `fit` runs and with its keywords.

    >>> from mals_core import paper_tensor
    >>> first = replay(paper_tensor(), 3, trial=17, seed=0)[0]
    >>> first.end.cost <= first.point.cost <= first.cost_before
    True
    """
    return drain(replaying_rounds(tensor, rank, trial=trial, **settings))

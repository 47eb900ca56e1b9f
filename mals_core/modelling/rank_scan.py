"""How many components do the data hold? No one figure decides."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..computation import drain
from ..fitting.constraints import Constraints
from ..fitting.problem import Problem
from ..limits import InputError
from ..validation import as_tensor, whole_number
from .decomposition import FOR_RANKS, Decomposition, decomposing
from .diagnostics import CONSISTENT, consistency_can_judge, core_consistency
from .halves import SplitHalf, splitting
from .holding_out import HeldOut

CLEAR_FALL = 0.85  # of the held-out error, from one rank to the next
NO_BETTER_THAN_ZERO = 0.99
ROUNDING = 1e-6  # of the relative error: exact fits differ by no more


class RankFit(NamedTuple):
    model: Decomposition
    error: float  # ‖X − model‖ / ‖X‖
    held_out_error: float  # the same on hidden entries, for a model that never saw them
    core_consistency: float
    halves: SplitHalf | None = None  # only where the rank hangs on them

    @property
    def is_repeatable(self) -> bool:
        return self.model.is_repeatable or len(self.model.matches) == 1

    @property
    def is_consistent(self) -> bool:
        return self.core_consistency >= CONSISTENT and consistency_can_judge(self.model)

    @property
    def is_sound(self) -> bool:
        return self.is_repeatable and (
            self.is_consistent or bool(self.halves and self.halves.validated)
        )


@dataclass(frozen=True, eq=False)
class RankScan:
    fits: dict[int, RankFit]
    suggested: int | None
    reason: str
    plausible: tuple[int, ...] = ()  # every rank that the evidence leaves open


def scan_ranks(
    tensor: ArrayLike,
    ranks: Sequence[int] = range(1, 7),
    *,
    trials: int = 10,
    mode: int = 0,
    seed: int = 0,
    **constraints: Any,
) -> RankScan:
    """Fit each rank, and suggest one or say why it is unclear.

    A rank is sound if several starts agree and its core consistency is at least 50, or else its
    held-out error fell by 15% and the halves of the samples, along `mode`, agree. The suggestion
    is the sound rank with the lowest held-out error, unless a smaller one is as good within chance.
    """
    return drain(scanning(tensor, ranks, trials, seed, Constraints(**constraints), mode))


def scanning(
    tensor: ArrayLike, ranks: Sequence[int], trials: int, seed: int, rules: Constraints, mode: int
) -> Generator[RankScan | None, None, RankScan]:
    """Yields the scan so far after each rank."""
    if np.ndim(ranks) != 1 or not len(ranks):
        raise InputError(f"ranks must be a list, such as range(1, 7), not {ranks!r}.")
    seed = whole_number("seed", seed, 0)
    values, _ = as_tensor(tensor)
    whole, mode = Problem(values), whole_number("mode", mode, 0, values.ndim - 1)
    held_out = HeldOut.of(values, whole, seed)
    fits: dict[int, RankFit] = {}
    squares: dict[int, Array] = {}
    for rank in sorted(set(ranks)):
        model = yield from decomposing(whole, rank, trials, seed, rules, FOR_RANKS)
        unseen = math.nan
        if held_out:
            squares[rank] = yield from held_out.squared_errors(model, rules)
            unseen = held_out.relative(squares[rank])
        error = math.sqrt(model.cost / whole.data_cost(whole.norm2))
        fits[rank] = RankFit(model, error, unseen, core_consistency(values, model))
        yield RankScan(dict(fits), None, "The scan is not finished.")
    if not held_out:
        return RankScan(fits, None, "The tensor has too few entries to hold some out.")
    for rank, fit in reversed(list(fits.items())):  # the halves are dear, so only as far as needed
        before = min((each.held_out_error for r, each in fits.items() if r < rank), default=0)
        if fit.is_repeatable and not fit.is_consistent and fit.held_out_error < CLEAR_FALL * before:
            fits[rank] = fit._replace(
                halves=(yield from splitting(values, fit.model, mode, seed, rules))
            )
        if fits[rank].is_sound and fit.held_out_error < before:
            break
    return _judged(fits, squares)


def _judged(fits: dict[int, RankFit], squares: dict[int, Array]) -> RankScan:
    def beats(rank: int, other: int) -> bool:
        """On the held-out entries, by more than the standard error."""
        gains = squares[other] - squares[rank]
        is_real = fits[rank].held_out_error < fits[other].held_out_error - ROUNDING
        return is_real and bool(gains.mean() > gains.std() / math.sqrt(len(gains)))

    is_alone = all(len(fit.model.matches) == 1 for fit in fits.values())
    agree = "the one start finds" if is_alone else "several starts agree on"
    if min(fit.held_out_error for fit in fits.values()) > NO_BETTER_THAN_ZERO:
        return RankScan(fits, None, "No model predicts held-out entries better than zero does.")
    if not (sound := [rank for rank, fit in fits.items() if fit.is_sound]):
        return RankScan(fits, None, f"There is no rank at which {agree} a consistent model.")
    best = min(sound, key=lambda rank: fits[rank].held_out_error)
    rank = min(other for other in sound if not beats(best, other))
    higher = [
        r for r, fit in fits.items()
        if r > rank and (r == best or (fit.is_repeatable and beats(r, rank)))
    ]  # fmt: skip
    reason = (
        f"Of the ranks at which {agree} a consistent or validated model, none predicts "
        f"held-out entries clearly better than {rank}, with its error of "
        f"{fits[rank].held_out_error:.2%}."
    )
    if higher:
        reason += f" The evidence also leaves open {' and '.join(map(str, higher))}."
    if max([rank, *higher]) == max(fits):
        reason += " The scan ended there, so a higher rank may be better."
    return RankScan(fits, rank, reason, (rank, *higher))

"""How many components do the data hold?"""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Indices
from ..computation import drain
from ..fitting.constraints import Constraints
from ..fitting.problem import Problem
from ..limits import InputError
from ..randomness import Purpose, generator
from ..validation import as_tensor, whole_number
from .decomposition import Decomposition, decomposing
from .diagnostics import CONSISTENT, consistency_can_judge, core_consistency

HELD_OUT_SHARE = 0.1
HELD_OUT_STARTS = 3
FEWEST_HELD_OUT = 10
MARGIN = 1.05


class RankFit(NamedTuple):
    model: Decomposition
    error: float  # ‖X − model‖ / ‖X‖
    held_out_error: float  # the same on hidden entries, for a model that never saw them
    core_consistency: float


@dataclass(frozen=True, eq=False)
class RankScan:
    fits: dict[int, RankFit]
    suggested: int | None
    reason: str


def scan_ranks(
    tensor: ArrayLike,
    ranks: Sequence[int] = range(1, 7),
    *,
    trials: int = 10,
    seed: int = 0,
    **constraints: Any,
) -> RankScan:
    """Fit each rank, and suggest one or say why it is unclear.

    Among the ranks with a core consistency of at least 80, the suggestion is the smallest whose
    held-out error is within 5% of their best.
    """
    return drain(scanning(tensor, ranks, trials, seed, Constraints(**constraints)))


def scanning(
    tensor: ArrayLike, ranks: Sequence[int], trials: int, seed: int, rules: Constraints
) -> Generator[RankScan | None, None, RankScan]:
    """Yields the scan so far after each rank."""
    if np.ndim(ranks) != 1 or not len(ranks):
        raise InputError(f"ranks must be a list, such as range(1, 7), not {ranks!r}.")
    seed = whole_number("seed", seed, 0)
    values, _ = as_tensor(tensor)
    whole = Problem(values)
    hidden = _held_out(values, seed)
    truth, training = values[hidden], None
    if len(truth) >= FEWEST_HELD_OUT and truth.any():
        rest = values.copy()
        rest[hidden] = np.nan
        training = Problem(rest) if np.nan_to_num(rest).any() else None
        del rest
    fits: dict[int, RankFit] = {}
    for rank in sorted(ranks):
        model = yield from decomposing(whole, rank, trials, seed, rules)
        held_out = math.nan
        if training:
            blind = yield from decomposing(
                training, rank, min(trials, HELD_OUT_STARTS), seed, rules
            )
            guess = blind.to_tensor()[hidden]
            held_out = float(np.linalg.norm(truth - guess) / np.linalg.norm(truth))
        error = math.sqrt(model.cost / whole.data_cost(whole.norm2))
        fits[rank] = RankFit(model, error, held_out, core_consistency(values, model))
        yield RankScan(dict(fits), None, "The scan is not finished.")
    return RankScan(fits, *_suggestion(fits))


def _held_out(values: Array, seed: int) -> tuple[Indices, ...]:
    drawn = generator(seed, Purpose.HOLD_OUT).random(values.shape, dtype=np.float32)
    return np.nonzero((drawn < HELD_OUT_SHARE) & ~np.isnan(values))


def _suggestion(fits: dict[int, RankFit]) -> tuple[int | None, str]:
    errors = {
        rank: fit.held_out_error
        for rank, fit in fits.items()
        if fit.core_consistency >= CONSISTENT and consistency_can_judge(fit.model)
    }
    if any(math.isnan(fit.held_out_error) for fit in fits.values()):
        return None, "The tensor has too few entries to hold some out."
    if not errors:
        return None, f"No rank has a core consistency of {CONSISTENT:g} or more."
    # Exact fits differ only by rounding.
    rank = min(r for r, error in errors.items() if error <= MARGIN * min(errors.values()) + 1e-6)
    if errors[rank] > 0.95:
        return None, "No consistent model predicts held-out entries much better than zero does."
    reason = (
        f"Of the ranks with a core consistency of at least {CONSISTENT:g} "
        f"({', '.join(map(str, errors))}), {rank} is the smallest whose held-out error, "
        f"{errors[rank]:.2%}, is within 5% of their best."
    )
    repeatable = [r for r, fit in fits.items() if 2 * fit.model.agreed > len(fit.model.matches)]
    if better := [
        r for r in repeatable if r > rank and fits[r].held_out_error < 0.7 * errors[rank]
    ]:
        reason += (
            f" Look at rank {' and '.join(map(str, better))} too: held-out error is much lower "
            "there and most starts agree, and correlated components can lower core consistency."
        )
    if rank == max(fits):
        reason += " It is also the highest rank scanned, so a higher one may be better."
    return rank, reason

"""A tensor in one table, whose columns have a label in each of two lines."""

from dataclasses import replace
from itertools import accumulate, groupby, pairwise

import numpy as np

from ..cells import NUMBER, TEXT
from ..grid import Grid
from ..options import Role
from ..plan import Plan
from ..refolding import JOINT
from .known import Known, matrix_under


def two_headers(grid: Grid) -> Known | None:
    """They are at the first line of the table's full width: merged cells end one sooner."""
    lines = np.flatnonzero(grid.extents[:100]).tolist()
    if len(lines) < 4 or (width := grid.extents[lines].max()) < 5:
        return None
    full = int(np.argmax(grid.extents[lines] == width))
    for upper, lower in pairwise(lines[max(0, full - 1) : full + 2]):
        below = [line for line in lines if line > lower]
        if len(below) > 1 and (pairs := _pairs(grid, upper, lower)):
            return _known(grid, upper, lower, below, pairs)
    return None


def _pairs(grid: Grid, *lines: int) -> list[str] | None:
    """If most pairs of labels occur, none of them twice, and one line has its labels in runs."""
    if NUMBER in grid.kinds[lines, 0]:
        return None
    upper, lower = (grid.texts(line, slice(1, grid.extents[lines[1]])) for line in lines)
    upper = list(accumulate(upper, lambda before, own: own or before))
    counts = len(set(upper)), len(set(lower))
    pairs = list(map(JOINT.join, zip(upper, lower, strict=True)))
    is_grid = len(set(pairs)) == len(pairs) > max(3, counts[0] * counts[1] / 2)
    has_runs = any(len(list(groupby(own))) == len(set(own)) for own in (upper, lower))
    return pairs if is_grid and has_runs and min(counts) > 1 else None


def _known(grid: Grid, upper: int, lower: int, below: list[int], pairs: list[str]) -> Known:
    # pandas puts the name of the rows' labels in a line of its own, and the others' before them.
    is_named = bool(grid.extents[below[0]] == 1 and grid.kinds[below[0], 0] == TEXT)
    first, second, side = grid.texts([upper, lower, below[0]], 0)
    names = (side * is_named, first + JOINT + second) if is_named or first else (second, "")

    def amend(plan: Plan) -> Plan:
        headings = list(plan.headings)
        headings[1 : len(pairs) + 1] = pairs
        roles, further = [Role.LABEL, Role.VALUE, *plan.roles[2:]], [upper, *below[:is_named]]
        return replace(plan, headings=headings, roles=roles, further_headers=further)

    return Known("", matrix_under(lower + 1, below[is_named] + 1), names, amend)

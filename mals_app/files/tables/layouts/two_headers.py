"""A tensor in one table, whose columns have a label in each of its first two lines."""

from dataclasses import replace
from itertools import accumulate

from ..cells import NUMBER
from ..grid import Grid
from ..plan import Plan
from .known import Known, matrix_under


def two_headers(grid: Grid) -> Known | None:
    """Every pair of labels must occur once. The upper ones may be merged cells."""
    if len(grid.fields) < 4 or grid.codes.shape[1] < 5 or NUMBER in grid.kinds[:2, 0]:
        return None
    upper, lower = (grid.texts(row, slice(1, grid.extents[1])) for row in (0, 1))
    upper = list(accumulate(upper, lambda before, own: own or before))
    counts = len(set(upper)), len(set(lower))
    pairs = list(map("|".join, zip(upper, lower, strict=True)))
    is_grid = len(set(pairs)) == len(pairs) == counts[0] * counts[1]
    if not is_grid or min(counts) < 2 or "" in upper + lower:
        return None

    def amend(plan: Plan) -> Plan:
        headings = list(plan.headings)
        headings[1 : len(pairs) + 1] = pairs
        return replace(plan, headings=headings)

    # pandas puts the name of the rows' labels in a line of its own.
    first = 4 if grid.extents[2] <= 1 and grid.kinds[2, 0] != NUMBER else 3
    return Known("", matrix_under(2, first), ("", ""), amend)

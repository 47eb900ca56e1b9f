"""The top and the end of a table, with what becomes of each cell."""

from typing import NamedTuple

import numpy as np

from .grid import Grid
from .options import Role
from .plan import Plan

LINES, COLUMNS = 5, 12


class Preview(NamedTuple):
    source: str
    plan: Plan | None  # None if no plan could be proposed
    lines: dict[int, list[tuple[str, Role | None]]]  # by line number
    columns: list[int]  # the numbers of those that are shown
    encoding: str
    separator: str


def preview(grid: Grid, plan: Plan | None) -> Preview:
    """With the lines around the start and the end of the numbers, wherever those are."""
    height, width = grid.codes.shape
    ends = [0, height - 3] + (
        [] if plan is None else [plan.rows[0] - 2, plan.rows[-1] - 1, plan.header or 0]
    )
    spans = [LINES, 3, LINES, 3, 1]
    rows = sorted(
        {
            r
            for end, span in zip(ends, spans, strict=False)
            for r in range(end, end + span)
            if 0 <= r < height
        }
    )
    columns = sorted({*range(min(width, COLUMNS - 2)), *range(max(0, width - 2), width)})
    lines = {}
    for row, texts in zip(rows, grid.texts(np.array(rows)[:, None], columns), strict=True):
        roles = plan.cell_roles(row) if plan else [None] * width
        lines[int(row) + 1] = [
            (text[:40], roles[c]) for text, c in zip(texts, columns, strict=True)
        ]
    return Preview(
        grid.source, plan, lines, [c + 1 for c in columns], grid.encoding, grid.separator
    )

"""Accounting for every cell: what a plan leaves out is listed, and numbers need a reason."""

import re
from collections.abc import Iterable

import numpy as np

from mals_core import Indices

from ..errors import Unclear
from .cells import COMMA, EMPTY, MAYBE_COMMA, MAYBE_POINT, NUMBER, PLAIN, POINT, TEXT
from .grid import Grid
from .options import Role, TableOptions
from .plan import CHOSEN, Plan

MOST_LINES, LONGEST_LINE = 300, 200
# What stands for a measurement that is too small or too large.
_OUT_OF_RANGE = re.compile(
    r"[<>≤≥] ?\S+|ND|nd|(?i:n\.d\.?|b\.?d\.?l\.?|b?lo[dq]|bql|ove?r(flo?w)?)"
)


def left_out(grid: Grid, plan: Plan) -> list[str]:
    """A note for each line and column that is neither value nor label."""
    unused = grid.extents > 0
    unused[plan.rows] = False
    unused[[] if plan.header is None else [plan.header, *plan.further_headers]] = False
    rows = np.flatnonzero(unused)
    for row in rows[grid.has_numbers[rows]]:
        reason, option = (
            (plan.above, "first_line") if row < plan.rows[0] else (plan.below, "last_line")
        )
        if not reason:
            shown = _line(grid.texts(row))
            raise Unclear(
                f"Line {row + 1}, “{shown[:60]}”, has numbers that would be left out.", option
            )
    _check_for_readings(grid, plan, rows)
    notes = [
        f"Line {row + 1}: {_line(texts)}"
        for row, texts in zip(rows, grid.texts(rows[:MOST_LINES], slice(60)), strict=False)
    ]
    notes += [f"{len(rows) - MOST_LINES:,} more lines"] * (len(rows) > MOST_LINES)
    for column in plan.columns(Role.LEFT_OUT):
        kinds, name = (
            grid.kinds[plan.rows, column],
            f"Column {column + 1}, “{plan.headings[column]}”",
        )
        if column not in plan.beside and (kinds == NUMBER).any():
            raise Unclear(f"{name}, has numbers that would be left out.", "roles")
        if (kinds != EMPTY).any():
            notes.append(f"{name}: {plan.beside.get(column, 'it holds no numbers')}")
    return notes


def _check_for_readings(grid: Grid, plan: Plan, unused: Indices) -> None:
    """A line or a column of “<LOD” at a table's edge looks like a remark, and is none."""
    first = plan.rows[0] if plan.header is None else plan.header
    lines = [
        row
        for row in unused
        if row > first and (plan.above if row < plan.rows[0] else plan.below) != CHOSEN
    ]
    sides = [
        c for c in plan.columns(Role.LEFT_OUT) if c not in plan.beside and plan.layout != "long"
    ]
    for rows, columns in (lines[:MOST_LINES], plan.columns(Role.VALUE)), (plan.rows[:1], sides):
        if not len(rows) or not columns:
            continue
        codes = grid.codes[np.ix_(np.array(rows), np.array(columns))]
        for row, column in np.argwhere(grid.cells.kinds[codes] == TEXT):
            if _OUT_OF_RANGE.fullmatch(text := grid.texts_of([codes[row, column]])[0]):
                raise no_number(rows[row], text, "missing")


def no_number(row: int, text: str, option: str) -> Unclear:
    return Unclear(f"Line {row + 1} has “{text[:40]}” where a number should be.", option)


def _line(texts: list[str]) -> str:
    return " ".join(filter(None, texts))[:LONGEST_LINE]


def check_ending(grid: Grid, plan: Plan, options: TableOptions) -> None:
    """A last line that is short and has no line end, or a short line among spaces, is doubtful."""
    fields = grid.fields[plan.rows]
    is_last = plan.rows[-1] == len(grid.fields) - 1
    if (
        grid.ends_in_mid_line
        and is_last
        and fields[-1] < fields[-2:].max()
        and options.last_line is None
    ):
        raise cut_off(grid)
    if grid.separator == " " and options.separator is None and (fields < fields.max()).any():
        raise Unclear(
            f"Line {plan.rows[fields.argmin()] + 1} has fewer cells than others, and spaces do not "
            "show which are empty.",
            "separator",
        )


def cut_off(grid: Grid) -> Unclear:
    return Unclear(
        f"It seems to be cut off in the middle of line {len(grid.fields):,}.", "last_line"
    )


def marks_in(grids: Iterable[Grid]) -> set[int]:
    return {mark for grid in grids for mark in (POINT, COMMA) if (grid.cells.marks == mark).any()}


def decimal_mark(grid: Grid, plan: Plan, in_upload: set[int]) -> str:
    """The values settle it. Labels count only where the values have no mark, or raise a doubt,
    as the upload's other tables can.
    """
    codes = grid.at(plan.rows, plan.columns(Role.VALUE))
    marks = grid.cells.marks[codes]
    own, anywhere = (
        [np.count_nonzero(each == mark) for mark in range(5)] for each in (marks, grid.cells.marks)
    )
    is_unsure = own[MAYBE_POINT] or own[MAYBE_COMMA]
    evidence = own if is_unsure or own[POINT] or own[COMMA] else anywhere
    if evidence[POINT] or evidence[COMMA]:
        return "." if evidence[POINT] > evidence[COMMA] else ","
    customary, doubtful, against = (
        (",", MAYBE_POINT, POINT) if grid.separator == ";" else (".", MAYBE_COMMA, COMMA)
    )
    # Beside 900, 1.033 may well be the larger number.
    plain = np.abs(grid.cells.numbers[codes[marks == PLAIN]]) if is_unsure else np.empty(0)
    passes_a_thousand = grid.separator != "," and 100 <= np.nanmax(plain, initial=0) < 1000
    if evidence[doubtful] or passes_a_thousand or (is_unsure and against in in_upload):
        (example,) = grid.texts_of([np.argmax(grid.cells.marks >= MAYBE_POINT)])
        whole = example.replace(",", "").replace(".", "")
        cause = f"“{example}” could be {whole} or a decimal fraction, and no value settles it."
        raise Unclear(cause, "decimal")
    return customary

"""A table's columns as candidates for labels, and the fewest of them that tell its rows apart."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mals_core import Array

from ..apply import label_codes
from ..cells import EMPTY, MISSING
from ..grid import Grid
from ..labels import levels_of
from ..options import Role
from ..plan import Plan
from .block import Block
from .summaries import count_at_end, sum_up

VALUE_NAME = re.compile(
    r"(val|values?|intensity|signal|counts?|freq|response|amount|score|mean)\b", re.IGNORECASE
)
SPREAD_NAME = re.compile(r"(.*[ _.])?(sd|sem?|std|stdev|err|error|var|sigma|cv)", re.IGNORECASE)
_ROW_NUMBER_NAME = re.compile(
    r"|#|id|index|no\.?|nr\.?|row ?(names?|number)?|unnamed: 0", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Column:
    place: int
    heading: str
    is_text: bool
    blanks: int
    count: int  # of distinct cells
    levels: Any  # each row's; None where nearly all differ, as measurements do
    role: Role = Role.LABEL  # if it is one
    is_truth: bool = False  # it holds True and False

    @staticmethod
    def of(block: Block, place: int, heading: str, role: Role = Role.LABEL) -> Column:
        grid, rows = block.grid, block.rows
        codes, is_text = label_codes(grid, rows, place, role), bool(block.is_text[place])
        kinds = grid.cells.kinds[codes]
        blanks = int(((kinds == EMPTY) | ((kinds == MISSING) & (not is_text))).sum())
        if len(rows) > 10_000 and not is_text and _nearly_all_differ(grid.cells.numbers[codes]):
            return Column(place, heading, is_text, blanks, len(rows), None)
        distinct, levels = levels_of(grid, codes)
        return Column(
            place,
            heading,
            is_text,
            blanks,
            len(distinct),
            levels.astype(np.min_scalar_type(len(distinct))),
            role,
            len(distinct) < 4 and {*map(str.lower, grid.texts_of(distinct))} >= {"true", "false"},
        )

    @property
    def is_balanced(self) -> bool:
        """Each cell is as frequent as any other, as a design's levels are and counts are not."""
        return not np.ptp(np.bincount(self.levels))

    def describes(self, other: Column) -> bool:
        """Whether each of the other's labels goes with one cell of this."""
        if self.levels is None or other.levels is None or self.count > other.count:
            return False
        return _count([other, self]) == other.count


def _nearly_all_differ(numbers: Array) -> bool:
    numbers = numbers[~np.isnan(numbers)]
    numbers.sort()
    return len(numbers) > 1000 and 4 * int(np.count_nonzero(numbers[1:] != numbers[:-1])) > 3 * len(
        numbers
    )


def _count(columns: Sequence[Column]) -> int:
    """Of the distinct combinations."""
    keys, size = np.zeros(1, np.int64), 1
    for column in columns:
        if size * column.count > 2**60:
            keys, distinct = pd.factorize(keys)
            size = len(distinct)
        keys, size = (
            keys * column.count + column.levels.astype(np.int64, copy=False),
            size * column.count,
        )
    if size > 8 * len(keys):
        return len(pd.unique(keys))
    taken = np.zeros(size, bool)
    taken[keys] = True
    return int(taken.sum())


def counts_rows(block: Block, column: Column) -> bool:
    if column.place or not _ROW_NUMBER_NAME.fullmatch(column.heading) or block.header is None:
        return False
    steps = np.diff(numbers := block.grid.numbers(block.rows, 0))
    # The index of tables that pandas has joined starts again with each.
    starts_again = not column.heading and bool(((steps == 1) | (numbers[1:] == 0)).all())
    return column.count == len(block.rows) or starts_again


def label_columns(block: Block, columns: Sequence[Column]) -> list[Column]:
    """In their order. Merged cells are assumed only if the rows cannot be told apart without."""
    rows = len(block.rows)
    plain = _key(columns, rows)
    if _count(plain) == rows:
        return plain
    merged = list(columns)
    for place, column in enumerate(columns[:-2]):
        if block.grid.kinds[block.rows[0], column.place] == EMPTY or 3 * column.blanks < rows:
            break
        merged[place] = Column.of(block, column.place, column.heading, Role.MERGED)
    filled = _key(merged, rows)
    return filled if _count(filled) == rows else plain


def _key(columns: Sequence[Column], rows: int) -> list[Column]:
    """Names, then balanced numbers, then others from the left; each must set more rows apart."""
    numeric = [column for column in columns if not column.is_text]
    likeliest_value = max(
        numeric,
        key=lambda c: (bool(VALUE_NAME.match(c.heading)), c.count + c.blanks, c.place),
        default=None,
    )
    usable = [
        column
        for column in columns
        if column.levels is not None
        and 4 * column.count <= 3 * rows
        and 10 * column.blanks <= max(rows, 10)
    ]
    has_spoilt_values = any(
        c.is_text and (4 * c.count > 3 * rows or (c.is_truth and c is columns[-1]))
        for c in columns[1:]
    )
    is_alone = len(numeric) == 1 and not has_spoilt_values
    if is_alone or (likeliest_value and VALUE_NAME.match(likeliest_value.heading)):
        usable = [column for column in usable if column is not likeliest_value]
    key: list[Column] = []
    count = 1
    usable.sort(key=lambda c: 0 if c.is_text else 1 if c.is_balanced else 2)
    for column in usable[:12]:
        if count < rows and (more := _count([*key, column])) > count * (
            1 if column.is_text else 1.05
        ):
            key, count = [*key, column], more
    for column in sorted(key, key=lambda column: (column.is_text, -column.place)):
        if _count(rest := [other for other in key if other is not column]) == count:
            key = rest
    if (
        numeric and all(c in key for c in numeric) and not has_spoilt_values
    ):  # repeats, which the values hid
        key.remove(numeric[-1])
    return sorted(key, key=lambda column: column.place)


def fill(key: Sequence[Column], rows: int) -> float:
    """The share of the labels' combinations that have a row."""
    return rows / math.prod(column.count for column in key)


def tell_apart(key: Sequence[Column], rows: int) -> bool:
    return _count(key) == rows


def with_summary_column_left_out(grid: Grid, plan: Plan) -> Plan:
    """Outer columns called Total, or Mean and SD. If last ones are not that, the user is asked."""
    columns = plan.columns(Role.VALUE)
    outer, sums_up = _summaries_at_end(grid, plan, columns)
    if not outer:
        outer, sums_up = _summaries_at_end(grid, plan, columns[::-1])
        if not sums_up:
            return plan
    roles = [Role.LEFT_OUT if place in outer else role for place, role in enumerate(plan.roles)]
    reasons = dict.fromkeys(outer if sums_up else (), "it sums up the others")
    return replace(plan, roles=roles, beside={**plan.beside, **reasons})


def _summaries_at_end(grid: Grid, plan: Plan, columns: list[int]) -> tuple[list[int], bool]:
    """Those that are named as summaries, and whether their numbers bear that out."""
    names = [plan.headings[column] for column in columns]
    if not (count := count_at_end(names, len(columns) - 2)):
        return [], False
    numbers, values, last = grid.numbers(plan.rows).T, columns[:-count], columns[-count:]
    return last, sum_up(names[-count:], numbers[last], numbers[values])

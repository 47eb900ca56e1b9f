"""Tables with label columns. A long one has a row for each entry, and absent is missing. In a wide
one the value columns are a further way.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...errors import Unclear
from ..apply import describing
from ..cells import EMPTY, NUMBER
from ..options import Role, TableOptions
from ..plan import Plan
from .block import Block
from .columns import (
    SPREAD_NAME,
    VALUE_NAME,
    Column,
    counts_rows,
    fill,
    label_columns,
    tell_apart,
    with_summary_column_left_out,
)


def propose_long(block: Block, options: TableOptions, is_alone: bool) -> Plan | None:
    """None if it is a matrix. Beside other tables it must be plainly long, or it is a slice."""
    is_forced = bool(options.layout or options.axes) or len(_set_as(Role.LABEL, options)) > 1
    if not is_forced and not _could_be_long(block):
        return None
    if block.header is None and (options.column_labels or _has_unnamed_index(block)):
        block = block.under_its_first_row()
    block = replace(block, rows=block.rows[block.grid.extents[block.rows] > 0])
    headings, rows = block.headings(), len(block.rows)
    width = max(block.width, *(place + 1 for place, heading in enumerate(headings) if heading), 0)
    columns = [Column.of(block, place, headings[place]) for place in range(width)]
    beside = {0: "it counts the rows"} if counts_rows(block, columns[0]) else {}
    columns = [c for c in columns if c.place not in beside and (c.blanks < rows or c.heading)]
    columns = [c for c in columns if c.place not in _set_as(Role.LEFT_OUT, options)]
    plan = Plan("long", block.header, block.rows, headings, (), (), block.above, block.below)
    key = _chosen(plan, columns, options) or _labels(block, columns, options)
    if not is_forced and not (len(key) > 1 if is_alone else _is_plainly_long(key, rows)):
        return None

    rest = [column for column in columns if column.place not in [label.place for label in key]]
    values = _value_columns(block, key, rest)
    others = [column for column in rest if column not in values]
    if is_alone and len(key) == 2 and len(values) == 1:  # an axis of length 1 tells no rows apart
        key = sorted(
            [*key, *[c for c in others if c.count == 1 and not c.blanks][:1]], key=lambda c: c.place
        )
    for column in others:
        if owner := next((label for label in key if column.describes(label)), None):
            beside[column.place] = (
                "it is the same in every line"
                if column.count == 1
                else describing(plan.name_of(owner.place))
            )
    if not values:
        values = sorted(others, key=lambda column: column.count)[-1:]  # whose fault is then named
    layout = options.layout or _layout(key, values, rows, is_alone)
    roles = dict.fromkeys(range(len(headings)), Role.LEFT_OUT)
    roles |= {
        c.place: Role.VALUE
        for c in values
        if layout == "wide" or c.blanks < rows or len(values) == 1
    }
    roles |= {column.place: column.role for column in key}
    order = [column.place for column in key] if options.axes else ()
    plan = replace(
        plan, layout=layout, roles=list(roles.values()), label_order=order, beside=beside
    )
    if layout == "wide":
        return with_summary_column_left_out(block.grid, plan)
    values.sort(key=lambda column: _likeness_to_values(block, column), reverse=True)
    return replace(plan, value_order=[column.place for column in values])


def _likeness_to_values(block: Block, column: Column) -> tuple[int, bool, int]:
    named = -1 if SPREAD_NAME.fullmatch(column.heading) else bool(VALUE_NAME.match(column.heading))
    is_running = bool((np.diff(block.grid.numbers(block.rows[:1000], column.place)) > 0).all())
    return named, not is_running, column.count


def _could_be_long(block: Block) -> bool:
    """A first column that names each row once, beside plain numbers, is a matrix's."""
    if block.width < 3:
        return False
    opening = block.grid.codes[block.rows[:3000], : block.width]
    repeats = [4 * len(set(column)) <= 3 * len(opening) for column in opening.T[:4].tolist()]
    return sum(repeats) >= 2 or bool(block.is_text[1:].any()) or len(opening) == 3000 or repeats[0]


def _has_unnamed_index(block: Block) -> bool:
    kinds = block.grid.kinds[block.rows, 0]
    return bool(kinds[0] == EMPTY and (kinds[1:] != EMPTY).all() and block.is_text.any())


def _chosen(plan: Plan, columns: Sequence[Column], options: TableOptions) -> list[Column]:
    by_name = {plan.name_of(column.place): column for column in columns}
    if unknown := [name for name in options.axes if name not in by_name]:
        raise Unclear(f"It has no column “{unknown[0]}”, only {', '.join(by_name)}.", "axes")
    return [by_name[name] for name in options.axes]


def _set_as(role: Role, options: TableOptions) -> set[int]:
    return {column - 1 for column, own in options.roles if own == role}


def _labels(block: Block, columns: Sequence[Column], options: TableOptions) -> list[Column]:
    found = label_columns(
        block, [c for c in columns if c.place not in _set_as(Role.VALUE, options)]
    )
    found += [
        c for c in columns if c.place in _set_as(Role.LABEL, options) - {f.place for f in found}
    ]
    return sorted(found, key=lambda column: column.place)


def _is_plainly_long(key: Sequence[Column], rows: int) -> bool:
    """Labels that tell more rows apart than the columns of a matrix of ratings would by chance."""
    if len(key) < 2:
        return False
    if any(column.is_text for column in key):
        return fill(key, rows) > 0.5 or sum(column.is_text for column in key) > 1
    return rows * fill(key, rows) >= 6 and fill(key, rows) > 0.3 and tell_apart(key, rows)


def _value_columns(block: Block, key: Sequence[Column], rest: Sequence[Column]) -> list[Column]:
    """The numeric ones, but for those at either end that only describe a label."""
    numeric = [column for column in rest if not column.is_text]

    def is_measured(column: Column) -> bool:
        is_numbered = (
            block.header is not None and block.grid.kinds[block.header, column.place] == NUMBER
        )
        is_zero = not block.grid.numbers(block.rows[:1000], column.place).any()
        return bool(is_numbered or is_zero or column.blanks) or not any(map(column.describes, key))

    measured = [column.place for column in numeric if is_measured(column)]
    if not measured:
        return numeric[-1:]
    series = {_stem(column.heading) for column in numeric if column.place in measured} - {""}
    measured = [c.place for c in numeric if c.place in measured or _stem(c.heading) in series]
    return [column for column in numeric if measured[0] <= column.place <= measured[-1]]


def _stem(heading: str) -> str:
    """Of one that is numbered, as day0 and day1 are."""
    return re.sub(r"[0-9]+", "#", heading) if re.search("[0-9]", heading) else ""


def _layout(key: Sequence[Column], values: Sequence[Column], rows: int, is_alone: bool) -> str:
    measurements = [c for c in values if not SPREAD_NAME.fullmatch(c.heading) and c.blanks < rows]
    if len(values) == 1 or (not is_alone and len(measurements) == 1):
        return "long"
    if all(column.heading[:1].isdigit() for column in values):
        return "wide"
    if len(key) > 2 and (fill(key, rows) > 0.1 or any(VALUE_NAME.match(c.heading) for c in values)):
        return "long"
    if len(key) > 2 or any(VALUE_NAME.fullmatch(column.heading) for column in values):
        raise Unclear(
            f"The columns {', '.join(c.heading or str(c.place + 1) for c in values[:6])} could be "
            "slices of a further way, or one of them could be a label.",
            "layout",
        )
    return "wide"

"""The one reader: it follows a plan, and guesses nothing."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from mals_core import Array, Indices
from mals_core.limits import MAX_ENTRIES

from ...axes import Axis
from ..errors import Unclear
from ..labelled import Part
from ..room import room_for_entries
from . import labels
from .accounts import cut_off, no_number
from .cells import EMPTY
from .grid import Grid
from .options import Role, TableOptions
from .ordering import sorting
from .plan import Plan


def apply(grid: Grid, plan: Plan, options: TableOptions) -> dict[str, Part]:
    """A long table gives an array for each value column; the others give one, or one a sample."""
    if not (columns := plan.columns(Role.VALUE)):
        raise Unclear("No column of numbers is left to be the values.", "roles")
    order = [*plan.value_order, *columns]
    columns.sort(key=order.index)
    values = _values(grid, plan, columns)
    axes = [_row_axis(grid, plan, column, options) for column in plan.label_columns]
    if plan.layout == "matrix" and not plan.scans:
        side = axes[0][0].labels[axes[0][1]] if axes else plan.row_labels
        return _matrices(plan, values, Axis(plan.axis_names[0], side), columns, options)
    if plan.scans:
        scans, places = np.unique(plan.scans.labels, return_inverse=True)
        axes.append((Axis(plan.scans.name, scans), places))
    if not axes:
        raise Unclear("No column is left to be the labels.", "roles")
    shape, places = [len(axis.labels) for axis, _ in axes], _places(plan, axes)
    _check_the_end(grid, plan, axes, options)
    named = _with_groups(grid, plan, axes)
    if plan.layout == "wide":
        across = Axis("column", _headings(plan, columns, options))
        return {"values": Part(_scattered(values, places, shape), [*named, across])}
    fitting = range(len(columns))[: max(1, MAX_ENTRIES // math.prod(shape))]
    return {
        plan.name_of(columns[place]): Part(_scattered(values[:, place], places, shape), named)
        for place in fitting
    }


def _values(grid: Grid, plan: Plan, columns: list[int]) -> Array:
    codes = grid.at(plan.rows, columns)
    values, is_wrong = grid.cells.numbers_as(codes, plan.decimal)
    if is_wrong.any():
        row, column = np.argwhere(is_wrong)[0]
        (text,) = grid.texts_of([codes[row, column]])
        option = "missing" if np.isnan(values[row, column]) else "decimal"
        raise no_number(plan.rows[row], text, option)
    return values


def label_codes(grid: Grid, rows: Indices, column: int, role: Role) -> Any:
    codes = grid.codes[rows, column]
    if role != Role.MERGED:
        return codes
    written = np.where(grid.cells.kinds[codes] != EMPTY, np.arange(len(codes)), 0)
    return codes[np.maximum.accumulate(written)]


def _row_axis(grid: Grid, plan: Plan, column: int, options: TableOptions) -> tuple[Axis, Any]:
    """A label column's sorted labels, and each row's place among them."""
    codes, places = labels.levels_of(grid, label_codes(grid, plan.rows, column, plan.roles[column]))

    def where(level: int) -> str:
        return f"Line {plan.rows[np.argmax(places == level)] + 1}, under “{plan.name_of(column)}”,"

    found = labels.typed(grid, codes, where, plan.decimal, options)
    if plan.layout == "matrix":  # its rows stay as they stand
        return Axis(plan.axis_names[0], found), places
    distinct, merged = np.unique(found, return_inverse=True)
    order = sorting(distinct, options)
    return Axis(plan.name_of(column), distinct[order]), np.argsort(order).astype(np.int32)[merged][
        places
    ]


def _with_groups(grid: Grid, plan: Plan, axes: Sequence[tuple[Axis, Indices]]) -> list[Axis]:
    """Each axis with the columns that only describe its labels, such as a sample's treatment."""
    grouped = []
    for column, (axis, places) in zip([*plan.label_columns, -1], axes, strict=False):
        about = [c for c, why in plan.beside.items() if why == describing(plan.name_of(column))]
        rows = np.empty(len(axis.labels), np.intp)
        rows[places] = plan.rows
        groups = tuple((plan.name_of(c), np.array(grid.texts(rows, c))) for c in about)
        grouped.append(axis._replace(groups=groups))
    return grouped


def describing(name: str) -> str:
    return f"it only describes “{name}”"


def _places(plan: Plan, axes: Sequence[tuple[Axis, Indices]]) -> Indices:
    """Each row's place in the flattened array, which no other row may have."""
    shape = [len(axis.labels) for axis, _ in axes]
    room_for_entries(shape, 1)
    places: Indices = np.ravel_multi_index([own for _, own in axes], shape)
    taken = np.zeros(math.prod(shape), bool)
    taken[places] = True
    if taken.sum() < len(places):
        first, second = plan.rows[places == places[pd.Index(places).duplicated().argmax()]][:2] + 1
        raise Unclear(
            f"Lines {first} and {second} have the same labels under "
            f"{', '.join(axis.name for axis, _ in axes)}, so one entry would have two values.",
            "roles",
        )
    return places


def _check_the_end(
    grid: Grid, plan: Plan, axes: Sequence[tuple[Axis, Indices]], options: TableOptions
) -> None:
    """With no line end, rows that go through every combination in turn must finish doing so."""
    if (
        grid.ends_in_mid_line
        and options.last_line is None
        and plan.rows[-1] == len(grid.fields) - 1
    ):
        lacking = math.prod(len(axis.labels) for axis, _ in axes) - len(plan.rows)
        for _, places in axes if lacking else ():
            counts = np.bincount(places)
            if (
                counts[places[-1]] + lacking == counts.max()
                and (places[-counts[places[-1]] :] == places[-1]).all()
            ):
                raise cut_off(grid)


def _scattered(values: Array, places: Indices, shape: Sequence[int]) -> Array:
    room_for_entries([*shape, *values.shape[1:]])
    flat = np.full((math.prod(shape), *values.shape[1:]), np.nan)
    flat[places] = values
    return flat.reshape(*shape, *values.shape[1:])


def _headings(plan: Plan, columns: Sequence[int], options: TableOptions) -> Any:
    if plan.header is None:
        return None
    # A workbook's numbers are written with a point.
    decimal = plan.decimal if plan.separator else "."
    headings = tuple((column, plan.headings[column]) for column in columns)
    return _typed_headings(headings, plan.header, decimal, options)


@lru_cache(1)  # slices mostly share theirs
def _typed_headings(
    headings: Sequence[tuple[int, str]], row: int, decimal: str, options: TableOptions
) -> Any:
    columns, texts = zip(*headings, strict=True)

    def where(place: int) -> str:
        return f"Line {row + 1}, in column {columns[place] + 1},"

    return labels.of_headings(texts, where, decimal, options)


def _matrices(
    plan: Plan, values: Array, side: Axis, columns: list[int], options: TableOptions
) -> dict[str, Part]:
    parts = {}
    for sample in dict.fromkeys(plan.slices or [""]):
        own = [place for place in range(len(columns)) if not sample or plan.slices[place] == sample]
        top = Axis(plan.axis_names[1], _headings(plan, [columns[place] for place in own], options))
        parts[sample] = Part(values[:, own], [side, top])
    return parts

"""A long table: a row for each entry, with label columns and a value column. Absent is missing."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from mals_core import Indices, limits

from ...axes import Axis
from ..errors import ColumnsUnclear
from ..labelled import labelled, natural_key
from ..options import TableOptions
from .grid import EMPTY, NUMBER, TEXT, Grid
from .records import header_and_body

_VALUE_NAME = re.compile(
    r"(val|values?|intensity|signal|counts?|response|amount|score|mean)\b", re.IGNORECASE
)
_SPREAD_NAME = re.compile(r"(.*[ _.])?(sd|sem?|std|stdev|err|error|var|sigma|cv)", re.IGNORECASE)
_ROW_NUMBER_NAME = re.compile(
    r"|#|id|index|no\.?|nr\.?|row ?(names?|number)?|unnamed: 0", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    place: int
    levels: Any  # its distinct labels, in order of appearance
    codes: Indices
    is_numeric: bool
    is_row_number: bool

    @property
    def likeness_to_values(self) -> tuple[bool, int, bool, int, int]:
        named = -1 if _SPREAD_NAME.fullmatch(self.name) else int(bool(_VALUE_NAME.match(self.name)))
        # Running numbers and time stamps.
        counts = self.levels.dtype.kind == "f" and len(self.levels) == len(self.codes)
        counts = counts and bool(
            (np.diff(self.levels) > 0).all() or (np.diff(np.sort(self.levels)) == 1).all()
        )
        return self.is_numeric, named, not counts, len(self.levels), self.place


def read_long(
    grid: Grid, options: TableOptions, only_if_plain: bool = False
) -> dict[str, xr.DataArray]:
    """An array for each value column. `only_if_plain` passes over what could be a matrix."""
    names, body = header_and_body(grid)
    if only_if_plain and not 3 <= len(names) <= 12:
        return {}
    columns = [_column(body, place, names) for place in range(len(names))]
    columns = [column for column in columns if (body.kinds[:, column.place] != EMPTY).any()]
    listed = [column.name for column in columns]
    by_likeness = sorted(columns, key=lambda column: column.likeness_to_values, reverse=True)
    axes = [column for name in options.axes for column in columns if column.name == name]
    axes = axes or _label_columns([c for c in by_likeness if not c.is_row_number])
    values = [c for c in by_likeness if c.is_numeric and c not in axes and not c.is_row_number]

    if only_if_plain:  # one of several files, and perhaps a slice
        axes = [axis for axis in axes if len(axis.levels) > 1]
        if len(axes) == 2 and values:
            values = [values[0], *(c for c in values[1:] if not _SPREAD_NAME.fullmatch(c.name))]
        if not _is_plainly_long(axes, len(body.lines)):
            return {}
    elif len(axes) < 2 or (len(axes) == 2 and len(values) == 1):
        _check_spoilt_values(body, columns)
        raise ColumnsUnclear(
            "It is one matrix, or lacks a column. Upload a matrix for each slice together, or a "
            "table with three label columns and a column of numbers.",
            listed,
        )
    if not values:
        _check_spoilt_values(body, columns)
        raise ColumnsUnclear("No column of plain numbers is left to be the values.", listed)
    _check_labels(body, axes, listed)

    shape = [len(axis.levels) for axis in axes]
    labels, places = zip(*map(_sorted_axis, axes), strict=True)

    def filled(chosen: list[Column]) -> Any:
        limits.check_entries([*shape, len(chosen)] if len(chosen) > 1 else shape)
        tensor = np.full([*shape, len(chosen)], np.nan)
        tensor[places] = body.part(columns=[column.place for column in chosen]).values()
        return tensor

    notes = {"columns": listed, "label_columns": [axis.name for axis in axes]}
    if len(axes) == 2 and len(values) > 1:  # unfolded: the value columns are the third way
        values.sort(key=lambda column: column.place)
        return {
            "values": labelled(
                filled(values), [*labels, Axis("column", [c.name for c in values])], **notes
            )
        }
    clean = [c for c in values[1:] if not (body.kinds[:, c.place] == TEXT).any()]
    offered = [values[0], *clean][: max(1, limits.MAX_ENTRIES // math.prod(shape))]
    return {column.name: labelled(filled([column])[..., 0], labels, **notes) for column in offered}


def _is_plainly_long(axes: list[Column], rows: int) -> bool:
    """Labels that tell more rows apart than the columns of a matrix of ratings would by chance."""
    cells = math.prod(len(axis.levels) for axis in axes)
    if len(axes) < 2:
        return False
    if all(axis.is_numeric for axis in axes):
        return rows**2 >= 10 * cells and len(pd.unique(_keys(axes, rows))) == rows
    return 2 * rows > cells


def _column(body: Grid, place: int, names: list[str]) -> Column:
    codes, cells = pd.factorize(body.codes[:, place])
    kinds = body.kinds[:, place]
    is_numeric = bool((kinds == NUMBER).sum() > (kinds == TEXT).sum())
    is_axis_like = 4 * len(cells) <= 3 * len(codes) or len(codes) < 1000
    levels = (
        body.labels(cells) if is_axis_like or not is_numeric else body.vocabulary.numbers[cells]
    )
    merged, levels = pd.factorize(levels, use_na_sentinel=False)  # 1 and 1.0 are one label
    is_row_number = place == 0 and _numbers_rows(names, levels, len(cells) == len(codes))
    name = names[place] or f"column {place + 1}"
    return Column(name, place, np.asarray(levels), merged[codes], is_numeric, is_row_number)


def _numbers_rows(names: list[str], levels: Any, is_unique: bool) -> bool:
    """Whether the first column only counts the rows."""
    if is_unique:
        return bool(_ROW_NUMBER_NAME.fullmatch(names[0]))
    # The index of tables that pandas has joined starts again with each.
    alone_unnamed = len(names) > 4 and not names[0] and all(names[1:])
    return alone_unnamed and np.array_equal(levels, np.arange(len(levels)))


def _keys(columns: list[Column], rows: int) -> Indices:
    keys = np.zeros(rows, dtype=np.intp)
    for column in columns:
        if int(keys.max()) * len(column.levels) > 2**60:
            keys = pd.factorize(keys)[0]
        keys = keys * len(column.levels) + column.codes
    return keys


def _label_columns(by_likeness: list[Column]) -> list[Column]:
    """The fewest columns that tell the rows apart, giving up the likeliest values first."""
    if not by_likeness:
        return []
    rows = len(by_likeness[0].codes)
    usable = [column for column in by_likeness if 4 * len(column.levels) <= 3 * rows]
    if len(usable) > 12:  # a wide table, whose labels come first
        usable = [column for column in usable if not column.is_numeric or column.place < 2]

    def distinct(columns: list[Column]) -> int:
        return len(pd.unique(_keys(columns, rows)))

    def pruned(columns: list[Column]) -> list[Column]:
        most = distinct(columns)
        for column in list(columns):
            rest = [other for other in columns if other is not column]
            columns = rest if distinct(rest) == most else columns
        return columns

    in_order = sorted(by_likeness, key=lambda column: column.place)
    for count in range(2, min(len(in_order), 7)):  # labels usually come first, and fill a grid
        first = in_order[:count]
        if 0.8 * math.prod(len(c.levels) for c in first) <= rows == distinct(first):
            usable = first if all(column in usable for column in first) else usable
            break
    axes = pruned(usable)
    if all(column in axes for column in by_likeness if column.is_numeric):
        axes = pruned(usable[1:])  # labels repeat, and the values must not hide that
    # An axis of length 1 tells no rows apart, but may be the third, unless it is among values.
    is_wide = sum(c.is_numeric and c not in axes for c in by_likeness) > 2
    last = max((axis.place for axis in axes), default=0)
    spare = [c for c in by_likeness[:0:-1] if len(c.levels) == 1]
    spare = [c for c in spare if not (is_wide and c.is_numeric and c.place > last)]
    axes += spare[: max(0, 3 - len(axes))]
    return sorted(axes, key=lambda column: column.place)


def _check_spoilt_values(body: Grid, columns: list[Column]) -> None:
    """A column of mostly different texts is likely the values, with units or brackets."""
    for column in columns[1:]:
        if 4 * len(column.levels) > 3 * len(column.codes):
            body.part(columns=[column.place]).values()


def _check_labels(body: Grid, axes: list[Column], listed: list[str]) -> None:
    for axis in axes:
        if (empty := body.kinds[:, axis.place] == EMPTY).any():
            raise ColumnsUnclear(
                f"Line {body.lines[empty.argmax()]} has no label under “{axis.name}”.", listed
            )
    keys = _keys(axes, len(body.lines))
    if (repeated := pd.Index(keys).duplicated()).any():
        first, second = body.lines[keys == keys[repeated.argmax()]][:2]
        raise ColumnsUnclear(
            f"Lines {first} and {second} have the same labels under "
            f"{', '.join(axis.name for axis in axes)}, so one entry would have two values.",
            listed,
        )


def _sorted_axis(column: Column) -> tuple[Axis, Indices]:
    """Sorted, so that the order of the rows does not matter; and each row's place on it."""
    levels = column.levels
    if levels.dtype.kind == "f":
        order = np.argsort(levels)
    else:
        order = np.array(sorted(range(len(levels)), key=lambda i: natural_key(levels[i])))
    return Axis(column.name, levels[order]), np.argsort(order)[column.codes]

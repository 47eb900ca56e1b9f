"""Matrices into one tensor, matched by their labels."""

import posixpath
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from mals_core import InputError
from mals_core.limits import check_entries

from ..axes import Axis
from .labelled import labelled


def stack(slices: dict[str, xr.DataArray]) -> xr.DataArray:
    """A label that a slice lacks is missing in it."""
    first = next(iter(slices.values()))
    rows, columns = (_merged_labels(slices, mode) for mode in (0, 1))
    check_entries((len(slices), len(rows), len(columns)))
    tensor = np.full((len(slices), len(rows), len(columns)), np.nan)
    for target, matrix in zip(tensor, slices.values(), strict=True):
        places = (
            np.arange(len(merged)) if merged.equals(own) else merged.get_indexer(own)
            for merged, own in ((rows, _labels(matrix, 0)), (columns, _labels(matrix, 1)))
        )
        target[np.ix_(*places)] = matrix.values
    names = [str(name) for name in first.dims]
    row_name, column_name = (
        default if name.startswith("mode ") else name
        for name, default in zip(names, ("row", "column"), strict=True)
    )
    axes = [
        Axis("slice", _short_names(list(slices))),
        Axis(row_name, rows),
        Axis(column_name, columns),
    ]
    return labelled(tensor, axes, **first.attrs)


def _labels(matrix: xr.DataArray, mode: int) -> Any:
    return pd.Index(matrix[matrix.dims[mode]].values)


def _is_counted(labels: Any) -> bool:
    """Whether these are the numbers that stand in for absent labels."""
    return bool(labels.dtype.kind == "i" and np.array_equal(labels, np.arange(1, len(labels) + 1)))


def _merged_labels(slices: dict[str, xr.DataArray], mode: int) -> Any:
    (leader, merged), *others = ((name, _labels(matrix, mode)) for name, matrix in slices.items())
    first, what = merged, ("row", "column")[mode]
    for name, labels in others:
        if _is_counted(first) != _is_counted(labels):
            raise InputError(f"{name} and {leader} cannot be matched: only one has {what} labels.")
        if labels.equals(first):
            continue
        if _is_counted(first):
            raise InputError(
                f"{name} has {len(labels)} {what}s and {leader} has {len(first)}, "
                "with no labels to match them by."
            )
        if not (labels.is_unique and first.is_unique):
            raise InputError(f"{name} and {leader} cannot be matched: a {what} label occurs twice.")
        if 2 * labels.isin(first).sum() <= min(len(labels), len(first)):
            example = labels[~labels.isin(first)][0]
            hint = " If those are data, say so under “How to read the tables”."
            raise InputError(
                f"{name} has other {what} labels than {leader}, such as {example}."
                + hint * (labels.dtype.kind == "f")
            )
        merged = merged.append(labels[~labels.isin(merged)])
    if len(merged) > len(first) and merged.dtype.kind in "iuf":
        return merged.sort_values(ascending=not first.is_monotonic_decreasing)
    return merged


def _short_names(names: list[str]) -> list[str]:
    """Without the folder and the suffix that all share."""
    folder = posixpath.commonpath([name.lstrip("/") for name in names])
    suffixes = {PurePosixPath(name).suffix for name in names}
    suffix = suffixes.pop() if len(suffixes) == 1 else ""
    is_file_suffix = suffix[1:2].isalpha()
    return [
        n.removeprefix(folder + "/").removesuffix(suffix if is_file_suffix else "") for n in names
    ]

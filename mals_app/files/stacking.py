"""Matrices into one tensor, matched by their labels."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from mals_core import InputError

from ..axes import Axis
from .errors import Unclear
from .labelled import Part
from .room import room_for_entries


def stack(slices: Mapping[str, Part]) -> Part:
    """A label that a slice lacks is missing in it."""
    first = next(iter(slices.values()))
    merged = [_merged_labels(slices, mode) for mode in (0, 1)]
    lengths = [
        n if labels is None else len(labels)
        for n, labels in zip(first.values.shape, merged, strict=True)
    ]
    room_for_entries((len(slices), *lengths))
    tensor = np.full((len(slices), *lengths), np.nan)
    for target, matrix in zip(tensor, slices.values(), strict=True):
        places = (
            np.arange(length)
            if _equal(labels, own.labels)
            else pd.Index(labels).get_indexer(own.labels)
            for labels, own, length in zip(merged, matrix.axes, lengths, strict=True)
        )
        target[np.ix_(*places)] = matrix.values
    names = (axis.name or usual for axis, usual in zip(first.axes, ("row", "column"), strict=True))
    return Part(
        tensor, [Axis("slice", _short_names(list(slices))), *map(Axis, names, merged, strict=True)]
    )


def _equal(first: Any, second: Any) -> bool:
    if first is None or second is None:
        return first is second
    return bool(first.tolist() == second.tolist())


def _merged_labels(slices: Mapping[str, Part], mode: int) -> Any:
    (leader, part), *others = slices.items()
    merged = first = part.axes[mode].labels
    length, what = part.values.shape[mode], ("row", "column")[mode]
    option = f"{what}_labels"
    for name, other in others:
        labels, count = other.axes[mode].labels, other.values.shape[mode]
        if (first is None) != (labels is None):
            raise Unclear(
                f"{name} and {leader} cannot be matched: only one has {what} labels.", "leave_out"
            )
        if first is None and count != length:
            raise Unclear(
                f"{name} has {count} {what}s and {leader} has {length}, "
                "with no labels to match them by.",
                "leave_out",
            )
        if _equal(labels, first):
            continue
        if len(set(labels)) < count or len(set(first)) < length:
            raise InputError(f"{name} and {leader} cannot be matched: a {what} label occurs twice.")
        is_new = ~pd.Index(labels).isin(first)
        is_mixed = (labels.dtype.kind == "U") != (first.dtype.kind == "U")
        if is_mixed or 2 * (count - is_new.sum()) <= min(count, length):
            raise Unclear(
                f"{name} has other {what} labels than {leader}, such as {labels[is_new][0]}.",
                option if labels.dtype.kind == "f" and not is_mixed else "leave_out",
            )
        merged = np.concatenate([merged, labels[~pd.Index(labels).isin(merged)]])
    if first is not None and len(merged) > length and merged.dtype.kind in "iuf":
        return np.sort(merged)[:: -1 if first[0] > first[-1] else 1]
    return merged


def by_sample(scans: Mapping[str, Part]) -> dict[str, Part]:
    """Single spectra as a matrix for each sample. A file is named for its sample, and numbered."""
    samples: dict[str, dict[str, Part]] = {}
    for name, scan in scans.items():
        if not (parts := re.fullmatch(r"(.*?)[#_ -]*(\d+)(\.\w+)?", name)):
            raise InputError(
                f"{name}: It is one spectrum, and its name does not number it within a sample."
            )
        own = samples.setdefault(parts[1].rstrip("/"), {})
        if own.setdefault(str(int(parts[2])), scan) is not scan:
            raise InputError(f"{name}: Another scan of its sample has the same number.")
    matrices = {}
    for sample, own in samples.items():
        values, (numbers, wavelengths, _) = stack(own)
        folder, _, last = sample.rpartition("/")
        name = folder if folder.endswith(last) and folder else sample
        matrices[name] = Part(
            values[..., 0], [Axis("scan", np.array(numbers.labels, int)), wavelengths]
        )
    return matrices


def _short_names(names: list[str]) -> list[str]:
    """Without the folder and the suffix that all share."""
    folder = posixpath.commonpath([name.lstrip("/") for name in names])
    suffixes = {PurePosixPath(name).suffix for name in names}
    suffix = suffixes.pop() if len(suffixes) == 1 else ""
    is_file_suffix = suffix[1:2].isalpha()
    return [
        n.removeprefix(folder + "/").removesuffix(suffix if is_file_suffix else "") for n in names
    ]

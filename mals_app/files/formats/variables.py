"""Tensors among a file's named variables, labelled by the vectors that lie beside them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from mals_core import InputError
from mals_core.limits import shape_text

from ...axes import Axis
from ..labelled import as_texts, labelled, likeliest_first, natural_key

_AXIS_NAME = re.compile(
    r"(^|_)(e[mx]|nm)|ax|wave|time|freq|label|name|list|mode|dim", re.IGNORECASE
)
_NO_AXIS_NAME = re.compile(r"^(dimx|size|shape|y|readme|evalme|descr.*|history)$", re.IGNORECASE)


def tensors_among(variables: Mapping[str, Any], prefix: str = "") -> dict[str, xr.DataArray]:
    return {
        prefix + name: labelled(value, axes_by_length(value.shape, variables))
        for name, value in variables.items()
        if is_real(value) and value.ndim >= 3
    }


def found_or_refused(
    found: dict[str, xr.DataArray], variables: Mapping[str, Any]
) -> dict[str, xr.DataArray]:
    """The tensors or, failing those, slices: the file's only matrix, or its numbered ones."""
    if found:
        return likeliest_first(found)
    arrays = {name: value for name, value in variables.items() if isinstance(value, np.ndarray)}
    matrices = {n: v for n, v in arrays.items() if is_real(v) and v.ndim == 2 and min(v.shape) > 1}
    if len({(re.sub(r"[0-9]", "", name), v.shape) for name, v in matrices.items()}) == 1:
        return {
            name: labelled(matrices[name], axes_by_length(matrices[name].shape, arrays))
            for name in sorted(matrices, key=natural_key(matrices))
        }
    for value in arrays.values():
        if value.ndim >= 3:
            labelled(value)  # raises, and says whether it is complex, text or empty
    listed = ", ".join(f"{n} ({shape_text(v.shape) or 1})" for n, v in list(arrays.items())[:6])
    raise InputError(f"It has no array of three or more ways{listed and ', only '}{listed}.")


def is_real(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size > 0


def axes_by_length(shape: Sequence[int], variables: Mapping[str, Any]) -> list[Axis]:
    """Where the length leaves a doubt, the axis gets no labels rather than wrong ones."""
    axes = []
    for length in shape:
        fitting: dict[tuple[bool, bool], list[Axis]] = {}
        for name, value in variables.items():
            labels = as_labels(value, length)
            if labels is None or _NO_AXIS_NAME.match(name) or list(shape).count(length) > 1:
                continue
            is_text, is_named = labels.dtype.kind == "U", bool(_AXIS_NAME.search(name))
            if is_text or (is_monotonic(labels) and (is_named or length >= 5)):
                fitting.setdefault((is_named, is_text), []).append(Axis(name, labels))
        likeliest = fitting[max(fitting)] if fitting else []
        axes.append(likeliest[0] if len(likeliest) == 1 else Axis())
    return axes


def as_labels(value: Any, length: int) -> Any:
    """A vector of `length` numbers or texts, or None. MATLAB keeps texts in cells, or padded."""
    if not isinstance(value, np.ndarray) or value.size != length or length not in value.shape:
        return None
    if value.dtype.kind == "O":
        cells = [np.asarray(cell) for cell in value.flat]
        if all(cell.dtype.kind in "UT" and cell.size == 1 for cell in cells):
            return np.array([cell.item() for cell in cells])
    if value.dtype.kind in "SUT":
        return np.array([text.strip() for text in as_texts(value.ravel())])
    return value.ravel() if is_real(value) and length > 1 else None


def is_monotonic(values: Any) -> bool:
    return bool((values[1:] > values[:-1]).all() or (values[1:] < values[:-1]).all())

"""MATLAB files, v4 to v7.3, with the structs and objects of the usual multiway toolboxes."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from scipy.io import loadmat
from scipy.io.matlab import matfile_version

from ...axes import Axis
from ..errors import as_damage
from ..labelled import labelled
from ..room import room_for_bytes
from ..tables.options import TableOptions
from .hdf5 import check_hdf5, on_disk
from .mat_elements import checked_and_inflated
from .toolbox import from_coordinates, from_factors
from .variables import as_labels, axes_by_length, found_or_refused, is_real, tensors_among

_DEEPEST = 4


def read_mat(_: str, data: bytes, __: TableOptions) -> dict[str, xr.DataArray]:
    with as_damage():
        loaded = load(data)
    variables = {name: value for name, value in loaded.items() if not name.startswith("__")}
    return found_or_refused(_search(variables, "", 0), variables)


def load(data: bytes) -> dict[str, Any]:
    """SciPy reads from memory; mat-io, which needs a path, adds v7.3 and class objects."""
    version = matfile_version(io.BytesIO(data))[0]
    plain, needs_matio = checked_and_inflated(data) if version == 1 else (data, version == 2)
    room_for_bytes(2 * len(plain))  # the arrays, and a copy where slices are stacked
    if not needs_matio:
        return dict(loadmat(io.BytesIO(plain)))
    from matio import load_from_mat

    with on_disk(data) as path:
        if version == 2:
            check_hdf5(path)
        return dict(load_from_mat(str(path)))


def _search(variables: Mapping[str, Any], prefix: str, depth: int) -> dict[str, xr.DataArray]:
    if (whole := _toolbox_object(variables)) is not None:
        return {prefix.rstrip(".") or "X": whole}
    found = tensors_among(variables, prefix)
    for name, value in variables.items():
        if (folded := _folded(value, variables.get("DimX"))) is not None:
            found[prefix + name] = labelled(folded, axes_by_length(folded.shape, variables))
        elif depth < _DEEPEST:
            for field in getattr(getattr(value, "dtype", None), "names", None) or ():
                if (slices := _folded(value[field], None)) is not None:
                    found[f"{prefix}{name}(:).{field}"] = labelled(slices)
            for suffix, members in _members(value).items():
                found |= _search(members, f"{prefix}{name}{suffix}", depth + 1)
    return found


def _members(value: Any) -> dict[str, Mapping[str, Any]]:
    """The variables inside an object, each struct of an array, or a cell array."""
    if isinstance(properties := getattr(value, "properties", None), dict):
        return {".": properties}
    if not isinstance(value, np.ndarray) or not value.dtype.hasobject:
        return {}
    if names := value.dtype.names:
        return {
            f"({place})." if value.size > 1 else ".": {name: struct[name] for name in names}
            for place, struct in enumerate(np.asarray(value).ravel(order="F"), 1)
        }
    return {"": {f"{{{place}}}": cell for place, cell in enumerate(value.ravel(order="F"), 1)}}


def _folded(value: Any, sizes: Any) -> Any:
    """The tensor that a matrix unfolds by DimX, or that a cell array holds slice by slice."""
    if is_real(value) and value.ndim == 2 and is_real(sizes) and sizes.size >= 3:
        shape = sizes.ravel().astype(np.float64)
        if value.shape == (shape[0], shape[1:].prod()):
            return value.reshape(shape.astype(np.intp), order="F")
    if _is_cell(value) and value.size > 1:
        shapes = {cell.shape if is_real(cell) else () for cell in value.flat}
        if len(shapes) == 1 and len(shape := shapes.pop()) == 2 and min(shape) > 1:
            return np.stack(list(value.ravel(order="F")))
    return None


def _toolbox_object(fields: Mapping[str, Any]) -> xr.DataArray | None:
    """Tensor Toolbox's sptensor and ktensor, and PLS_Toolbox's dataset."""
    if all(is_real(fields.get(name)) for name in ("subs", "vals", "size")) and _is_sparse(fields):
        shape = [int(length) for length in fields["size"].ravel()]
        tensor = from_coordinates(fields["subs"] - 1.0, fields["vals"].ravel(), shape)
    elif is_real(fields.get("lambda")) and _are_factors(fields.get("u"), fields["lambda"].size):
        tensor = from_factors(fields["lambda"].ravel(), list(fields["u"].flat))
    elif is_real(fields.get("data")) and _has_axis_cells(fields, (tensor := fields["data"]).ndim):
        axes = [_dataset_axis(fields, mode, n) for mode, n in enumerate(tensor.shape)]
        return labelled(tensor, axes) if tensor.ndim >= 3 else None
    else:
        return None
    return labelled(tensor) if tensor.ndim >= 3 else None


def _is_cell(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "O"


def _is_sparse(fields: Mapping[str, Any]) -> bool:
    return bool(fields["subs"].shape == (fields["vals"].size, fields["size"].size))


def _are_factors(value: Any, rank: int) -> bool:
    return _is_cell(value) and all(is_real(f) and f.shape[1:] == (rank,) for f in value.flat)


def _has_axis_cells(fields: Mapping[str, Any], ways: int) -> bool:
    cells: list[Any] = [fields.get("label"), fields.get("axisscale")]
    return all(_is_cell(each) and each.shape[:2] == (ways, 2) for each in cells)


def _dataset_axis(fields: Mapping[str, Any], mode: int, length: int) -> Axis:
    """Both fields are cells (mode, labels or their name, set)."""
    for field in ("label", "axisscale"):
        cells = fields[field]
        labels, name = cells.reshape(len(cells), 2, -1)[mode, :, 0]
        if (labels := as_labels(labels, length)) is not None:
            return Axis("".join(np.ravel(name).tolist()).strip(), labels)
    return Axis()

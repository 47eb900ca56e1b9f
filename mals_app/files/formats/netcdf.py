"""NetCDF, classic or HDF5-based, whatever its name says."""

import io
from typing import Any

import numpy as np
import xarray as xr

from mals_core import InputError

from ...axes import Axis
from ..errors import as_damage
from ..labelled import labelled, likeliest_first
from ..room import room_for_entries
from ..tables.options import TableOptions
from .hdf5 import check_hdf5, on_disk

# What unwritten entries hold when no _FillValue is declared. Bytes have none.
DEFAULT_FILLS = {
    "int16": -(2**15) + 1, "uint16": 2**16 - 1, "int32": -(2**31) + 1, "uint32": 2**32 - 1,
    "int64": -(2**63) + 2, "uint64": 2**64 - 2,
    "float32": 9.969209968386869e36, "float64": 9.969209968386869e36,
}  # fmt: skip


def read_netcdf(_: str, data: bytes, __: TableOptions) -> dict[str, xr.DataArray]:
    if data.startswith(b"CDF\x05"):
        raise InputError("It is in the CDF-5 variant; save it as NetCDF-4 or classic.")
    with as_damage():
        groups = _loaded(data)
    found = {}
    for path, group in groups.items():
        for name, array in group.data_vars.items():
            if array.ndim >= 3 and array.dtype.kind in "biuf" and array.size:
                key = f"{path}/{name}".lstrip("/").replace("__xarray_dataarray_variable__", "array")
                axes = [_axis(groups, path, str(dimension)) for dimension in array.dims]
                found[key] = labelled(_unpacked(array.variable), axes)
    if not found:
        raise InputError("It has no numeric variable of three or more dimensions.")
    return likeliest_first(found)


def _loaded(data: bytes) -> dict[str, xr.Dataset]:
    # Times stay numbers, with their unit in the axis's name: not every calendar has dates.
    raw: dict[str, Any] = {"decode_times": False, "mask_and_scale": False}
    if data.startswith(b"CDF"):
        groups = {"/": xr.open_dataset(io.BytesIO(data), engine="scipy", **raw)}
    else:
        with on_disk(data) as file:
            check_hdf5(file)
        groups = xr.open_groups(io.BytesIO(data), engine="h5netcdf", phony_dims="sort", **raw)
    for group in groups.values():
        for variable in group.variables.values():
            if variable.ndim == 1 or (variable.ndim >= 3 and variable.dtype.kind in "biuf"):
                room_for_entries(variable.shape, 28)  # as stored, unpacked, and with its gaps
                variable.load()
    for group in groups.values():
        group.close()
    return groups


def _unpacked(variable: xr.Variable[Any, Any]) -> Any:
    """By the CF rules, under which fill values and the valid range are in the stored units."""
    stored, about = variable.values, variable.attrs
    values = xr.decode_cf(xr.Dataset({"v": variable}), decode_times=False, decode_coords=False)[
        "v"
    ].values
    is_invalid = np.zeros(stored.shape, bool)
    if "_FillValue" not in about and stored.dtype.name in DEFAULT_FILLS:
        is_invalid |= stored == DEFAULT_FILLS[stored.dtype.name]
    ends = about.get("valid_min", -np.inf), about.get("valid_max", np.inf)
    bounds = np.ravel(about.get("valid_range", ends))
    if bounds.dtype.kind in "iuf" and bounds.size == 2:
        if about.get("_Unsigned") == "true" and stored.dtype.kind == "i":
            stored = stored.astype(f"u{stored.dtype.itemsize}")
            bounds = np.where(
                np.isfinite(bounds) & (bounds < 0), bounds + 2.0 ** (8 * stored.itemsize), bounds
            )
        # Against the rules, packed whole numbers often come with a range in unpacked fractions.
        given = [about[name] for name in ("valid_range", "valid_min", "valid_max") if name in about]
        is_unpacked = stored.dtype.kind in "iu" and any(
            np.asarray(x).dtype.kind == "f" for x in given
        )
        judged = values if is_unpacked else stored
        is_invalid |= (judged < bounds[0]) | (judged > bounds[1])
    return np.where(is_invalid, np.nan, values) if is_invalid.any() else values


def _axis(groups: dict[str, xr.Dataset], path: str, dimension: str) -> Axis:
    """The dimension's coordinate, from this group or one above it; or names that go with it."""
    length = groups[path].sizes[dimension]
    for above in sorted(
        (p for p in groups if f"{path}/".startswith(f"{p.rstrip('/')}/")), reverse=True
    ):
        along = {
            name: variable
            for name, variable in groups[above].variables.items()
            if variable.dims == (dimension,) and variable.size == length
        }
        own = along.get(dimension)
        if own is None or any(np.array_equal(own, np.arange(length) + first) for first in (0, 1)):
            names = (
                v for v in along.values() if v.dtype.kind in "OSU" and len(set(v.values)) == length
            )
            own = next(names, own)
        if own is not None:
            unit = str(own.attrs.get("units", ""))
            return Axis(
                dimension if unit in ("", "1") else f"{dimension} ({unit})",
                _unpacked(own) if "scale_factor" in own.attrs else own.values,
            )
    return Axis("" if dimension.startswith("phony_dim") else dimension)

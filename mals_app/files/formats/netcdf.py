"""NetCDF, classic or HDF5-based, whatever its name says."""

import io

import numpy as np
import xarray as xr

from mals_core import InputError
from mals_core.limits import check_entries

from ...axes import Axis
from ..labelled import labelled, likeliest_first
from .hdf5 import check_hdf5, on_disk

# What unwritten entries hold when no _FillValue is declared.
DEFAULT_FILLS = {"int16": -32767, "int32": -2147483647}
FLOAT_FILL = 9.969209968386869e36


def read_netcdf(data: bytes) -> dict[str, xr.DataArray]:
    # Times stay numbers, with their unit in the axis's name: not every calendar has dates.
    if data.startswith(b"CDF\x05"):
        raise InputError("It is in the CDF-5 variant; save it as NetCDF-4 or classic.")
    if data.startswith(b"CDF"):
        groups = {"/": xr.open_dataset(io.BytesIO(data), engine="scipy", decode_times=False)}
    else:
        with on_disk(data) as file:
            check_hdf5(file)
        groups = xr.open_groups(
            io.BytesIO(data), engine="h5netcdf", decode_times=False, phony_dims="sort"
        )
    found = {}
    for path, group in groups.items():
        for name, array in group.data_vars.items():
            if array.ndim >= 3 and array.dtype.kind in "biuf" and array.size:
                check_entries(array.shape)
                fill = DEFAULT_FILLS.get(array.dtype.name, FLOAT_FILL)
                values = np.where(array.values == fill, np.nan, array.values)
                key = f"{path}/{name}".lstrip("/").replace("__xarray_dataarray_variable__", "array")
                found[key] = labelled(values, [_axis(groups, path, str(d)) for d in array.dims])
    for group in groups.values():
        group.close()
    if not found:
        raise InputError("It has no numeric variable of three or more dimensions.")
    return likeliest_first(found)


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
            return Axis(dimension if unit in ("", "1") else f"{dimension} ({unit})", own.values)
    return Axis("" if dimension.startswith("phony_dim") else dimension)

""".npy and .npz, never with pickle."""

import io
from typing import IO, Any

import numpy as np
import xarray as xr
from numpy.lib import format as npy

from mals_core import InputError

from ..containers import check_size, open_zip
from ..errors import as_damage
from ..room import room_for_entries
from ..tables.options import TableOptions
from .variables import found_or_refused, tensors_among


def _load(stream: IO[bytes]) -> Any:
    """The array, or None if it is pickled. Its header is checked before anything is allocated."""
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    room_for_entries(shape, dtype.itemsize)
    check_size(int(np.prod(shape)) * dtype.itemsize)
    stream.seek(0)
    return None if dtype.hasobject else npy.read_array(stream, allow_pickle=False)


def _tensors(variables: dict[str, Any]) -> dict[str, xr.DataArray]:
    if variables and all(value is None for value in variables.values()):
        raise InputError("It holds pickled Python objects, which are never loaded.")
    return found_or_refused(tensors_among(variables), variables)


def read_npy(_: str, data: bytes, __: TableOptions) -> dict[str, xr.DataArray]:
    with as_damage():
        array = _load(io.BytesIO(data))
    return _tensors({"array": array})


def read_npz(_: str, data: bytes, __: TableOptions) -> dict[str, xr.DataArray]:
    return _tensors(variables_of(data))


def variables_of(data: bytes) -> dict[str, Any]:
    with open_zip(data) as archive, as_damage():
        names = [name for name in archive.namelist() if name.endswith(".npy")]
        return {name.removesuffix(".npy"): _load(archive.open(name)) for name in names}

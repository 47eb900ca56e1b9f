"""From the files of one upload to labelled arrays."""

from __future__ import annotations

import os.path
from collections.abc import Mapping
from importlib import import_module
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from mals_core import InputError

from .containers import check_size, unpack
from .errors import blaming
from .options import TableOptions

if TYPE_CHECKING:
    import xarray as xr

    from .tables.grid import Grid

# By suffix: the module and the function that turn a file's bytes into its arrays.
BINARY_READERS = {
    ".npy": ("numpy_files", "read_npy"),
    ".npz": ("numpy_files", "read_npz"),
    ".mat": ("matlab", "read_mat"),
    **dict.fromkeys(
        (".nc", ".nc3", ".nc4", ".cdf", ".netcdf", ".h5", ".hdf5"), ("netcdf", "read_netcdf")
    ),
}
WORKBOOKS = (".xlsx", ".xlsm")


def read(
    files: Mapping[str, bytes], options: TableOptions | None = None
) -> dict[str, xr.DataArray]:
    """Each array of three or more ways in the files, the likeliest first.

    Raises InputError, with a sentence that names the file and the cause.
    """
    from .labelled import natural_key
    from .stacking import stack
    from .tables import read_tables

    options = options or TableOptions()
    check_size(sum(map(len, files.values())), "The upload takes")
    unpacked = _unpacked(files)
    arrays: dict[str, xr.DataArray] = {}
    grids: dict[str, Grid] = {}
    for name in sorted(unpacked, key=lambda name: natural_key(os.path.splitext(name)[0])):
        with blaming(name):
            found, tables = _read_one(name, unpacked[name], options)
        several = len(unpacked) > 1
        arrays |= {_joined(name, key, several, len(found)): array for key, array in found.items()}
        grids |= {_joined(name, key, several, len(tables)): grid for key, grid in tables.items()}
    arrays |= read_tables(grids, options)

    tensors = {name: array for name, array in arrays.items() if array.ndim >= 3}
    matrices = {name: array for name, array in arrays.items() if array.ndim == 2}
    if len(matrices) > 1:
        return {f"{len(matrices)} slices": stack(matrices)} | tensors
    if not tensors:
        raise InputError(
            f"{', '.join(files) or 'The upload'}: It holds one matrix at most. A tensor needs a "
            "third way: upload all slices together, or a table with three label columns."
        )
    return tensors


def _joined(file: str, key: str, several_files: bool, keys: int) -> str:
    if keys == 1 and (several_files or not key or key == "array"):
        return file
    return f"{file}: {key}" if several_files else key


def _unpacked(files: Mapping[str, bytes]) -> dict[str, bytes]:
    unpacked: dict[str, bytes] = {}
    size = 0
    for name, data in files.items():
        with blaming(name):
            for member, content in unpack(name, data).items():
                unpacked[f"{name}/{member}" if member in unpacked else member] = content
                size += len(content)
                check_size(size)
    return unpacked


def _read_one(
    name: str, data: bytes, options: TableOptions
) -> tuple[dict[str, xr.DataArray], dict[str, Grid]]:
    """A file's arrays, or else its tables, whose layout depends on the other files."""
    from .formats import toolbox
    from .labelled import labelled
    from .tables import sources

    suffix = PurePosixPath(name).suffix.lower()
    if not data:
        raise InputError("It is empty.")
    if suffix in BINARY_READERS:
        module, function = BINARY_READERS[suffix]
        return getattr(import_module(f".formats.{module}", __package__), function)(data), {}
    if suffix in WORKBOOKS:
        return {}, sources.from_workbook(name, data, options)
    text = sources.decode(data)
    if toolbox.has_toolbox_header(text):
        return {"": labelled(toolbox.read_toolbox_text(text))}, {}
    if suffix == ".tns":
        return {"": labelled(toolbox.read_frostt(text))}, {}
    return {}, {"": sources.from_text(name, text, options)}

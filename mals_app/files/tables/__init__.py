"""Tables in text files and workbooks: a long table, or one matrix for each slice."""

import re
from contextlib import suppress

import xarray as xr

from mals_core import InputError

from ..errors import blaming
from ..options import TableOptions
from .grid import Grid
from .long import read_long
from .matrices import read_matrices

_ABOUT_THE_DATA = re.compile(r"(^|/|: )(info|meta ?data|notes|readme)(\.\w+)?$", re.IGNORECASE)


def read_tables(grids: dict[str, Grid], options: TableOptions) -> dict[str, xr.DataArray]:
    """One table must be long. Several are slices, unless they plainly are long tables."""
    grids = {n: grid for n, grid in grids.items() if not _ABOUT_THE_DATA.search(n)} or grids
    arrays: dict[str, xr.DataArray] = {}
    matrices = {}
    for name, grid in grids.items():
        if len(grids) == 1:
            with blaming(grid.source):
                return read_long(grid, options)
        found = {}
        with blaming(grid.source), suppress(InputError):
            found = read_long(grid, options, only_if_plain=True)
        for place, (column, array) in enumerate(found.items()):
            arrays[f"{name}: {column}" if place else name] = array
        if not found:
            matrices[name] = grid
    beside_a_tensor = any(array.ndim >= 3 for array in arrays.values())
    return arrays if beside_a_tensor else arrays | read_matrices(matrices, options)

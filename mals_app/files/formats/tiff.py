"""Stacks of images: the pages of a TIFF file are its first axis."""

import io

import numpy as np
import tifffile
import xarray as xr

from mals_core.limits import check_entries

from ...axes import Axis
from ..errors import as_damage
from ..labelled import labelled
from ..room import room_for_entries
from ..tables.options import TableOptions

_AXES = {
    "T": "time",
    "Z": "depth",
    "C": "channel",
    "S": "colour",
    "Y": "y",
    "X": "x",
    "E": "wavelength",
}


def read_tiff(_: str, data: bytes, __: TableOptions) -> dict[str, xr.DataArray]:
    """A file of single images that were written one by one gives them as slices."""
    # Without this, an OME description could have other files opened.
    with as_damage(), tifffile.TiffFile(io.BytesIO(data), _multifile=False) as file:
        for series in file.series:
            room_for_entries(series.shape, 2 * series.dtype.itemsize)
        check_entries([sum(int(series.size) for series in file.series)])
        arrays = [(np.asarray(series.asarray()), series.axes) for series in file.series]
        if not arrays:
            raise ValueError("no image")
    return {
        f"image {number}" if len(arrays) > 1 else "array": labelled(
            values, [Axis(_AXES.get(letter, "page")) for letter in axes]
        )
        for number, (values, axes) in enumerate(arrays, 1)
    }

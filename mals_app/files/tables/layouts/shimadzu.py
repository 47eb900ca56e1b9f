"""Shimadzu: the RF-6000's matrix under "RawData", and the RF-5301's scans one under another."""

from dataclasses import replace

import numpy as np

from ....axes import Axis
from ..cells import NUMBER
from ..grid import Grid
from ..options import TableOptions
from .known import EMISSION, EXCITATION, Known, matrix_under


def shimadzu(grid: Grid) -> Known | None:
    if ["RawData", ""] in grid.top:
        return Known(
            "Shimadzu", matrix_under(grid.top.index(["RawData", ""]) + 2), (EXCITATION, EMISSION)
        )
    rows = np.flatnonzero(grid.extents)
    if len(rows) < 6 or (grid.extents[rows] != 2).any() or (grid.kinds[rows, :2] != NUMBER).any():
        return None
    wavelengths = grid.numbers(rows, 0)
    length = int(np.argmax(np.diff(wavelengths) <= 0)) + 1
    if (
        length < 3
        or len(rows) % length
        or (wavelengths.reshape(-1, length) != wavelengths[:length]).any()
    ):
        return None
    options = TableOptions(row_labels=True, layout="matrix", header_line=0)
    return Known(
        "Shimadzu",
        options,
        amend=lambda plan: replace(
            plan, scans=Axis("scan", np.arange(len(plan.rows)) // length + 1)
        ),
    )

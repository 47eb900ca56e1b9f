"""Edinburgh Instruments: lines of settings with a cell for each scan, and then the numbers."""

import numpy as np

from ..cells import NUMBER
from ..grid import Grid
from .known import EMISSION, EXCITATION, Known, matrix_under


def edinburgh(grid: Grid) -> Known | None:
    settings = dict(grid.top)
    if not {"Labels", "Type", "Fixed/Offset"} <= settings.keys():
        return None
    header = grid.top.index(["Fixed/Offset", settings["Fixed/Offset"]])
    first = header + int(np.argmax(grid.kinds[header:, 0] == NUMBER))
    axes = (EXCITATION, EMISSION) if "Excitation" in settings["Type"] else (EMISSION, EXCITATION)
    return Known("Edinburgh", matrix_under(header + 1, first + 1), axes)

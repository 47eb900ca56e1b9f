"""Horiba's Aqualog: a matrix with a line of units, or x, y and z columns."""

import re
from dataclasses import replace

from ..grid import Grid
from ..options import TableOptions
from .known import EMISSION, EXCITATION, Known, matrix_under

ABSORBANCE = re.compile(r"(ABS|Abs Spectra Graphs?)\.dat$")


def aqualog(grid: Grid) -> Known | None:
    if len(grid.top) < 3 or grid.top[1][0] != "nm":
        return None
    if grid.top[1][1] == "" and grid.has_numbers[0]:
        return Known("Aqualog", matrix_under(1))
    if grid.top[1][1] != "nm" or grid.extents.max() != 3:
        return None
    roles = (1, "label"), (2, "label"), (3, "value")
    options = TableOptions(
        layout="long", header_line=0, first_line=int(grid.has_numbers.argmax()) + 1, roles=roles
    )
    return Known(
        "Aqualog",
        options,
        amend=lambda plan: replace(
            plan, headings=[EXCITATION, EMISSION, "value", *plan.headings[3:]]
        ),
    )

"""PerkinElmer's ASCII spectra: the settings, and one scan under "#DATA", in a file of its own."""

from dataclasses import replace

from ..grid import Grid
from .known import Known, matrix_under


def perkinelmer(grid: Grid) -> Known | None:
    firsts = [first for first, _ in grid.top]
    if not firsts[0].startswith("PE") or "#DATA" not in firsts:
        return None
    options = matrix_under(0, firsts.index("#DATA") + 2)
    return Known(
        "PerkinElmer", options, ("wavelength (nm)", ""), lambda plan: replace(plan, is_scan=True)
    )

"""Hitachi's F-series: the settings, and then the matrix under "Data points"."""

from ..grid import Grid
from .known import Known, matrix_under

_JAPANESE = "ﾃﾞｰﾀﾘｽﾄ"
# The Japanese heading too, and as it looks before the user has chosen its encoding.
_HEADINGS = "data points", _JAPANESE, _JAPANESE.encode("cp932").decode("latin-1").lower()


def hitachi(grid: Grid) -> Known | None:
    for row, (first, second) in enumerate(grid.top[:-1]):
        if first.lower() in _HEADINGS and not second and not grid.top[row + 1][0]:
            return Known("Hitachi", matrix_under(row + 2))
    return None

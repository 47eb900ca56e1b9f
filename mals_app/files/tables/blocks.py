"""Finding a matrix among titles, units and notes."""

from dataclasses import replace

import numpy as np

from mals_core import InputError

from ..formats.variables import is_monotonic
from .grid import EMPTY, NUMBER, TEXT, Grid


def block_of(grid: Grid) -> Grid:
    """The header and the body, without titles above, a line of units, and notes below."""
    grid = _without_repeated_axis(_without_numeric_title(grid))
    numbers, texts = ((grid.kinds[:, 1:] == kind).sum(axis=1) for kind in (NUMBER, TEXT))
    if not (numbers > texts).any():
        raise InputError("It holds no matrix of numbers.")
    extents = grid.extents
    width = int(extents[numbers > texts].max())
    leading = grid.kinds[np.arange(len(extents)), (grid.kinds != EMPTY).argmax(axis=1)]
    is_short = extents < width - (
        (numbers == 0) & (texts >= max(2, width - 2))
    )  # R omits the corner
    is_note = (leading == TEXT) & is_short
    table = np.flatnonzero(~is_note)
    first_number = int(np.flatnonzero(~is_note & (numbers > texts))[0])
    body_has_names = (grid.kinds[table[table >= first_number], 0] == TEXT).mean() > 0.5

    # Of several lines of text, the header is the one that tells the columns apart.
    above = [row for row in table if row < first_number and texts[row]]
    distinct = [
        row for row in above if len(set(grid.codes[row, 1 : extents[row]])) == extents[row] - 1
    ]
    header = distinct[:1] or above[:1]
    if (
        grid.kinds[first_number, 0] != NUMBER
        and not body_has_names
        and (above or grid.kinds[first_number, 0] == TEXT)
    ):
        header = []  # that line of numbers is the header
    if body_has_names and (header or grid.kinds[first_number, 0] == EMPTY):
        # Here a short line that begins with text is a row whose last cells are missing.
        begin = max(above, default=first_number - 1) + 1
        end = max(table[-1], int(np.flatnonzero(numbers > texts)[-1]))
        rows = np.arange(begin, end + 1)
    else:
        rows = np.arange(min(r for r in table if r not in above), table[-1] + 1)
        rows = rows[~is_note[rows] | (numbers[rows] > 0) | body_has_names]
        if len(rows) > 2 and numbers[rows[1]] == 0 and texts[rows[1]] and not header:
            rows = np.delete(rows, 1)
    block = grid.part(np.array([*header, *rows]))
    if header and extents[header[0]] == width - 1 and grid.kinds[header[0], 0] != EMPTY:
        block = block.part(columns=slice(width)).with_header_moved_right()
    filled = np.flatnonzero((block.kinds != EMPTY).any(axis=0))
    return block.part(columns=slice(filled[0], filled[-1] + 1))


def _without_numeric_title(grid: Grid) -> Grid:
    """A year or the matrix's size, alone above full lines."""
    extent, width = grid.extents[0], grid.codes.shape[1]
    is_whole = (grid.vocabulary.numbers[grid.codes[0, :extent]] % 1 == 0).all()
    is_title = (
        is_whole and extent <= 2 and 2 * extent < width and (grid.extents[1:3] == width).all()
    )
    return grid.part(slice(1, None)) if is_title else grid


def _without_repeated_axis(grid: Grid) -> Grid:
    """Some spectrometers write the wavelengths again before each scan, under the scan's name."""
    width = grid.codes.shape[1]
    is_full = (grid.kinds[:, ::2] == NUMBER).all(axis=1)
    axes = grid.vocabulary.numbers[grid.codes[is_full, ::2]]
    if width % 2 or min(axes.shape) < 2 or not is_monotonic(axes[:, 0]) or np.ptp(axes, 1).any():
        return grid
    codes = grid.codes.copy()
    names = ~is_full & (grid.kinds[:, 1::2] == EMPTY).all(axis=1) & (grid.extents == width - 1)
    codes[names, 1::2] = codes[names, ::2]
    return replace(grid, codes=codes).part(columns=np.array([0, *range(1, width, 2)]))

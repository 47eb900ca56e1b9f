"""One matrix a table, with or without row and column labels.

Text or an empty corner shows a label at once. Labels that are numbers are told from data by
looking at all slices together.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from mals_core import InputError
from mals_core.arrays import Array

from ..errors import blaming
from ..labelled import Axis, labelled
from ..options import TableOptions
from ..variables import is_monotonic
from .grid import EMPTY, NUMBER, TEXT, TOTAL, Grid


def read_matrices(grids: dict[str, Grid], options: TableOptions) -> dict[str, xr.DataArray]:
    blocks = {}
    for name, grid in grids.items():
        with blaming(grid.source):
            blocks[name] = _block(grid)
    numbers = [block.vocabulary.numbers[block.codes] for block in blocks.values()]
    numeric_header = _start_with_labels([matrix[:2, 1:] for matrix in numbers])
    numeric_side = _start_with_labels([matrix[1:, :2].T for matrix in numbers])
    if all(map(_has_empty_corner, blocks.values())):
        numeric_header = numeric_side = True
    matrices = {}
    for name, block in blocks.items():
        header, side = _evident_labels(block)
        header = (
            header or numeric_header if options.column_labels is None else options.column_labels
        )
        side = side or numeric_side if options.row_labels is None else options.row_labels
        with blaming(block.source):
            matrices[name] = _matrix(block, header, side)
    return matrices


def _block(grid: Grid) -> Grid:
    """The header and the body, without titles above, a line of units, and notes below."""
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
        block.codes[0, :width] = np.roll(block.codes[0, :width], 1)
    filled = np.flatnonzero((block.vocabulary.kinds[block.codes] != EMPTY).any(axis=0))
    return block.part(columns=slice(filled[0], filled[-1] + 1))


def _has_empty_corner(block: Grid) -> bool:
    empty = block.kinds == EMPTY
    return bool(empty[0, 0] and not empty[0, 1:].any() and not empty[1:, 0].any())


def _evident_labels(block: Grid) -> tuple[bool, bool]:
    """Whether the first row, and the first column, can only be labels."""
    corner, top, side = block.kinds[0, 0], block.kinds[0, 1:], block.kinds[1:, 0]
    top_is_text, side_is_text = (bool(2 * (line == TEXT).sum() > len(line)) for line in (top, side))
    if corner == TEXT and not top_is_text and not side_is_text:
        return True, True
    if _has_empty_corner(block):
        numbers = block.vocabulary.numbers[block.codes]
        in_order = is_monotonic(numbers[0, 1:]) and is_monotonic(numbers[1:, 0])
        if top_is_text or side_is_text or in_order:
            return True, True
    return top_is_text, side_is_text


def _start_with_labels(openings: list[Array]) -> bool:
    """Whether every slice's first line looks like an axis in a way that its second does not."""
    if not openings or any(min(opening.shape) < 2 for opening in openings):
        return False

    def alike(lines: list[Array]) -> bool:
        ranked = np.unique(lines[0])
        return len(ranked) == len(lines[0]) and all(
            np.array_equal(np.sort(x), ranked) for x in lines
        )

    def evenly_spaced(lines: list[Array]) -> bool:
        return all(
            len(x) > 3 and x[0] != x[1] and np.allclose(np.diff(x), x[1] - x[0], atol=0)
            for x in lines
        )

    def long_and_ordered(lines: list[Array]) -> bool:
        return all(len(x) >= 8 and is_monotonic(x) for x in lines)

    first, second = ([opening[line] for opening in openings] for line in (0, 1))
    tests: tuple[Callable[[list[Array]], bool], ...] = (alike, evenly_spaced, long_and_ordered)
    return any(test(first) and not test(second) for test in tests)


def _matrix(block: Grid, header: bool, side: bool) -> xr.DataArray:
    body = block.part(slice(int(header), None), slice(int(side), None))
    values = body.values()
    lines = (
        block.codes[int(header) :, 0] if side else None,
        block.codes[0, int(side) :] if header else None,
    )
    axes = []
    for mode, codes in enumerate(lines):
        if codes is None:
            axes.append(Axis())
            continue
        keep = _without_padding_and_total(block, codes, np.moveaxis(values, mode, 0))
        values = values.compress(keep, axis=mode)
        axes.append(Axis("", block.labels(codes[keep])))
    layout = {(1, 1): "row and column", (1, 0): "column", (0, 1): "row", (0, 0): "no"}[header, side]
    return labelled(values, axes, layout=f"Each slice was read with {layout} labels.")


def _without_padding_and_total(block: Grid, codes: Any, lines: Array) -> Any:
    """Which labelled lines are data: not a blank spacer, nor a last line that sums the others."""
    unlabelled = block.vocabulary.kinds[codes] == EMPTY
    keep = ~(unlabelled & np.isnan(lines).all(axis=1))
    if (unlabelled & keep).any():
        raise InputError("A row or column of numbers has no label, while the others have one.")
    if TOTAL.fullmatch(block.texts(codes[-1:])[0]):
        keep[-1] = not np.allclose(
            np.nan_to_num(lines[-1]), np.nansum(lines[:-1], axis=0), rtol=1e-2
        )
    return keep

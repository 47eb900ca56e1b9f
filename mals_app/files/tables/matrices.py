"""One matrix a table, with or without row and column labels.

Text or an empty corner shows a label at once. Labels that are numbers are told from data by
looking at all slices together.
"""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import xarray as xr

from mals_core import Array, InputError

from ...axes import Axis
from ..errors import blaming
from ..formats.variables import is_monotonic
from ..labelled import labelled
from ..options import TableOptions
from .blocks import block_of
from .grid import EMPTY, NUMBER, TEXT, TOTAL, Grid


def read_matrices(grids: dict[str, Grid], options: TableOptions) -> dict[str, xr.DataArray]:
    blocks = {}
    for name, grid in grids.items():
        with blaming(grid.source):
            blocks[name] = block_of(grid)
    if _lack_their_corner(blocks.values()):
        blocks = {name: block.with_header_moved_right() for name, block in blocks.items()}
    if options.row_labels is None and _count_rows_before_labels(blocks.values()):
        blocks = {name: block.part(columns=slice(1, None)) for name, block in blocks.items()}
    numbers = [block.numbers for block in blocks.values()]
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
        _check_gaps(next(iter(blocks.values())), block, (side, header))
    return matrices


def _lack_their_corner(blocks: Collection[Grid]) -> bool:
    """R writes a header that is one cell short. If it is numbers, it looks like a row of data."""
    return all(
        block.kinds[0, 0] == NUMBER and block.kinds[0, -1] == EMPTY for block in blocks
    ) and _start_with_labels([np.array([b.numbers[0, :-1], b.numbers[-1, 1:]]) for b in blocks])


def _count_rows_before_labels(blocks: Collection[Grid]) -> bool:
    """Whether R or pandas has numbered the rows of a table that has labels of its own."""
    return all(
        block.kinds[0, 0] == EMPTY
        and block.kinds[0, 1] == TEXT
        and (np.diff(block.numbers[1:, 0]) == 1).all()
        and np.isin(block.numbers[1:2, 0], (0, 1)).all()
        for block in blocks
    ) and _start_with_labels([block.numbers[1:, 1:3].T for block in blocks])


def _check_gaps(first: Grid, other: Grid, has_labels: tuple[bool, bool]) -> None:
    """Without labels, empty lines that are in different places could be gaps or missing data."""
    for mode, (a, b) in enumerate([(first.lines, other.lines), (first.places, other.places)]):
        same_size = first.size[mode] == other.size[mode] and len(a) == len(b)
        if not has_labels[mode] and same_size and (a != b).any():
            raise InputError(
                f"{other.source} and {first.source} have empty {('rows', 'columns')[mode]} in "
                "different places, and no labels. Write NaN in them if they are missing data, or "
                "else delete them."
            )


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
        in_order = is_monotonic(block.numbers[0, 1:]) and is_monotonic(block.numbers[1:, 0])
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
    """Which labelled lines are data: not a blank spacer, nor a last line of sums or means."""
    unlabelled = block.vocabulary.kinds[codes] == EMPTY
    keep = ~(unlabelled & np.isnan(lines).all(axis=1))
    if (unlabelled & keep).any():
        raise InputError("A row or column of numbers has no label, while the others have one.")
    last = block.texts(codes[-1:])[0]
    if (is_mean := last.lower() in ("mean", "average")) or TOTAL.fullmatch(last):
        count = np.maximum(np.isfinite(lines[:-1]).sum(axis=0), 1) if is_mean else 1
        summary = np.nansum(lines[:-1], axis=0) / count
        keep[-1] = not np.allclose(np.nan_to_num(lines[-1]), summary, rtol=1e-2)
    return keep

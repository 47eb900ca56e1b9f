"""A matrix for each slice, with or without row and column labels.

Text shows a label at once. Labels that are numbers are told from data by looking at all slices
together: their first lines are alike in a way that their second lines are not.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mals_core import Array

from ...errors import Unclear
from ...formats.variables import is_monotonic
from ..cells import EMPTY, NUMBER, TEXT
from ..options import Role, TableOptions
from ..plan import Plan
from .block import Block
from .columns import with_summary_column_left_out


def propose_matrices(blocks: Sequence[Block], options: TableOptions) -> list[Plan]:
    left = min(int((b.grid.kinds[b.rows] != EMPTY).any(axis=0).argmax()) for b in blocks)
    if options.row_labels is None and all(_counts_rows(block, left) for block in blocks):
        return [
            _plan(block, left + 1, True, block.width, {left: "it counts the rows"})
            for block in blocks
        ]
    has_corner = all(_has_empty_corner(block, left) for block in blocks) and len(blocks) > 1
    if _has_header([b for b in blocks if b.header is None], left, has_corner, options):
        blocks = [b.under_its_first_row() if b.header is None else b for b in blocks]
    side = options.row_labels
    if side is None:
        side = any(_has_evident_side(block, left) for block in blocks) or _are_labels(
            [b.grid.numbers(b.rows, slice(left, left + 2)).T for b in blocks],
            "column",
            "row_labels",
        )
    blocks = blocks if side else _aligned(blocks)
    widest = max(block.width for block in blocks)
    return [_plan(block, left, side, widest, {}) for block in blocks]


def _plan(block: Block, left: int, side: bool, widest: int, beside: dict[int, str]) -> Plan:
    grid, headings, rows = block.grid, block.headings(), block.rows
    is_filled = (grid.kinds[rows] != EMPTY).any(axis=0)
    if block.header is None:  # a column that is blank in this slice alone keeps its place
        is_value = np.arange(len(headings)) < widest
    else:
        is_value = is_filled | np.array([bool(heading) for heading in headings])
        is_remark = block.is_text & ~(grid.kinds[rows] == NUMBER).any(axis=0)
        is_value &= ~np.logical_and.accumulate((is_remark | ~is_value)[::-1])[::-1]
    roles = [
        Role.VALUE if used and place >= left else Role.LEFT_OUT
        for place, used in enumerate(is_value)
    ]
    if side:
        roles[left], rows = Role.LABEL, rows[grid.extents[rows] > 0]
    plan = Plan("matrix", block.header, rows, headings, roles, (), block.above, block.below, beside)
    return with_summary_column_left_out(grid, plan)


def _counts_rows(block: Block, left: int) -> bool:
    """Whether R or pandas has numbered the rows of a table that has labels of its own."""
    if block.header is None or block.width < left + 3:
        return False
    corner, name = block.headings()[left : left + 2]
    numbers = block.grid.numbers(block.rows, slice(left, left + 3)).T
    counts = not corner and numbers[0, 0] in (0, 1) and bool((np.diff(numbers[0]) == 1).all())
    has_labels = block.is_text[left + 1] or (
        is_monotonic(numbers[1]) and not is_monotonic(numbers[2]) and len(block.rows) > 4
    )
    return counts and bool(has_labels and name[:1].isalpha())


def _has_empty_corner(block: Block, left: int) -> bool:
    kinds = block.grid.kinds[block.rows, left : block.width]
    is_framed = (kinds[0, 1:] != EMPTY).all() and (kinds[1:, 0] != EMPTY).all()
    return bool(kinds[0, 0] == EMPTY and is_framed and block.header is None)


def _has_header(bare: Sequence[Block], left: int, has_corner: bool, options: TableOptions) -> bool:
    """Of slices whose first line is numbers."""
    if options.column_labels is not None or options.header_line == 0 or options.first_line:
        return bool(options.column_labels)
    if not bare or any(len(block.rows) < 2 for block in bare):
        return False
    openings = []
    for block in bare:
        top, second = block.grid.numbers(block.rows[:2], slice(left, block.width))
        openings.append(np.array([top[:-1] if block.lacks_corner else top[1:], second[1:]]))
    in_order = all(
        _has_empty_corner(b, left) and is_monotonic(o[0])
        for b, o in zip(bare, openings, strict=True)
    )
    return (has_corner and in_order) or _are_labels(openings, "line", "column_labels")


def _has_evident_side(block: Block, left: int) -> bool:
    if block.is_text[left]:
        return True
    if block.header is None:
        return False
    corner, *others = block.grid.kinds[block.header, left : block.width]
    return not block.headings()[left] or (corner == TEXT and TEXT not in others[:-1] + others[:1])


def _aligned(blocks: Sequence[Block]) -> list[Block]:
    """With no labels, a first or last row that is blank in some slices only keeps its place."""
    spare = np.array([_blank_rows_around(block) for block in blocks])
    return [
        replace(
            block,
            rows=np.r_[
                block.rows[0] - above : block.rows[0],
                block.rows,
                block.rows[-1] + 1 : block.rows[-1] + 1 + below,
            ],
        )
        for block, (above, below) in zip(blocks, spare - spare.min(axis=0), strict=True)
    ]


def _blank_rows_around(block: Block) -> list[int]:
    is_blank = (block.grid.extents == 0) & (block.grid.fields > 1)
    sides = is_blank[: block.rows[0]][::-1], is_blank[block.rows[-1] + 1 :]
    return [int(np.logical_and.accumulate(side).sum()) for side in sides]


def _identical(lines: Sequence[Array]) -> bool:
    ranked = np.sort(lines[0])
    varied = 2 * len(np.unique(ranked)) >= max(len(ranked), 3) or len(ranked) == 1
    return len(lines) > 1 and varied and all(np.array_equal(np.sort(x), ranked) for x in lines)


def _ordered_and_shared(lines: Sequence[Array]) -> bool:
    return len(lines) > 1 and all(
        len(x) > 1
        and is_monotonic(x)
        and 2 * np.isin(x, lines[0]).sum() > min(len(x), len(lines[0]))
        for x in lines
    )


def _evenly_spaced(lines: Sequence[Array]) -> bool:
    return all(
        len(x) > 3 and x[0] != x[1] and np.allclose(np.diff(x), x[1] - x[0], atol=0) for x in lines
    )


def _ordered_and_close(lines: Sequence[Array]) -> bool:
    """As the wavelengths of an instrument that was calibrated anew are."""
    first = lines[0]
    return len(first) > 3 and all(
        len(x) == len(first)
        and is_monotonic(x)
        and np.abs(x - first).max() < np.abs(np.diff(first)).min()
        for x in lines
    )


def _without_a_gap(opening: Array) -> Array:
    is_gap = np.isnan(opening[0])
    return opening[:, ~is_gap] if 4 * is_gap.sum() < len(is_gap) else opening


def _are_labels(openings: Sequence[Array], what: str, option: str) -> bool:
    """From each slice's first two lines, or columns."""
    if any(opening.shape[0] < 2 or not opening.shape[1] for opening in openings):
        return False
    # A label that was lost must not turn all the others into data.
    openings = [_without_a_gap(opening) for opening in openings]
    first, second = ([opening[place] for opening in openings] for place in (0, 1))
    tests: tuple[Callable[[Sequence[Array]], bool], ...]
    tests = _identical, _ordered_and_shared, _evenly_spaced, _ordered_and_close
    passed = False
    for test in tests:
        if test(first):
            if not test(second):
                return True
            passed = True
    if passed:
        raise Unclear(f"The first {what} of each slice could be labels or data.", option)
    return False

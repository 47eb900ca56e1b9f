"""Finding a long table's header and records among titles, units, totals and notes."""

from dataclasses import replace
from typing import Any

import numpy as np

from mals_core import Flags, InputError

from .grid import EMPTY, NUMBER, TEXT, TOTAL, Grid

_TOP = 200  # lines within which a header is looked for


def header_and_body(grid: Grid) -> tuple[list[str], Grid]:
    """The columns' names, made up if there is no header, and the records."""
    grid = grid.part(slice(_preamble(grid), None))
    numbers, filled = (grid.kinds == NUMBER).sum(axis=1), (grid.kinds != EMPTY).sum(axis=1)
    # A record may lack its last cell, the value, but a title or a note is shorter still.
    lengths = filled[numbers > 0]
    if not lengths.size:
        raise InputError("It holds no numbers.")
    usual = int(np.bincount(lengths, weights=lengths).argmax())
    is_wide = filled >= min(3, usual)
    first = int(np.flatnonzero((numbers > 0) & (filled >= min(usual, max(3, usual // 2))))[0])
    last = int(np.flatnonzero((numbers > 0) & is_wide | (filled >= usual - 1))[-1])
    is_total = TOTAL.fullmatch(grid.texts(grid.codes[last, :1])[0])
    if is_total and (filled[last] < usual or not _recurs(grid, last, slice(last))[0]):
        last -= 1

    header = _header_row(grid, first, last, usual)
    if header is None:
        body = grid.part(slice(first, last + 1))
        body = body.part(columns=slice(int(body.extents.max())))
        return [f"column {place + 1}" for place in range(body.codes.shape[1])], body

    rows = np.arange(header + 1, last + 1)
    is_units = (rows < first) & ((filled[rows] < usual - 1) | (grid.extents[rows] >= usual))
    is_units[_TOP:] = False
    for place in np.flatnonzero(is_units):  # or a record without a value, by its labels
        is_units[place] = not _recurs(grid, rows[place], slice(first, last + 1)).any()
    body = grid.part(rows[~is_units & (grid.codes[rows] != grid.codes[header]).any(axis=1)])
    names = grid.texts(grid.codes[header, : grid.extents[header]])
    if not body.lines.size:
        raise InputError("It has a header but no records.")
    if body.extents.max() == len(names) + 1 and len(set(body.codes[:, 0])) == len(body.codes):
        names.insert(0, "")  # R's row names have no heading
    if (too_long := body.extents > len(names)).any():
        raise InputError(
            f"Line {body.lines[too_long.argmax()]} has more cells than the header; "
            "is a decimal comma unquoted?"
        )
    names = [f"{n} ({p + 1})" if n and names.count(n) > 1 else n for p, n in enumerate(names)]
    return names, _with_merged_labels_repeated(body)


def _recurs(grid: Grid, row: int, others: Any) -> Flags:
    """For each text in a row, whether its column has it in the other rows too."""
    columns = np.flatnonzero(grid.kinds[row] == TEXT)
    return np.array([(grid.codes[others, c] == grid.codes[row, c]).any() for c in columns], bool)


def _preamble(grid: Grid) -> int:
    """How many lines of settings, such as "Range,250,400", stand above a header of text."""
    kinds = grid.kinds[:_TOP]
    has_numbers = (kinds == NUMBER).any(axis=1)
    is_header = ((kinds == TEXT).sum(axis=1) >= max(3, grid.extents[len(kinds) - 1])) & ~has_numbers
    for row in np.flatnonzero(is_header[:-1] & has_numbers[1:]):
        below = slice(row + 1, None)
        if has_numbers[:row].any() and not any(
            _recurs(grid, r, below).any() for r in range(row + 1)
        ):
            return int(row) if (kinds[:row, 0] == TEXT).all() else 0
    return 0


def _with_merged_labels_repeated(body: Grid) -> Grid:
    """Merged cells and pivot tables write an outer label only where it changes."""
    codes, blank = body.codes, np.ones(len(body.codes), dtype=bool)
    for column in range(codes.shape[1] - 2):
        outer_blank, blank = blank, body.kinds[:, column] == EMPTY
        repeats = ~blank[1:] & (codes[1:, column] == codes[:-1, column]) & outer_blank[1:]
        if (
            blank[0]
            or 3 * blank.sum() < len(blank)
            or repeats.any()
            or (blank & ~outer_blank).any()
        ):
            break
        codes = codes.copy()
        codes[:, column] = codes[~blank, column][np.cumsum(~blank) - 1]
    return body if codes is body.codes else replace(body, codes=codes)


def _header_row(grid: Grid, first: int, last: int, usual: int) -> int | None:
    """The fullest line of text above the first line with numbers, or that line itself."""
    texts = (grid.kinds[:first] == TEXT).sum(axis=1)
    if first and texts.max() >= min(4, max(2, usual - 1)):

        def likeness(row: int) -> tuple[int, bool, bool]:
            variety = len(set(grid.codes[row][grid.kinds[row] == TEXT]))
            is_comment = grid.texts(grid.codes[row, :1])[0].startswith(("# ", "% "))
            is_attached = bool(grid.lines[row + 1] == grid.lines[row] + 1)
            return min(variety, int(grid.extents[first])), not is_comment, is_attached

        return max(range(min(first, _TOP)), key=likeness)
    below = grid.kinds[first + 1 : last + 1]
    is_numeric = (below == NUMBER).sum(axis=0) > 9 * (below == TEXT).sum(axis=0)
    has_names = ((grid.kinds[first] == TEXT) & is_numeric).any()
    # Above columns of text, a heading shows by not being one of the labels.
    recurs = _recurs(grid, first, slice(first + 1, last + 1))
    has_names |= len(recurs) >= 2 and not recurs.any()
    return first if has_names or grid.kinds[first, 0] == EMPTY else None

"""Finding a long table's header and records among titles, units, totals and notes."""

import numpy as np

from mals_core import InputError

from .grid import EMPTY, NUMBER, TEXT, TOTAL, Grid


def header_and_body(grid: Grid) -> tuple[list[str], Grid]:
    """The columns' names, made up if there is no header, and the records."""
    numbers, filled = (grid.kinds == NUMBER).sum(axis=1), (grid.kinds != EMPTY).sum(axis=1)
    # A record may lack its last cell, the value, but a title or a note is shorter still.
    lengths = filled[numbers > 0]
    if not lengths.size:
        raise InputError("It holds no numbers.")
    usual = int(np.bincount(lengths, weights=lengths).argmax())
    is_wide = filled >= min(3, usual)
    first = int(np.flatnonzero((numbers > 0) & (filled >= min(usual, max(3, usual // 2))))[0])
    last = int(np.flatnonzero((numbers > 0) & is_wide | (filled >= usual - 1))[-1])
    if TOTAL.fullmatch(grid.texts(grid.codes[last, :1])[0]) and filled[last] < usual:
        last -= 1

    header = _header_row(grid, first, last, usual)
    if header is None:
        body = grid.part(slice(first, last + 1))
        body = body.part(columns=slice(int(body.extents.max())))
        return [f"column {place + 1}" for place in range(body.codes.shape[1])], body

    rows = np.arange(header + 1, last + 1)
    is_units = (rows < first) & ((filled[rows] < usual - 1) | (grid.extents[rows] >= usual))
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
    return [f"{n} ({p + 1})" if n and names.count(n) > 1 else n for p, n in enumerate(names)], body


def _header_row(grid: Grid, first: int, last: int, usual: int) -> int | None:
    """The fullest line of text above the first line with numbers, or that line itself."""
    texts = (grid.kinds[:first] == TEXT).sum(axis=1)
    if first and texts.max() >= min(4, max(2, usual - 1)):
        variety = [len(set(grid.codes[row][grid.kinds[row] == TEXT])) for row in range(first)]
        return int(np.argmax(variety))
    below = grid.kinds[first + 1 : last + 1]
    is_numeric = (below == NUMBER).sum(axis=0) > 9 * (below == TEXT).sum(axis=0)
    has_names = ((grid.kinds[first] == TEXT) & is_numeric).any()
    return first if has_names or grid.kinds[first, 0] == EMPTY else None

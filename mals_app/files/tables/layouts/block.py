"""Where a table's numbers start and end, and which line names its columns."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mals_core import Indices, InputError

from ...errors import Unclear
from ..cells import EMPTY, MISSING, NUMBER, TEXT
from ..grid import Grid
from ..options import TableOptions
from ..plan import CHOSEN
from .summaries import count_at_end, sum_up

_WITH_A_UNIT = re.compile(r"-?[$€£¥] ?-?[\d.,]{1,20}|-?[\d.,]{1,20} ?[^\d.,:/ -]{1,6}")
_SENTENCE = re.compile(r"^[#%*]|: |\S+ \S+ \S")


@dataclass(frozen=True, eq=False)
class Block:
    grid: Grid
    header: int | None  # None also where it could be a line of numbers: the layout decides that
    rows: Indices
    is_text: Any  # for each column
    above: str = ""
    below: str = ""

    @cached_property
    def width(self) -> int:
        return int(self.grid.extents[self.rows].max())

    def under_its_first_row(self) -> Block:
        return replace(
            self,
            header=int(self.rows[0]),
            rows=_without_units(self.grid, self.rows[1:], self.is_text),
            above="a title",
        )

    @property
    def lacks_corner(self) -> bool:
        """R writes no cell above the rows' names."""
        line = self.rows[0] if self.header is None else self.header
        return bool(self.grid.fields[line] == self.grid.extents[line] == self.width - 1)

    def headings(self) -> list[str]:
        width = self.grid.codes.shape[1]
        if self.header is None:
            return [""] * width
        texts: list[str] = self.grid.texts(self.header)
        if texts[0] == "#" and self.grid.extents[self.header] > self.width:  # as numpy writes it
            return [*texts[1:], ""]
        if self.lacks_corner and self._has_row_names():
            return ["", *texts[:-1]]
        if self.grid.fields[self.header] < self.width:
            long = self.rows[
                np.argmax(self.grid.extents[self.rows] > self.grid.fields[self.header])
            ]
            raise Unclear(
                f"Line {long + 1} has more cells than the header; is a decimal comma unquoted?",
                "header_line",
            )
        return texts

    def _has_row_names(self) -> bool:
        names, fields = self.grid.texts(self.rows, 0), self.grid.fields[self.rows]
        return len(set(names)) == len(names) and bool((fields == fields[0]).all())


def find_block(grid: Grid, options: TableOptions) -> Block:
    numeric: Any = np.flatnonzero(grid.has_numbers).astype(np.int32)
    if not numeric.size:
        raise InputError(f"It holds no numbers.{_nearest_to_a_number(grid)}")
    counts = np.bincount(grid.extents[numeric])
    usual = int((counts * np.arange(len(counts))).argmax())
    first = _first_row(grid, numeric, usual, options)
    last, below = _last_row(grid, numeric[numeric >= first], usual, options)
    if not first <= last < len(grid.fields):
        raise Unclear("No line of numbers lies between the first and the last line.", "first_line")
    is_text = grid.text_columns(slice(min(first + 1, last), last + 1))
    header = _header(grid, first, last, is_text, options)
    if options.first_line is None and header is not None:
        first = header + 1
    if options.last_line is None and last == numeric[-1]:
        last = _through_valueless_rows(grid, last, is_text)
    rows: Any = np.arange(first, last + 1, dtype=np.int32)
    if header is not None:
        rows = _without_units(grid, rows[rows != header], is_text)
    above = (
        CHOSEN if options.first_line or options.header_line else "a title" * (header is not None)
    )
    return Block(grid, header, _without_comments(grid, rows, header), is_text, above, below)


def _nearest_to_a_number(grid: Grid) -> str:
    for row in range(min(20, len(grid.fields))):
        for text in grid.texts(row, slice(60))[::-1]:
            if _WITH_A_UNIT.fullmatch(text):
                return f" Line {row + 1} has “{text}”: write values without their units."
    return ""


def _first_row(grid: Grid, numeric: Indices, usual: int, options: TableOptions) -> int:
    """The first with numbers, below the titles and settings, which are narrower than the table."""
    if options.first_line:
        return max(0, options.first_line - 1)
    if options.header_line:
        return max(0, options.header_line)
    top = int(np.argmax(grid.extents >= usual))
    full = int(numeric[numeric >= top][0])
    # A narrow line of numbers that was written with all its cells is a row with blanks.
    for row in numeric[numeric < full][::-1]:
        if grid.extents[row + 1 : full].any() or not _is_written_like_a_row(grid, row, full):
            break
        full = int(row)
    return full


def _is_written_like_a_row(grid: Grid, row: int, below: int) -> bool:
    if grid.extents[row] == grid.fields[row] == grid.fields[below] - 1 > 1:  # R's short header
        return bool(grid.kinds[row, 0] == NUMBER)
    is_setting = grid.kinds[row, 0] == TEXT and TEXT not in grid.kinds[below + 1 : below + 4, 0]
    return bool(grid.fields[row] == grid.fields[below] and not is_setting)


def _last_row(grid: Grid, numeric: Indices, usual: int, options: TableOptions) -> tuple[int, str]:
    """Before lines of sums or means, or before narrow notes under an empty line."""
    if options.last_line is not None:
        filled = int(np.flatnonzero(grid.extents)[-1])
        return (
            options.last_line - 1 if options.last_line > 0 else filled + 1 + options.last_line
        ), CHOSEN
    if len(numeric) < 3:
        return int(numeric[-1]) if numeric.size else -1, ""
    last = int(numeric[-1])
    names = grid.texts(numeric[-200:], 0)
    if count := count_at_end(names, len(numeric) - 2):
        sums_up = any(
            sum_up(names[-count:], grid.numbers(numeric[-count:]), grid.numbers(rows))
            for rows in (numeric[:-count], numeric[1:-count])
        )
        return int(numeric[-count - 1]), "it sums up the lines above" * sums_up
    gaps = numeric[0] + np.flatnonzero(grid.extents[numeric[0] : last] == 0)
    if (
        gaps.size
        and last - gaps[0] < 6 < len(numeric)
        and (grid.fields[gaps[0] : last + 1] < usual).all()
    ):
        return int(numeric[numeric < gaps[0]][-1]), ""
    return last, ""


def _header(grid: Grid, first: int, last: int, is_text: Any, options: TableOptions) -> int | None:
    if options.header_line is not None:
        if options.header_line > len(grid.fields):
            raise Unclear(f"It has no line {options.header_line}.", "header_line")
        return options.header_line - 1 if options.header_line > 0 else None
    if options.column_labels is False:
        return None
    if options.first_line is None and first < last and _names_columns(grid, first, last, is_text):
        return first
    width = int(grid.extents[first : last + 1].max())
    # Directly above the numbers half the width will do: commas may have split the values.
    least = np.full(first, max(2, width - 1))
    least[-1:] = min(max(2, width - 1), max(3, width // 2))
    above = [
        row
        for row in range(max(0, first - 200), first)
        if grid.extents[row] >= least[row]
        and (options.first_line or _has_words(grid, row, is_text))
    ]

    def likeness(row: int) -> tuple[int, bool, bool]:
        """Of several lines of text, the header is the one that tells the columns apart."""
        texts = grid.texts(row)
        is_comment = texts[0].startswith(("# ", "% "))
        return min(len(set(texts) - {""}), width), not is_comment, bool(grid.extents[row + 1])

    return max(above, key=likeness, default=None)


def _has_words(grid: Grid, rows: Any, is_text: Any) -> Any:
    """Above numbers, as a header or a line of units has."""
    return ((grid.kinds[rows] == TEXT) & ~is_text).any(axis=-1)


def _names_columns(grid: Grid, row: int, last: int, is_text: Any) -> bool:
    """Whether a line with numbers is plainly a header, and no row with a word among its values."""
    kinds, below = grid.kinds[row], slice(row + 1, min(last + 1, row + 5000))
    columns = np.flatnonzero(is_text & (kinds == TEXT))
    if row and is_text[0] and (grid.kinds[row - 1, 1 : grid.extents[row]] == TEXT).all():
        return False  # a full line of text stands right above it
    if any(grid.texts(row, slice(c, c + 1))[0] in grid.texts(below, c) for c in columns):
        return False
    words = np.flatnonzero((kinds == TEXT) & ~is_text)
    leads = words.size and not (kinds[: words[0]] == NUMBER).any()
    empty_corner = kinds[0] == EMPTY and is_text[0]
    return bool(leads or len(words) >= (kinds == NUMBER).sum() or len(columns) > 1 or empty_corner)


def _without_units(grid: Grid, rows: Indices, is_text: Any) -> Indices:
    """From the first row that has numbers, or labels alone."""
    is_row = grid.has_numbers[rows[:200]] | ~_has_words(grid, rows[:200], is_text)
    is_row &= grid.has_numbers[rows[:200]] | (grid.kinds[rows[:200]][:, is_text] != EMPTY).all(
        axis=1
    )
    is_row &= grid.extents[rows[:200]] > 0
    if not is_row.any():
        raise Unclear("It has a header but no numbers under it.", "header_line")
    return rows[is_row.argmax() :]


def _through_valueless_rows(grid: Grid, last: int, is_text: Any) -> int:
    """Rows of labels with no value follow; a note does too, and looks different."""
    rest = slice(last + 1, None)
    kinds = grid.kinds[rest]
    is_row = (
        (kinds[:, is_text] != EMPTY).all(axis=1)
        & ~_has_words(grid, rest, is_text)
        & (grid.extents[rest] > 0)
    )
    if is_text.sum() < 2:
        is_plain = np.array([not _SENTENCE.search(text) for text in grid.texts(rest, 0)], bool)
        is_attached = np.logical_and.accumulate(grid.extents[rest] > 0)
        is_row &= (kinds == MISSING).any(axis=1) | (
            is_plain & is_attached & (grid.fields[rest] == grid.fields[last])
        )
    return last + 1 + int(np.flatnonzero(is_row)[-1]) if is_row.any() else last


def _without_comments(grid: Grid, rows: Indices, header: int | None) -> Indices:
    """And without blank lines and repeats of the header. A row of empty cells keeps its place."""
    keep = (grid.fields[rows] > 1) | (grid.extents[rows] > 0)
    if header is not None:
        alike = np.flatnonzero((grid.kinds[rows] == grid.kinds[header]).all(axis=1))
        if _has_words(grid, header, grid.text_columns(rows)):
            keep[alike] &= np.array(
                [texts != grid.texts(header) for texts in grid.texts(rows[alike])], bool
            )
    doubtful = np.flatnonzero(keep & (grid.extents[rows] == 1))
    keep[doubtful] = [not text.startswith(("# ", "% ")) for text in grid.texts(rows[doubtful], 0)]
    return rows[keep]

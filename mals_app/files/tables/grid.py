"""A table's cells in their places, before any layout is assumed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mals_core import Array, Indices, InputError

from ..room import room_for_entries
from .cells import EMPTY, NUMBER, TEXT, Cells

CELL_BYTES = 16  # its code and kind, and the work of finding the layout
_BLANK = Cells(pa.array([""]), np.zeros(1, np.int8), np.zeros(1, np.int8), np.full(1, np.nan))


class Piece(NamedTuple):
    """Some rows of a table, which is taken in a piece at a time to bound the memory."""

    cells: list[Cells]
    codes: Any  # of each cell, row by row, into `cells` joined
    fields: Indices  # how many cells each row has


@dataclass(frozen=True, eq=False)
class Grid:
    source: str  # the file, and the sheet
    cells: Cells
    codes: Any  # (rows, columns), into the cells; row 0 is line 1
    fields: Indices  # how many cells each line was written with, empty ones included
    encoding: str = ""
    separator: str = ""
    ends_in_mid_line: bool = False

    @classmethod
    def of(cls, source: str, pieces: list[Piece], **dialect: Any) -> Grid:
        """The list is emptied on the way."""
        if not pieces:
            raise InputError("It is empty.")
        fields: Any = np.concatenate([piece.fields for piece in pieces], dtype=np.int32)
        width = max(1, int(fields.max()))
        room_for_entries((len(fields), width), CELL_BYTES)
        codes, cells, size, top = np.zeros((len(fields), width), np.int32), [_BLANK], 1, 0
        while pieces:
            piece = pieces.pop(0)
            rows = codes[top : (top := top + len(piece.fields))]
            rows[np.arange(width) < piece.fields[:, None]] = piece.codes + size
            cells += piece.cells
            size += sum(len(each.kinds) for each in piece.cells)
        del piece
        release = pa.default_memory_pool().release_unused if len(cells) > 4 else lambda: None
        release()
        joined = Cells.joined(cells)
        del cells
        release()
        return cls(source, joined, codes, fields, **dialect)

    @cached_property
    def kinds(self) -> Any:
        return self.cells.kinds[self.codes]

    @cached_property
    def extents(self) -> Indices:
        """How far each row's filled cells reach."""
        width = self.codes.shape[1]
        reach = np.arange(1, width + 1, dtype=np.min_scalar_type(-width - 1))
        extents: Indices = ((self.kinds != EMPTY) * reach).max(axis=1).astype(np.int32)
        return extents

    @cached_property
    def has_numbers(self) -> Any:
        return (self.kinds == NUMBER).any(axis=1)

    def text_columns(self, rows: Any) -> Any:
        """Which columns have more texts than numbers in some rows."""
        kinds = self.kinds[rows]
        return (kinds == TEXT).sum(axis=0) > (kinds == NUMBER).sum(axis=0)

    def numbers(self, rows: Any, columns: Any = slice(None)) -> Array:
        """Enough to tell a layout by, whatever the decimal mark proves to be."""
        return np.asarray(self.cells.numbers[self.codes[rows, columns]])

    def at(self, rows: Indices, columns: Sequence[int]) -> Any:
        """The codes where some rows and some columns meet."""
        return self.codes[:, columns][rows]

    def texts(self, rows: Any, columns: Any = slice(None)) -> Any:
        """As nested lists."""
        codes = self.codes[rows, columns]
        return np.array(self.texts_of(codes.ravel()), dtype=object).reshape(codes.shape).tolist()

    def texts_of(self, codes: Any) -> list[str]:
        if len(codes) < 6:  # a call of Arrow's costs as much as these few
            return [self.cells.texts[code].as_py() for code in codes]
        return list(pc.call_function("array_take", [self.cells.texts, pa.array(codes)]).to_pylist())

    @cached_property
    def top(self) -> list[list[str]]:
        """The first two cells of the first lines, by which instruments are known."""
        return [[*row, ""][:2] for row in self.texts(slice(120), slice(2))]

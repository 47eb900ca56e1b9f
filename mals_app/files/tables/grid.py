"""A table's cells, each known as empty, missing, a number or text, before any layout is assumed."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mals_core import Array, Indices, InputError

from .numbers import parse

EMPTY, MISSING, NUMBER, TEXT = range(4)
TOTAL = re.compile(r"(grand )?totals?|sum", re.IGNORECASE)
_MISSING = [
    "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "none", "missing",
    "-", "--", "–", "—", "?", ".",
]  # fmt: skip


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The distinct cells of a table. A long table repeats its labels, so each is parsed once."""

    texts: Any  # a pandas Series
    numbers: Array
    kinds: Any

    @classmethod
    def of(
        cls, texts: Any, separator: str, decimal: str | None, typed: Array | None = None
    ) -> "Vocabulary":
        """`typed` has the cells that a workbook holds as numbers, and NaN for the others."""
        numbers = np.full(len(texts), np.nan) if typed is None else typed
        written = np.isnan(numbers)
        numbers[written] = parse(texts[written], separator, decimal)
        kinds = np.where(np.isnan(numbers), TEXT, NUMBER).astype(np.int8)
        others = texts[kinds == TEXT]
        kinds[kinds == TEXT] = np.select(
            [others == "", others.str.lower().isin(_MISSING)], [EMPTY, MISSING], TEXT
        )
        return cls(texts, numbers, kinds)


@dataclass(frozen=True, eq=False)
class Grid:
    source: str  # the file, and the sheet
    vocabulary: Vocabulary
    codes: Indices  # (rows, columns), into the vocabulary
    lines: Indices  # each row's number in the file
    places: Indices  # and each column's
    size: tuple[int, ...]  # the file's rows and columns, empty ones included

    @classmethod
    def of(cls, source: str, vocabulary: Vocabulary, codes: Indices) -> "Grid":
        """Without empty rows and empty outer columns. An empty inner column keeps its place."""
        filled = vocabulary.kinds[codes] != EMPTY
        rows, columns = np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0))
        if not rows.size:
            raise InputError("It is empty.")
        lines, places = (np.arange(length) + 1 for length in codes.shape)
        whole = cls(source, vocabulary, codes, lines, places, codes.shape)
        return whole.part(rows, slice(columns[0], columns[-1] + 1))

    def part(self, rows: Any = slice(None), columns: Any = slice(None)) -> "Grid":
        codes = self.codes[rows][:, columns]
        return replace(self, codes=codes, lines=self.lines[rows], places=self.places[columns])

    def with_header_moved_right(self) -> "Grid":
        return replace(self, codes=np.vstack([np.roll(self.codes[0], 1), self.codes[1:]]))

    @cached_property
    def kinds(self) -> Any:
        return self.vocabulary.kinds[self.codes]

    @cached_property
    def numbers(self) -> Array:
        return self.vocabulary.numbers[self.codes]

    @cached_property
    def extents(self) -> Indices:
        """How far each row's cells reach."""
        filled = self.kinds != EMPTY
        reach: Indices = filled.shape[1] - filled[:, ::-1].argmax(axis=1)
        return np.where(filled.any(axis=1), reach, 0)

    def texts(self, codes: Indices) -> list[str]:
        return list(self.vocabulary.texts.iloc[codes])

    def values(self) -> Array:
        """All cells as numbers, with NaN for the missing ones."""
        if (self.kinds == TEXT).any():
            row, column = np.argwhere(self.kinds == TEXT)[0]
            text = self.texts(self.codes[row, [column]])[0][:40]
            raise InputError(f"Line {self.lines[row]} has “{text}” where a number should be.")
        return self.numbers

    def labels(self, codes: Indices) -> Any:
        """Numbers if all are, and none is a name such as 007 or 1E2, or too long for a float."""
        numbers, texts = self.vocabulary.numbers[codes], self.vocabulary.texts.iloc[codes]
        if (
            np.isfinite(numbers).all()
            and not texts.str.match(r"0[0-9]|[0-9]{16}|[0-9]+E[0-9]+$").any()
        ):
            return numbers
        return pd.Series(texts).to_numpy(dtype=str)

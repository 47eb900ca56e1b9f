"""Distinct cells, each known as empty, missing, a number or text, under either decimal mark."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mals_core import Array

EMPTY, MISSING, NUMBER, TEXT = range(4)
# How a number is written: 1500; 1.5; 1,5; and 1.500 and 1,500, whose mark may group digits.
PLAIN, POINT, COMMA, MAYBE_POINT, MAYBE_COMMA = range(5)
_MISSING = {
    "na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", "none", "missing",
    "-", "--", "–", "—", "?", ".",
}  # fmt: skip
# #N/A, #NV, #DIV/0! and their like in any language, which are in capitals.
_SPREADSHEET_ERROR = re.compile(r"#([^\W\d_]|[/0.¡¿])+[!?]?")


def number_pattern(decimal: str, thousands: str) -> str:
    grouped = f"|[1-9][0-9]{{0,2}}(?:[{thousands} ][0-9]{{3}})+" if thousands else ""
    whole = f"(?:[0-9]+{grouped})"
    mantissa = f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return f"^[-+]?(?:{mantissa}(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity))$"


class Cells(NamedTuple):
    texts: Any  # Arrow strings
    kinds: Any
    marks: Any
    numbers: Array  # a mark that may group digits is taken for a decimal one

    @staticmethod
    def of_texts(texts: Any, missing: Sequence[str] = ()) -> Cells:
        texts = written = pc.utf8_trim_whitespace(texts)
        used = _bytes_of(texts)
        if not used.isascii() or b"'" in used:  # typography: −1, 1'000 or full-width digits
            texts = pc.replace_substring(pc.utf8_normalize(texts, "NFC"), "\xa0", " ")
            written = pc.replace_substring(pc.utf8_normalize(texts, "NFKC"), "−", "-")
            written = pc.utf8_trim_whitespace(pc.replace_substring_regex(written, "['’]", " "))
        marks, numbers = _parsed(written)
        kinds = np.where(np.isnan(numbers), TEXT, NUMBER).astype(np.int8)
        if (words := np.flatnonzero(kinds == TEXT)).size:
            kinds[words] = list(map(_kind_of_word, texts.take(words).to_pylist()))
        if missing:
            marked = _flags(pc.is_in(texts, pa.array(missing, texts.type)))
            kinds[marked], numbers[marked] = MISSING, np.nan
        return Cells(texts, kinds, marks, numbers)

    @staticmethod
    def of_numbers(numbers: Array) -> Cells:
        """Cells that their file holds as numbers, so that no decimal mark concerns them."""
        texts = pa.array(numbers).cast(pa.string())
        kinds = np.where(np.isnan(numbers), MISSING, NUMBER).astype(np.int8)
        return Cells(texts, kinds, np.zeros(len(numbers), np.int8), numbers)

    @staticmethod
    def joined(parts: Sequence[Cells]) -> Cells:
        texts, *arrays = zip(*parts, strict=True)
        return Cells(pa.concat_arrays(texts), *map(np.concatenate, arrays))

    def numbers_as(self, codes: Any, decimal: str) -> tuple[Array, Any]:
        """The numbers under one decimal mark, and which cells are then neither so nor missing."""
        numbers, marks = self.numbers[codes], self.marks[codes]
        foreign, grouped = (COMMA, MAYBE_COMMA) if decimal == "." else (POINT, MAYBE_POINT)
        numbers[marks == grouped] = np.rint(1000 * numbers[marks == grouped])
        return numbers, (self.kinds[codes] == TEXT) | (marks == foreign)


def _flags(array: Any) -> Any:
    return array.to_numpy(zero_copy_only=False)


def _parsed(texts: Any) -> tuple[Any, Array]:
    used = _bytes_of(texts)
    grouping = "," * (b"," in used or b" " in used)  # the shorter pattern compiles faster
    with_point = _flags(pc.match_substring_regex(texts, number_pattern(".", grouping)))
    points, commas = (
        pc.find_substring(texts, mark).to_numpy() if mark in used else np.full(len(texts), -1)
        for mark in (b".", b",")
    )
    after_point = pc.binary_length(texts).to_numpy() - points - 1
    with_comma = with_point & (points < 0)
    # Only a comma, or whole groups of digits after a point, can make the two readings differ.
    if (doubtful := (commas >= 0) | ((points >= 0) & (~with_point | (after_point == 3)))).any():
        pattern = number_pattern(",", ".")
        with_comma[doubtful] = _flags(pc.match_substring_regex(texts.filter(doubtful), pattern))
    either = MAYBE_POINT * (points >= 0) + MAYBE_COMMA * (commas >= 0)
    marks = np.where(with_point, np.where(with_comma, either, POINT), COMMA * with_comma)
    by_comma = (marks == COMMA) | (marks == MAYBE_COMMA)
    numbers = np.full(len(texts), np.nan)
    for chosen, thousands in (with_point & ~by_comma, ","), (by_comma, "."):
        if chosen.any():
            plain = texts.filter(chosen)
            for old, new in (thousands, ""), (" ", ""), (",", "."):
                if old.encode() in _bytes_of(plain):
                    plain = pc.replace_substring(plain, old, new)
            numbers[chosen] = plain.cast(pa.float64()).to_numpy()
    return marks.astype(np.int8), numbers


def _bytes_of(texts: Any) -> bytes:
    return bytes(texts.buffers()[2] or b"")


def _kind_of_word(text: str) -> int:
    is_error = text.isupper() and _SPREADSHEET_ERROR.fullmatch(text)
    return MISSING if is_error or text.lower() in _MISSING else TEXT if text else EMPTY

"""Grids from delimited text and from workbooks."""

import csv
import io
import re
from collections import Counter
from datetime import datetime
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from mals_core import InputError
from mals_core.limits import check_entries

from ..containers import open_zip
from ..labelled import natural_key
from ..options import TableOptions
from .grid import NUMBER, Grid, Vocabulary

_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]  # what spreadsheets write, strictest first
_SAMPLE_LINES = 200


def decode(data: bytes) -> str:
    # The library ranks by how much a text looks like prose, which numbers never do.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1)
    best = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if best is None or "\0" in (text := str(best)):
        raise InputError(
            "It is neither text nor a kind that is read: .npy, .npz, .mat, .nc, .xlsx or .zip. "
            "Save a table as .xlsx or as UTF-8 text."
        )
    return normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")


def from_text(name: str, text: str, options: TableOptions) -> Grid:
    separator = _separator(text)
    if separator == " ":
        text = re.sub(r"(?m)^ +| +$", "", text)
        cells = len(text.rstrip().rpartition("\n")[2].split())
        text = re.sub(rf"(?m)^# +(?=\S+( +\S+){{{cells - 1}}}$)", "", text)  # numpy's header
    lines = text.split("\n")
    # Titles are narrower than the table, so its width cannot be taken from the first line.
    width = 1 + max(
        (len(line.split()) if separator == " " else line.count(separator)) for line in lines
    )
    check_entries((len(lines), width))
    frame = pd.read_csv(
        io.StringIO(text),
        sep=separator,
        names=range(width),
        dtype="string[pyarrow]",
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    stacked = pd.concat([column for _, column in frame.items()], ignore_index=True)
    codes, texts = pd.factorize(stacked.fillna("").str.strip())
    vocabulary = Vocabulary.of(pd.Series(texts), separator, options.decimal)
    return Grid.of(name, vocabulary, codes.reshape(width, -1).T)


def _separator(text: str) -> str:
    """The first that splits most lines alike. A comma comes late: it may be a decimal mark."""
    lines = [line for line in text[: 2**21].split("\n")[:_SAMPLE_LINES] if line.strip()]
    lines = [line for line in lines if re.search(r"[0-9]", line)] or lines
    for share in (0.6, 0.3):
        for separator in "\t;|, ":
            rows = (
                next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
                for line in lines
            )
            widths = Counter(len(row) for row in rows if len(row) > 1)
            if (
                widths
                and max(widths.values()) >= share * len(lines)
                and not _splits_numbers(separator, lines)
            ):
                return separator
    raise InputError("It is not a table: no separator splits its lines into the same columns.")


def _splits_numbers(separator: str, lines: list[str]) -> bool:
    """Whether the commas are decimal marks in a file that spaces divide, as in "1,5 2,5"."""
    pattern = re.compile(r"[0-9] +-?[0-9]+,[0-9]+( |$)")
    return separator == "," and 2 * sum(
        bool(pattern.search(s)) and " " in s and s.count(",") <= len(s.split()) for s in lines
    ) > len(lines)


def from_workbook(name: str, data: bytes, options: TableOptions) -> dict[str, Grid]:
    """The visible sheets that hold numbers, in natural name order."""
    open_zip(data).close()
    sheets = _sheets(data, formulas=True)
    formulas = {
        title: np.frompyfunc(_is_formula, 1, 1)(cells).astype(bool)
        for title, cells in sheets.items()
    }
    if any(where.any() for where in formulas.values()):
        sheets = _sheets(data, formulas=False)
        if all(pd.isna(sheets[title][where]).all() for title, where in formulas.items()):
            raise InputError(
                "Its formulas have no saved results. Open it in a spreadsheet and save it."
            )
    grids = {}
    for title in sorted(sheets, key=natural_key):
        codes, cells = pd.factorize(sheets[title].ravel(), use_na_sentinel=False)
        typed = np.array(
            [c if type(c) in (int, float) else np.nan for c in cells], dtype=np.float64
        )
        texts = pd.Series(list(map(_cell_text, cells)), dtype="string[pyarrow]")
        vocabulary = Vocabulary.of(texts, "", options.decimal, typed)
        if (vocabulary.kinds == NUMBER).any():
            source = f"{name}, sheet {title}"
            grids[title] = Grid.of(source, vocabulary, codes.reshape(sheets[title].shape))
    if not grids:
        raise InputError("None of its sheets holds numbers.")
    return grids


def _sheets(data: bytes, formulas: bool) -> dict[str, Any]:
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(data), read_only=True, data_only=not formulas)
    sheets = {}
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some writers declare a wrong size, which would cut data off
            rows: list[Any] = []
            width = 1
            for row in sheet.values:
                rows.append(row)
                width = max(width, len(row))
                check_entries((len(rows), width))
            sheets[sheet.title] = np.full((len(rows), width), None)
            for target, row in zip(sheets[sheet.title], rows, strict=True):
                target[: len(row)] = row
    return sheets


def _is_formula(cell: object) -> bool:
    return (
        cell.startswith("=") if isinstance(cell, str) else type(cell).__name__.endswith("Formula")
    )


def _cell_text(cell: object) -> str:
    if isinstance(cell, datetime):
        return str(cell).removesuffix(" 00:00:00")
    return "" if pd.isna(cell) else normalize("NFC", str(cell)).strip()

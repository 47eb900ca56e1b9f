"""Rows and files into the bytes of a download."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np


def as_cell(text: str) -> str:
    """Users' text for a CSV, in which a spreadsheet must find no formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def numbered_rows(numbers: Any, values: Any, lengths: Any) -> Iterator[str]:
    """CSV lines, each cut to its length. Arrow writes floats several times as fast as Python."""
    import pyarrow as pa
    import pyarrow.compute as pc

    texts = pa.array(values[np.arange(values.shape[1]) < lengths[:, None]]).cast(pa.string())
    rows = pa.ListArray.from_arrays(np.append(0, np.cumsum(lengths)), texts)
    for number, row in zip(numbers, pc.binary_join(rows, ",").to_pylist(), strict=True):
        yield f"{number},{row}\r\n"


def zipped(files: Mapping[str, str | Iterable[str]]) -> bytes:
    """A file may come in pieces, so that a large one is never held whole."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            with archive.open(name, "w") as member:
                for piece in [content] if isinstance(content, str) else content:
                    member.write(piece.encode())
    return buffer.getvalue()


def workbook(sheets: Mapping[str, Iterable[Iterable[Any]]]) -> bytes:
    """Text stays text, even if it looks like a formula."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)

    def text_cell(sheet: Any, text: str) -> Any:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", text))
        cell.data_type, cell.quotePrefix = "s", True
        return cell

    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([text_cell(sheet, v) if isinstance(v, str) else v for v in row])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()

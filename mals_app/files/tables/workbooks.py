"""Grids from the sheets of .xlsx, .xls and .ods workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from mals_core import InputError

from ..containers import open_zip
from ..errors import as_damage
from ..room import room_for_entries
from .cells import Cells
from .grid import Grid, Piece
from .options import TableOptions

PIECE_CELLS = 2**18
_UNSAVED_FORMULA = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def from_workbook(name: str, data: bytes, options: TableOptions) -> dict[str, Grid | str]:
    """Each sheet's grid, or why it is left out."""
    if zipfile.is_zipfile(io.BytesIO(data)):
        with open_zip(data) as archive, as_damage():
            for member in archive.namelist():
                if member.startswith("xl/worksheets/") and member.endswith(".xml"):
                    _check_sheet(archive.read(member))
    sheets: dict[str, Grid | str] = {}
    with as_damage(CalamineError):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            sheets[about.name] = "it is hidden"
            if about.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                source = f"{name}, sheet {about.name}"
                sheets[about.name] = (
                    Grid.of(source, list(_pieces(sheet, options))) if sheet.end else "it is empty"
                )
    return sheets


def _check_sheet(xml: bytes) -> None:
    """The library fills the whole rectangle that a sheet's cells span, however few they are."""
    far = re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>]*(?<!/)>', xml)
    letters = max(set(far), key=lambda column: (len(column), column), default=b"Z")
    width = sum(26**power * (letter - 64) for power, letter in enumerate(letters[::-1]))
    last = re.match(rb'<row r="(\d+)"', xml[xml.rfind(b"<row ", 0, xml.rfind(b"</c>")) :][:40])
    room_for_entries((int(last[1]) if last else 1, width), 32 * bool(far))
    # A formula whose result is an empty text says that it is a text.
    for formula in _UNSAVED_FORMULA.finditer(xml):
        if b't="str"' not in xml[xml.rfind(b"<c ", 0, formula.start()) : formula.start()]:
            raise InputError(
                "Its formulas have no saved results. Open it in a spreadsheet and save it."
            )


def _pieces(sheet: Any, options: TableOptions) -> Iterator[Piece]:
    height, width = (last + 1 for last in sheet.end)
    room_for_entries((height, width), 160)  # each cell is an object on the way
    rows, step = sheet.to_python(skip_empty_area=False), max(1, PIECE_CELLS // width)
    for top in range(0, height, step):
        cells = [cell for row in rows[top : top + step] for cell in row]
        is_number = np.array([type(cell) is float or type(cell) is int for cell in cells])
        array = np.array(cells, dtype=object)
        numbers = pa.array(array[is_number].astype(np.float64)).dictionary_encode()
        texts = pa.array(map(cell_text, array[~is_number]), pa.string()).dictionary_encode()
        codes = np.empty(len(cells), np.int32)
        codes[is_number] = numbers.indices.to_numpy()
        codes[~is_number] = texts.indices.to_numpy() + len(numbers.dictionary)
        distinct = [
            Cells.of_numbers(numbers.dictionary.to_numpy()),
            Cells.of_texts(texts.dictionary, options.missing),
        ]
        yield Piece(distinct, codes, np.full(len(cells) // width, width))


def cell_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)

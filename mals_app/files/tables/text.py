"""Grids from delimited text."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from bs4 import UnicodeDammit

from mals_core.limits import check_entries

from ..errors import Unclear
from ..room import room_for_entries
from .cells import Cells, number_pattern
from .grid import Grid, Piece
from .options import SEPARATORS, TableOptions

PIECE_CHARACTERS = 2**20
READING = 3  # times the bytes: the decoded text, and its distinct cells
_NUMBER = re.compile(f"{number_pattern('.', ',')}|{number_pattern(',', '.')}")


class Text(NamedTuple):
    content: str
    encoding: str


def decode(data: bytes, encoding: str | None) -> Text:
    """Unicode if it is, and else Windows-1252. Latin-1 takes any bytes, so that numbers load."""
    found = UnicodeDammit(
        data, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252", "latin-1"]
    )
    if "\0" in (content := found.unicode_markup or ""):
        raise Unclear("It is neither text nor a kind of file that is read.", "encoding")
    return Text(content, found.original_encoding or "")


def from_text(name: str, text: Text, options: TableOptions) -> Callable[[], Grid]:
    """A function that joins the pieces, which takes less memory once the text has been let go."""
    separator = options.separator or _separator(text.content)
    check_entries([text.content.count(separator) if separator != " " else 0])
    pieces = [_piece(lines, separator, options) for lines in _in_pieces(text.content)]
    is_cut = not text.content.endswith(("\n", "\r"))
    return partial(
        Grid.of, name, pieces, encoding=text.encoding, separator=separator, ends_in_mid_line=is_cut
    )


def _in_pieces(content: str) -> Iterator[io.StringIO]:
    start = 0
    while start < len(content):
        end = content.find("\n", start + PIECE_CHARACTERS) + 1 or len(content)
        while content.count('"', start, end) % 2 and end < min(
            len(content), start + 2 * PIECE_CHARACTERS
        ):
            end = content.find("\n", end) + 1 or len(content)  # not inside a quoted cell
        yield io.StringIO(content[start:end], newline=None)
        start = end


def _split(lines: Iterator[str], separator: str) -> tuple[list[str], list[int]]:
    """All cells in turn, and how many each line has."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    cells, fields = [], []
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            cells += row
            fields.append(len(row))
    except csv.Error as error:
        raise Unclear("It has a quotation mark that is never closed.", "separator") from error
    return cells, fields


def _piece(lines: Iterator[str], separator: str, options: TableOptions) -> Piece:
    texts, fields = _split(lines, separator)
    room_for_entries([len(texts)], 4)
    distinct = pa.array(texts, pa.string()).dictionary_encode()
    cells = Cells.of_texts(distinct.dictionary, options.missing)
    return Piece([cells], distinct.indices.to_numpy(), np.array(fields, np.int32))


def _separator(content: str) -> str:
    """The one that sets the most numbers free in the lines with the most digits."""
    opening = content[: 2**18]
    present = [separator for separator in SEPARATORS if separator in opening]
    if len(present) < 2:
        return present[0] if present else ","
    lines = [line[:160] for line in re.split("[\r\n]+", opening, maxsplit=400)[:400]]
    lines = sorted(
        lines, key=lambda line: len(line.encode().translate(None, b"0123456789")) - len(line)
    )[:10]

    def freed(separator: str) -> int:
        count = 0
        for line in lines:
            cells, _ = _split(iter([line]), separator)
            words = [
                cell for cell in map(str.strip, cells) if not _NUMBER.match(cell.replace("−", "-"))
            ]
            # Spaces inside the labels of a table that something else divides do not count.
            if len(cells) > 1 and not (separator == " " and re.search("[,;|]", "".join(words))):
                count += len(cells) - len(words)
        return count

    scores = {separator: freed(separator) for separator in present}
    # To spaces, a tab is a space too. Where they free nothing, they are inside the cells.
    if max(1, 1.5 * scores.get("\t", 0)) > scores.get(" ", 0):
        scores.pop(" ", None)
    return max(scores, key=scores.__getitem__)

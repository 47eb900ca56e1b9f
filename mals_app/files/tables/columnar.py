"""Grids from tables with typed columns: Parquet files, and R's data frames."""

import io
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from ..containers import check_size
from ..errors import as_damage
from ..room import room_for_bytes, room_for_entries
from .cells import Cells
from .grid import Grid, Piece
from .options import TableOptions
from .workbooks import cell_text


def from_parquet(name: str, data: bytes, options: TableOptions) -> dict[str, Grid | str]:
    with as_damage():
        about = parquet.read_metadata(io.BytesIO(data))
        room_for_entries((about.num_rows, about.num_columns), 16)
        size = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
        check_size(size)
        room_for_bytes(8 * size)
        # As dictionaries, a long text that is repeated takes its room once.
        table = parquet.read_table(io.BytesIO(data), read_dictionary=about.schema.names)
    return {"": from_columns(name, table, options)}


def from_columns(name: str, table: Any, options: TableOptions) -> Grid:
    """The columns' names are its first line."""
    names = ["" if n.startswith("__index_level_") else n for n in table.column_names]
    cells, size = [Cells.of_texts(pa.array(names, pa.string()))], len(names)
    codes = np.empty((table.num_rows + 1, len(names)), np.int32)
    codes[0] = range(len(names))
    for place, column in enumerate(table.unify_dictionaries().columns):
        distinct = column.combine_chunks().dictionary_encode()
        cells += [_cells(distinct.dictionary, options), Cells.of_texts(pa.array([""]))]
        codes[1:, place] = (
            size + distinct.indices.cast(pa.int32()).fill_null(len(distinct.dictionary)).to_numpy()
        )
        size += len(distinct.dictionary) + 1
    return Grid.of(name, [Piece(cells, codes.ravel(), np.full(len(codes), len(names)))])


def _cells(values: Any, options: TableOptions) -> Cells:
    if pa.types.is_floating(values.type) or pa.types.is_decimal(values.type):
        return Cells.of_numbers(values.cast(pa.float64()).to_numpy(zero_copy_only=False))
    if pa.types.is_integer(values.type):
        return Cells.of_texts(values.cast(pa.string()), options.missing)
    return Cells.of_texts(
        pa.array(map(cell_text, values.to_pylist()), pa.string()), options.missing
    )

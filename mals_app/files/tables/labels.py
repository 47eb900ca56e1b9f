"""Labels and their types: numbers, dates and names."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mals_core import Array, Indices

from ...axes import WAVELENGTHS
from ..errors import Unclear
from .cells import EMPTY, Cells
from .grid import Grid, Piece
from .options import TableOptions
from .ordering import MONTH_AND_YEAR

_NAME_LIKE = re.compile(r"0[0-9]|[0-9]{16}|[0-9]+E[0-9]+$")  # 007, 1E2, or too long for a float


def levels_of(grid: Grid, codes: Any) -> tuple[Any, Indices]:
    """One code for each distinct text, in order of appearance, and each cell's place among them."""
    places, distinct = pd.factorize(codes)
    texts = grid.texts_of(distinct)
    if len(set(texts)) == len(texts):
        return distinct, places
    merged, _ = pd.factorize(np.array(texts, dtype=object))
    return distinct[np.unique(merged, return_index=True)[1]], merged[places]


def typed(
    grid: Grid, codes: Any, where: Callable[[int], str], decimal: str, options: TableOptions
) -> Any:
    """Numbers if all are, whole ones as such, and else texts. `where` places a cell in the file."""
    texts = grid.texts_of(codes)
    if (empty := grid.cells.kinds[codes] == EMPTY).any():
        raise Unclear(f"{where(int(empty.argmax()))} has no label.", "roles")
    numbers, is_foreign = grid.cells.numbers_as(codes, decimal)
    is_number = np.isfinite(numbers)
    if is_number.all() and is_foreign.any():  # labels can have another mark than the values
        numbers, is_foreign = grid.cells.numbers_as(codes, "," if decimal == "." else ".")
    if is_number.all() and not is_foreign.any() and not _are_names(texts, numbers):
        return as_numbers(numbers)
    if options.labels is None and 2 * is_number.sum() > len(texts) > is_number.sum():
        stray = int(is_number.argmin())
        raise Unclear(
            f"{where(stray)} has “{texts[stray]}” among labels that are numbers.", "labels"
        )
    return np.array(_in_one_case(texts, where, options))


def of_headings(
    texts: Sequence[str], where: Callable[[int], str], decimal: str, options: TableOptions
) -> Any:
    places: Any = np.arange(len(texts), dtype=np.int32)
    cells = Cells.of_texts(pa.array(texts, pa.string()))
    line = Grid.of("", [Piece([cells], places, places[-1:] + 1)])
    return wavelengths_within(typed(line, line.codes[0], where, decimal, options))


def as_numbers(numbers: Array) -> Any:
    return (
        numbers.astype(np.int64)
        if (np.abs(numbers) < 2**53).all() and not (numbers % 1).any()
        else numbers
    )


def _are_names(texts: Sequence[str], numbers: Array) -> bool:
    """Also 1.1 beside 1.10, which would be one number, and months such as 11.2023."""
    fractions = {
        text: number for text, number in zip(texts, numbers.tolist(), strict=True) if number % 1
    }
    are_months = len(texts) > 1 and all(map(MONTH_AND_YEAR.fullmatch, texts))
    is_merged = len(set(fractions.values())) < len(fractions)
    return is_merged or are_months or any(map(_NAME_LIKE.match, texts))


def _in_one_case(
    texts: Sequence[str], where: Callable[[int], str], options: TableOptions
) -> list[str]:
    if options.labels == "as written":
        return list(texts)
    first: dict[str, int] = {}
    for place, text in enumerate(texts):
        other = first.setdefault(text.casefold(), place)
        if texts[other] != text and options.labels is None:
            second = where(place)[0].lower() + where(place)[1:]
            raise Unclear(
                f"{where(other)} has “{texts[other]}”, and {second} has “{text}”: "
                "they differ only in case.",
                "labels",
            )
    return [texts[first[text.casefold()]] for text in texts]


def wavelengths_within(labels: Any) -> Any:
    """The numbers of headings such as Int(240) or X240, if they can only be wavelengths."""
    if labels.dtype.kind != "U" or len(labels) < 2:
        return labels
    parts = [re.split(r"(\d+(?:[.,]\d+)?)", label) for label in labels.tolist()]
    if len(set(map(len, parts))) > 1:
        return labels
    varying = [place for place, own in enumerate(zip(*parts, strict=True)) if len(set(own)) > 1]
    if len(varying) != 1 or varying[0] % 2 == 0:
        return labels
    numbers = np.array([float(own[varying[0]].replace(",", ".")) for own in parts])
    steps = np.diff(numbers)
    in_order = (steps > 0).all() or (steps < 0).all()
    is_running = (np.abs(steps) == 1).all() and not re.search(
        "nm|e[xm]|int", labels[0], re.IGNORECASE
    )
    in_range = WAVELENGTHS[0] <= numbers.min() and numbers.max() <= WAVELENGTHS[1]
    return as_numbers(numbers) if in_order and in_range and not is_running else labels

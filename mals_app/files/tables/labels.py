"""Labels and their types: numbers, dates and names."""

import os.path
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mals_core import Array, Indices

from ...axes import WAVELENGTHS
from ..errors import Unclear
from ..labelled import natural_key
from .cells import EMPTY, Cells
from .grid import Grid, Piece
from .options import TableOptions

_NAME_LIKE = re.compile(r"0[0-9]|[0-9]{16}|[0-9]+E[0-9]+$")  # 007, 1E2, or too long for a float
_DATE = re.compile(r"\d\d?([./-])\d\d?\1(\d\d|\d{4})\b")
_NAMED_TIME = re.compile(
    r"(\d\d?[ .-]+)?(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)", re.IGNORECASE
)
_CLOCK = re.compile(r"(\d\d?)((?::\d\d)*) ?([ap])\.?m\.?", re.IGNORECASE)
_QUARTER = re.compile(r"Q([1-4])[ /-](\d{4})")
_NAMED_FORMATS = "%m", "%m %Y", "%m %y", "%d %m %Y", "%d %m %y", "%m %d %Y", "%d %m"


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
    """Also 1.1 beside 1.10, which would be one number. 1 and 1.0 are one."""
    fractions = {
        text: number for text, number in zip(texts, numbers.tolist(), strict=True) if number % 1
    }
    return len(set(fractions.values())) < len(fractions) or any(map(_NAME_LIKE.match, texts))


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


def sorting(labels: Any, options: TableOptions) -> Indices:
    """Numbers by size, dates in time, and names as a person would: s2 before s10."""
    if labels.dtype.kind != "U":
        return np.argsort(labels, kind="stable")
    texts = labels.tolist()
    times = _numbered_dates(texts, options) or _named_times(texts) or _parts_of_day_or_year(texts)
    keys = list(map(natural_key(texts), texts)) if times is None else times
    return np.array(sorted(range(len(texts)), key=keys.__getitem__))


def in_order(names: Iterable[str], options: TableOptions, has_suffixes: bool) -> list[str]:
    """Files or sheets, as their slices are stacked: by name, and dates in time."""
    stems = {name: os.path.splitext(name)[0] if has_suffixes else name for name in names}
    key = natural_key(stems.values())
    listed = sorted(stems, key=lambda name: key(stems[name]))
    own = {name: last for name in listed if _is_time(last := stems[name].rpartition("/")[2])}
    if len(own) < 2 or len({name.rpartition("/")[0] for name in own}) > 1:
        return listed
    dated = list(own)
    in_time = (dated[place] for place in sorting(np.array(list(own.values())), options))
    return [next(in_time) if name in own else name for name in listed]


def _is_time(text: str) -> bool:
    return any(form.match(text) for form in (_DATE, _NAMED_TIME, _CLOCK, _QUARTER))


def _numbered_dates(texts: list[str], options: TableOptions) -> list[Any] | None:
    if not all(map(_DATE.match, texts)):
        return None
    fields = [[int(part) for part in re.findall(r"\d+", text)] for text in texts]
    for text, own in zip(texts, fields, strict=True):
        own[2] += 0 if own[2] > 99 else 1900 if own[2] > 68 else 2000
        if own[3:] and (half := re.search("[ap](?=m)", text.lower())):
            own[3] = own[3] % 12 + 12 * (half[0] == "p")
    readings = {
        order: [(own[2], own[month], own[1 - month], *own[3:]) for own in fields]
        for order, month in (("day first", 1), ("month first", 0))
        if all(1 <= own[month] <= 12 for own in fields) and options.dates in (None, order)
    }
    orders = {tuple(sorted(range(len(texts)), key=keys.__getitem__)) for keys in readings.values()}
    if len(orders) > 1:
        example = next(text for text, own in zip(texts, fields, strict=True) if own[0] != own[1])
        raise Unclear(
            f"In dates such as “{example}”, the day or the month could come first.", "dates"
        )
    return next(iter(readings.values()), None)


def _parts_of_day_or_year(texts: list[str]) -> list[Any] | None:
    if len(clocks := list(takewhile(bool, map(_CLOCK.fullmatch, texts)))) == len(texts):
        return [(c[3].lower(), int(c[1]) % 12, c[2]) for c in clocks if c]
    if len(quarters := list(takewhile(bool, map(_QUARTER.fullmatch, texts)))) == len(texts):
        return [(q[2], q[1]) for q in quarters if q]
    return None


def _named_times(texts: list[str]) -> list[Any] | None:
    if not all(map(_NAMED_TIME.match, texts)):
        return None
    plain = [
        re.sub(r"[ ,./-]+", " ", text.lower().replace("sept ", "sep ")).strip() for text in texts
    ]
    for form in _NAMED_FORMATS:
        short, long = (
            pd.to_datetime(plain, format=form.replace("%m", m), errors="coerce")
            for m in ("%b", "%B")
        )
        if (times := short.where(short.notna(), long)).notna().all():
            return list(times)
    return None

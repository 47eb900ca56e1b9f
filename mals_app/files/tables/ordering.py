"""The order of labels, files and sheets: numbers by size, dates in time, and names naturally."""

import os.path
import re
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from mals_core import Indices

from ..errors import Unclear
from ..labelled import natural_key
from .options import TableOptions

MONTH_AND_YEAR = re.compile(r"(0?[1-9]|1[0-2])[./-]((?:19|20)\d\d)")
_DAY_AND_MONTH = re.compile(r"(\d\d?)\.(\d\d?)\.")
_BEFORE_A_DATE = re.compile(r"(.*[_ ])(\d\d?([.-])\d\d?\3\d{4}\b.*)")
_WEEKDAYS = "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"
_DATE = re.compile(r"\d\d?([./-])\d\d?\1(\d\d|\d{4})\b")
_NAMED_TIME = re.compile(
    r"(\d\d?[ .-]+)?(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)", re.IGNORECASE
)
_CLOCK = re.compile(r"(\d\d?)((?::\d\d)*) ?([ap])\.?m\.?", re.IGNORECASE)
_QUARTER = re.compile(r"Q([1-4])[ /-](\d{4})")
_NAMED_FORMATS = "%m", "%m %Y", "%m %y", "%d %m %Y", "%d %m %y", "%m %d %Y", "%d %m"


def sorting(labels: Any, options: TableOptions) -> Indices:
    """Numbers by size, dates in time, and names as a person would: s2 before s10."""
    if labels.dtype.kind != "U":
        return np.argsort(labels, kind="stable")
    texts = labels.tolist()
    times = (
        _numbered_dates(texts, options)
        or _dates_after_names(texts, options)
        or _named_times(texts)
        or _parts_of_day_or_year(texts)
    )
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
    forms = _DATE, _BEFORE_A_DATE, _NAMED_TIME, _CLOCK, _QUARTER, MONTH_AND_YEAR, _DAY_AND_MONTH
    return any(form.match(text) for form in forms) or _weekday(text) is not None


def _all_match(form: re.Pattern[str], texts: list[str]) -> list[re.Match[str]]:
    """Or nothing, if one does not."""
    matches = [match for match in takewhile(bool, map(form.fullmatch, texts)) if match]
    return matches if len(matches) == len(texts) else []


def _weekday(text: str) -> int | None:
    word = text.lower().rstrip(".")
    return next((n for n, day in enumerate(_WEEKDAYS) if word[2:] and day.startswith(word)), None)


def _dates_after_names(texts: list[str], options: TableOptions) -> list[Any] | None:
    """Such as eem_13.12.2023: by name, and then in time."""
    if not (parts := _all_match(_BEFORE_A_DATE, texts)):
        return None
    names, dates = [part[1] for part in parts], _numbered_dates([p[2] for p in parts], options)
    return dates and list(zip(map(natural_key(names), names), dates, strict=True))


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
    if clocks := _all_match(_CLOCK, texts):
        return [(c[3].lower(), int(c[1]) % 12, c[2]) for c in clocks]
    for form in _QUARTER, MONTH_AND_YEAR, _DAY_AND_MONTH:
        if parts := _all_match(form, texts):
            return [(int(part[2]), int(part[1])) for part in parts]
    days = list(takewhile(lambda day: day is not None, map(_weekday, texts)))
    return days if len(days) == len(texts) else None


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

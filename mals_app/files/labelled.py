"""The one form in which arrays leave the readers: float64, with named and labelled axes."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from mals_core import InputError, as_real
from mals_core.limits import shape_text

from ..axes import Axis
from .room import room_for_entries

_DECIMAL = re.compile(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)")
_COUNTER = re.compile(r"((?:^-)?(?:0\.[0-9]+|[0-9]+\.[0-9]+(?= ?[^\W0-9_])|[0-9]+))")
_COUNTS_PAST_NINE = re.compile(r"[0-9]\.[1-9]0(?![0-9])|[0-9]\.[0-9]+\.[0-9]")


class Part(NamedTuple):
    """An array on its way: much lighter than a DataArray, of which there could be thousands."""

    values: Any
    axes: Sequence[Axis]


def labelled(values: ArrayLike, axes: Sequence[Axis] = (), **notes: Any) -> xr.DataArray:
    """An axis without a name is "mode n", and one without labels counts from 1."""
    array = as_real("The array", values)
    room_for_entries(array.shape, 0 if array.dtype == np.float64 else 8)
    if not array.size:
        raise InputError(f"The array has an empty axis: its shape is {shape_text(array.shape)}.")
    coords: dict[str, Any] = {}
    for mode, (name, labels, _) in enumerate(axes or [Axis()] * array.ndim):
        name = name or f"mode {mode + 1}"
        while name in coords:
            name += "′"
        given = np.arange(1, array.shape[mode] + 1) if labels is None else np.asarray(labels)
        is_number = given.dtype.kind in "iuf" and np.isfinite(given).all()
        coords[name] = given.astype(given.dtype.newbyteorder("=")) if is_number else as_texts(given)
    dims = tuple(coords)
    for dim, axis in zip(dims, axes, strict=False):
        coords |= {name: (dim, group) for name, group in axis.groups if name not in coords}
    with np.errstate(invalid="ignore"):
        return xr.DataArray(np.asarray(array, np.float64), coords, dims, attrs=notes)


def as_texts(labels: Any) -> Any:
    return np.array(
        [x.decode(errors="replace") if isinstance(x, bytes) else str(x) for x in labels]
    )


def natural_key(texts: Iterable[str]) -> Callable[[str], Any]:
    """Sorts sample2 before sample10, and pH7.25 before pH7.5.

    Among texts such as 1.10 or 1.2.3, what follows a point is counted, unless a unit comes next.
    """
    numbers = _COUNTER if any(map(_COUNTS_PAST_NINE.search, texts)) else _DECIMAL

    def key(text: str) -> tuple[list[str | Decimal], str]:
        parts = numbers.split(text.casefold())
        return [Decimal(part) if place % 2 else part for place, part in enumerate(parts)], text

    return key


def likeliest_first(arrays: dict[str, xr.DataArray]) -> dict[str, xr.DataArray]:
    """Blanks and masks last; then the largest, and among equals the one called X or data."""

    def unlikeliness(name: str) -> tuple[bool, int, bool]:
        last = re.split(r"[./]", name.casefold())[-1]
        helper = re.search(r"blank|mask|dark|weight|resid|bnds|bounds", last)
        return bool(helper), -arrays[name].size, last not in ("x", "data", "tensor")

    return {name: arrays[name] for name in sorted(arrays, key=unlikeliness)}

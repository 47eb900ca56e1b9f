"""R's .rda, .RData and .rds: arrays with their dimnames, eemR's lists of samples, data frames."""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import rdata
import xarray as xr

from mals_core import InputError

from ...axes import Axis
from ..containers import inflated
from ..errors import as_damage
from ..labelled import Part, labelled, likeliest_first
from ..room import room_for_bytes, room_for_entries
from ..stacking import stack
from ..tables.columnar import from_columns
from ..tables.labels import as_numbers, wavelengths_within
from ..tables.options import TableOptions
from .variables import axes_by_length, is_real

_DEEPEST = 3
_TEXT_TAGS = b"\0\x04\0\x09", b"\0\0\x80\x09"  # ASCII and UTF-8; each text becomes several objects


def read_r(name: str, data: bytes, options: TableOptions) -> dict[str, Any]:
    """Data frames count only in a file that has no array of three ways."""
    with as_damage(), warnings.catch_warnings(action="ignore"):  # of classes that it does not know
        plain = inflated(data)
        room_for_bytes(4 * len(plain) + 700 * sum(map(plain.count, _TEXT_TAGS)))
        parsed = rdata.parser.parse_data(plain, altrep_constructor_dict=_SEQUENCES)
        objects = rdata.conversion.convert(parsed, default_encoding="utf-8")
    everything = list(
        _within(objects if isinstance(objects, Mapping) else {"array": objects}, "", 0)
    )
    tensors = {
        key: found
        for key, value, beside in everything
        if (found := _tensor(value, beside)) is not None
    }
    frames = {key: value for key, value, _ in everything if isinstance(value, pd.DataFrame)}
    if tensors:
        return likeliest_first(tensors) | dict.fromkeys(frames, "it is a table beside an array")
    if not frames:
        raise InputError("It has no array of three or more ways, list of spectra or data frame.")
    return {
        key: from_columns(
            f"{name}, {key}", pa.Table.from_pandas(frame, preserve_index=False), options
        )
        for key, frame in frames.items()
    }


def _checked(constructor: Any) -> Any:
    def construct(state: Any) -> Any:
        room_for_entries([int(state.value[0])])
        return constructor(state)

    return construct


# R saves 1:n as its length, which the library would fill in whatever it is.
_SEQUENCES = {
    kind: _checked(constructor) if kind.startswith(b"compact") else constructor
    for kind, constructor in rdata.parser.DEFAULT_ALTREP_MAP.items()
}


def _within(objects: Mapping[Any, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any, Any]]:
    for key, value in objects.items():
        yield f"{prefix}{key}", value, objects
        if isinstance(value, Mapping) and depth < _DEEPEST:
            yield from _within(value, f"{prefix}{key}$", depth + 1)


def _tensor(value: Any, beside: Mapping[str, Any]) -> xr.DataArray | None:
    if isinstance(value, xr.DataArray) and value.ndim >= 3 and is_real(value.values):
        return labelled(value.values, [_axis(value, str(dim)) for dim in value.dims])
    if is_real(value) and value.ndim >= 3:
        return labelled(value, axes_by_length(value.shape, beside))
    samples = list(value.values()) if isinstance(value, Mapping) else value
    if isinstance(samples, list) and samples and all(map(_is_spectrum, samples)):
        names = [str(np.ravel(each["sample"])[0]) for each in samples]
        values, (_, *axes) = stack(
            {
                f"{place}/{name}": _spectrum(each)
                for place, (name, each) in enumerate(zip(names, samples, strict=True))
            }
        )
        return labelled(values, [Axis("sample", names), *axes])
    return None


def _is_spectrum(value: Any) -> bool:
    is_record = isinstance(value, Mapping) and {"sample", "x", "em", "ex"} <= value.keys()
    return is_record and np.shape(value["x"]) == (np.size(value["em"]), np.size(value["ex"]))


def _spectrum(record: Mapping[str, Any]) -> Part:
    axes = [
        Axis(name, np.asarray(record[key], float))
        for name, key in (("emission (nm)", "em"), ("excitation (nm)", "ex"))
    ]
    return Part(np.asarray(record["x"], float), axes)


def _axis(array: xr.DataArray, dim: str) -> Axis:
    """R keeps every label as text."""
    name = "" if dim.startswith("dim_") else dim
    if dim not in array.coords or array[dim].dtype.kind != "U":
        return Axis(name)
    texts = array[dim].values
    numbers = np.asarray(pd.to_numeric(texts, errors="coerce"), float)
    if [f"{number:.15g}" for number in numbers] == texts.tolist():
        return Axis(name, as_numbers(numbers))
    return Axis(name, wavelengths_within(texts))

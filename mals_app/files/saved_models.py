"""Opening a model that the Model page saved, from format 1 on."""

import io
import json
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from mals_core import InputError, Model

from ..axes import LETTERS, Axis
from ..units import Units
from .containers import open_zip
from .downloads.model_files import Saved
from .downloads.reports import FORMAT_VERSION
from .errors import as_damage, blaming

_LISTS = "shape", "preprocessing"  # of a record, even when they have one entry or none


def open_model(name: str, data: bytes) -> Saved:
    readers = {".npz": _from_npz, ".mat": _from_mat, ".tns": _from_ktensor, ".xlsx": _from_workbook}
    with blaming(name):
        if (suffix := PurePosixPath(name).suffix.lower()) not in readers:
            raise InputError(f"A saved model is one of {', '.join(readers)}.")
        try:
            with as_damage():
                return _saved(readers[suffix](data))
        except InputError as error:
            if isinstance(error.__cause__, KeyError):
                raise InputError("It is not a model that the Model page saved.") from error
            raise


def _saved(arrays: dict[str, Any]) -> Saved:
    record = arrays["record"]
    if record["format"] > FORMAT_VERSION:
        raise InputError(
            f"It is in format {record['format']}, from a later version of this program."
        )
    names, weights = list(arrays["axis_names"]), np.ravel(arrays["weights"]).astype(float)
    axes = [
        Axis(str(name), np.array(np.ravel(arrays[f"labels_{letter}"]).tolist()))
        for letter, name in zip(LETTERS, names, strict=False)
    ]
    factors = tuple(
        np.asarray(arrays[letter], float).reshape(len(axis.labels), len(weights))
        for letter, axis in zip(LETTERS, axes, strict=False)
    )
    model = Model(weights, factors)
    return Saved(model, axes, record, Units.of_arrays(arrays, model.shape))


def _from_npz(data: bytes) -> dict[str, Any]:
    from .formats.numpy_files import variables_of

    arrays = variables_of(data)
    return arrays | {"record": json.loads(arrays["record"].item())}


def _from_mat(data: bytes) -> dict[str, Any]:
    from .formats.matlab import load

    def plain(value: Any) -> Any:
        is_cell = isinstance(value, np.ndarray) and value.dtype.kind == "O"
        return ["".join(cell) for cell in value.ravel()] if is_cell else value

    arrays = {name: plain(value) for name, value in load(data).items()}
    return arrays | {"record": json.loads(arrays["record"].item())}


def _from_ktensor(data: bytes) -> dict[str, Any]:
    from .formats.toolbox import ktensor_parts

    text, _, last = data.decode().partition("%")
    record = json.loads(last or "{}")
    labels = record.pop("axes")
    weights, factors = ktensor_parts(text.split("\n", 3)[3], [len(own) for own in labels.values()])
    arrays = {
        name: record.pop(name) for name in list(record) if name.startswith(("scales_", "offsets_"))
    }
    for letter, factor, own in zip(LETTERS, factors, labels.values(), strict=False):
        arrays |= {letter: factor, f"labels_{letter}": own}
    return arrays | {"weights": weights, "axis_names": labels, "record": record}


def _from_workbook(data: bytes) -> dict[str, Any]:
    from openpyxl import load_workbook

    open_zip(data).close()
    sheets = {
        sheet.title: list(sheet.values) for sheet in load_workbook(io.BytesIO(data), read_only=True)
    }
    record = {
        key: [value for value in values if value is not None] for key, *values in sheets["record"]
    }
    arrays: dict[str, Any] = sheets | {"weights": sheets["weights"][1], "axis_names": []}
    arrays["record"] = {
        k: v[0] if len(v) == 1 and k not in _LISTS else v for k, v in record.items()
    }
    for letter in filter(sheets.__contains__, LETTERS):
        (name, *_), *rows = sheets[letter]
        arrays["axis_names"].append(name)
        arrays |= {letter: [row[1:] for row in rows], f"labels_{letter}": [row[0] for row in rows]}
    return arrays

"""A model as .npz, .mat, a Tensor Toolbox ktensor or a workbook, with the record of its making."""

import io
import json
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from mals_core import Array, Model

from ...axes import LETTERS, Axis
from ...units import Units
from .exports import workbook

NUMBER_BYTES, TENSOR_BYTES = 100, 48  # for each of a model's numbers, or entry, while it is written
WRITER_BYTES = 2**20  # whatever its size


class Saved(NamedTuple):
    """A model in the data's units, with all that is known of its making."""

    model: Model
    axes: Sequence[Axis]
    record: dict[str, Any]
    units: Units = Units()

    @property
    def samples(self) -> int:
        """Their mode, which format 1 took to be the first."""
        return int(self.record.get("sample_mode", 0))

    @property
    def tensor_bytes(self) -> int:
        return self.peak_bytes + TENSOR_BYTES * math.prod(map(len, self.model.factors))

    @property
    def peak_bytes(self) -> int:
        labels = [axis.labels for axis in self.axes]
        arrays = *self.model.factors, *self.units.arrays.values(), *labels, *labels
        return WRITER_BYTES + NUMBER_BYTES * sum(array.size for array in arrays)


def _arrays(saved: Saved) -> dict[str, Any]:
    model, axes, record, units = saved
    return {
        **units.arrays,
        "weights": model.weights,
        **dict(zip(LETTERS, model.factors, strict=False)),
        "axis_names": np.array([name for name, *_ in axes]),
        **{
            f"labels_{letter}": labels
            for letter, (_, labels, _) in zip(LETTERS, axes, strict=False)
        },
        "record": json.dumps(record),
    }


def as_npz(saved: Saved) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, **_arrays(saved))
    return buffer.getvalue()


def as_mat(saved: Saved) -> bytes:
    from scipy.io import savemat

    cells = {
        name: value.astype(object)
        if isinstance(value, np.ndarray) and value.dtype.kind == "U"
        else value
        for name, value in _arrays(saved).items()
    }
    buffer = io.BytesIO()
    savemat(buffer, cells, oned_as="column")
    return buffer.getvalue()


def as_ktensor(saved: Saved) -> bytes:
    """The format has no comments, but its readers stop before the last line."""

    model, axes, record, units = saved

    def line(values: Any) -> str:
        return " ".join(map(repr, np.asarray(values).tolist()))

    lines = [
        "ktensor",
        str(len(model.factors)),
        line([len(f) for f in model.factors]),
        str(model.rank),
        line(model.weights),
    ]
    for factor in model.factors:
        lines += ["matrix", "2", line(factor.shape), *map(line, factor)]
    labelled = record | {"axes": {name: labels.tolist() for name, labels, _ in axes}}
    labelled |= {name: array.ravel().tolist() for name, array in units.arrays.items()}
    return "\n".join([*lines, f"% {json.dumps(labelled)}\n"]).encode()


def as_workbook(saved: Saved) -> bytes:
    model, axes, record, units = saved
    components = [f"component {number}" for number in range(1, model.rank + 1)]
    sheets: dict[str, list[list[Any]]] = {"weights": [components, model.weights.tolist()]}
    for letter, (name, labels, _), factor in zip(LETTERS, axes, model.factors, strict=False):
        rows = ([label, *row] for label, row in zip(labels.tolist(), factor.tolist(), strict=True))
        sheets[letter] = [[name, *components], *rows]
    for name, array in units.arrays.items():  # a sheet has no number for it
        sheets[name] = [["NaN" if np.isnan(value) else value] for value in array.ravel().tolist()]
    sheets["record"] = [
        [key, *(v if isinstance(v, list | tuple) else [v])] for key, v in record.items()
    ]
    return workbook(sheets)


MODEL_FORMATS: dict[str, tuple[str, Callable[[Saved], bytes]]] = {
    "NumPy": ("model.npz", as_npz),
    "MATLAB": ("model.mat", as_mat),
    "Tensor Toolbox": ("model.tns", as_ktensor),
    "Workbook": ("model.xlsx", as_workbook),
}


TENSORS = {"Completed tensor": "completed", "Residuals": "residuals"}


def tensor_file(name: str, values: Array, model: Model, saved: Saved) -> bytes:
    """From the prepared values and their model, in the data's units.

    NetCDF holds labels, opens in MATLAB, R and Python, and can be uploaded again.
    """
    from ..labelled import labelled

    data, own = saved.units.values(values), saved.units.values(model.to_tensor())
    result = np.where(np.isnan(data), own, data) if name == "completed" else data - own
    plain = [Axis(axis.name.replace("/", "∕"), axis.labels) for axis in saved.axes]
    array = labelled(result, plain, record=json.dumps(saved.record)).rename(name)
    return bytes(array.to_netcdf(engine="h5netcdf"))

"""A model as .npz, .mat, a Tensor Toolbox ktensor or a workbook, with the record of its making."""

import io
import json
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from mals_core import Model

from ...axes import LETTERS, Axis
from .exports import workbook

Axes: TypeAlias = Sequence[Axis]
Record: TypeAlias = dict[str, Any]


def _arrays(model: Model, axes: Axes, record: Record) -> dict[str, Any]:
    return {
        "weights": model.weights,
        **dict(zip(LETTERS, model.factors, strict=False)),
        "axis_names": np.array([name for name, *_ in axes]),
        **{
            f"labels_{letter}": labels
            for letter, (_, labels, _) in zip(LETTERS, axes, strict=False)
        },
        "record": json.dumps(record),
    }


def as_npz(model: Model, axes: Axes, record: Record) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, **_arrays(model, axes, record))
    return buffer.getvalue()


def as_mat(model: Model, axes: Axes, record: Record) -> bytes:
    from scipy.io import savemat

    cells = {
        name: value.astype(object)
        if isinstance(value, np.ndarray) and value.dtype.kind == "U"
        else value
        for name, value in _arrays(model, axes, record).items()
    }
    buffer = io.BytesIO()
    savemat(buffer, cells, oned_as="column")
    return buffer.getvalue()


def as_ktensor(model: Model, axes: Axes, record: Record) -> bytes:
    """The format has no comments, but its readers stop before the last line."""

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
    return "\n".join([*lines, f"% {json.dumps(labelled)}\n"]).encode()


def as_workbook(model: Model, axes: Axes, record: Record) -> bytes:
    components = [f"component {number}" for number in range(1, model.rank + 1)]
    sheets: dict[str, list[list[Any]]] = {"weights": [components, model.weights.tolist()]}
    for letter, (name, labels, _), factor in zip(LETTERS, axes, model.factors, strict=False):
        rows = ([label, *row] for label, row in zip(labels.tolist(), factor.tolist(), strict=True))
        sheets[letter] = [[name, *components], *rows]
    sheets["record"] = [
        [key, *(v if isinstance(v, list | tuple) else [v])] for key, v in record.items()
    ]
    return workbook(sheets)


MODEL_FORMATS: dict[str, tuple[str, Callable[[Model, Axes, Record], bytes]]] = {
    "NumPy": ("model.npz", as_npz),
    "MATLAB": ("model.mat", as_mat),
    "Tensor Toolbox": ("model.tns", as_ktensor),
    "Workbook": ("model.xlsx", as_workbook),
}

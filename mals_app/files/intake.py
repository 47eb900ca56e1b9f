"""One upload being read: each file becomes an array, a slice of one, or a note that it was not."""

import re
from collections.abc import Mapping
from importlib import import_module
from pathlib import PurePosixPath
from typing import Any

import xarray as xr

from mals_core import InputError

from ..axes import Axis, axes_of
from .containers import check_size, unpack
from .errors import Unclear, blaming
from .formats import toolbox
from .labelled import Part, labelled
from .room import room_for_bytes
from .stacking import by_sample, stack
from .tables import accounts, text
from .tables.apply import apply
from .tables.grid import Grid
from .tables.layouts import propose
from .tables.layouts.aqualog import ABSORBANCE
from .tables.options import TableOptions
from .tables.ordering import in_order
from .tables.plan import Plan
from .tables.refolding import refolded

# By suffixes: the function, imported on first use, that gives a file's arrays or tables.
READERS = {
    ".npy": "formats.numpy_files.read_npy",
    ".npz": "formats.numpy_files.read_npz",
    ".mat": "formats.matlab.read_mat",
    ".nc .nc3 .nc4 .cdf .netcdf .h5 .hdf5": "formats.netcdf.read_netcdf",
    ".rda .rdata .rds": "formats.r_data.read_r",
    ".tif .tiff": "formats.tiff.read_tiff",
    ".xlsx .xlsm .xls .ods": "tables.workbooks.from_workbook",
    ".parquet .pq": "tables.columnar.from_parquet",
}
_NO_DATA = {
    "it is about the data": re.compile(
        r"(^|/|: )(info|meta ?data|notes|readme|licen[cs]e)(\.\w+)?$|\.(md|pdf|docx?|png|jpe?g)$",
        re.IGNORECASE,
    ),
    "it is an absorbance spectrum": ABSORBANCE,
}


class Intake:
    def __init__(self, options: TableOptions) -> None:
        self.options = options
        self.names: list[str] = []
        self.grids: dict[str, Grid] = {}
        self.plans: dict[str, Plan] = {}
        self._left_out: dict[str, list[str]] = {}
        self._parts: dict[str, Part] = {}

    def arrays(self, files: Mapping[str, bytes]) -> dict[str, xr.DataArray]:
        check_size(sum(map(len, files.values())), "The upload takes")
        unpacked = _unpacked(files)
        for name in in_order(unpacked, self.options, has_suffixes=True):
            if self._is_wanted(name, len(unpacked)):
                with blaming(name):
                    self._take(name, unpacked[name], len(unpacked) > 1)
        self.plans.update(propose(self.grids, self.options))
        further = self._apply_plans()
        tensors = self._tensors(", ".join(files) or "The upload") | further
        notes: dict[str, Any] = {
            "left_out": self._left_out,
            "layout": _described(list(self.plans.values())),
        }
        with blaming(next(iter(files))):
            return {
                name: labelled(part.values, part.axes, **notes) for name, part in tensors.items()
            }

    def _is_wanted(self, name: str, among: int) -> bool:
        self.names.append(name)
        reasons = [why for why, pattern in _NO_DATA.items() if among > 1 and pattern.search(name)]
        if reasons := ["it was set so"] * (name in self.options.leave_out) + reasons:
            self._left_out[name] = [f"All of it: {reasons[0]}"]
        return not reasons

    def _take(self, name: str, data: bytes, is_one_of_several: bool) -> None:
        found = _contents(name, data, self.options)
        has_sheets = any(isinstance(content, Grid) for content in found.values())
        for key in in_order(found, self.options, has_suffixes=False) if has_sheets else found:
            content, own = found[key], _joined(name, key, is_one_of_several, len(found))
            if isinstance(content, Grid) and len(found) > 1 and not content.has_numbers.any():
                content = "it holds no numbers"
            if isinstance(content, str):
                self._left_out[own] = [f"All of it: {content}"]
            elif not isinstance(content, Grid):
                self._parts[own] = _as_part(content)
            elif own == name or self._is_wanted(own, len(found)):
                self.grids[own] = content

    def _apply_plans(self) -> dict[str, Part]:
        """Gives the stacks of any further value columns of slices, such as their errors."""
        scans: dict[str, Part] = {}
        further: dict[str, dict[str, Part]] = {}
        for name, grid in self.grids.items():
            plan = self.plans[name]
            with blaming(grid.source):
                accounts.check_ending(grid, plan, self.options)
                parts = apply(grid, plan, self.options)
                if notes := accounts.left_out(grid, plan):
                    self._left_out[name] = notes
            for place, (key, part) in enumerate(parts.items()):
                if plan.is_scan:
                    scans[name] = part
                elif plan.slices or (len(self.names) == 1 and part.values.ndim > 2):
                    self._parts[f"{name}: {key}" if key in self._parts else key] = part
                elif place and part.values.ndim == 2:
                    further.setdefault(key, {})[name] = part
                else:
                    self._parts[f"{name}: {key}" if place else name] = part
        self._parts |= by_sample(scans)
        self._check_for_cuts()
        return {key: stack(parts) for key, parts in further.items() if len(parts) > 1}

    def _check_for_cuts(self) -> None:
        """A table with no line end, where the others have one and more lines."""
        whole = [len(grid.fields) for grid in self.grids.values() if not grid.ends_in_mid_line]
        for grid in self.grids.values() if whole and self.options.last_line is None else ():
            if grid.ends_in_mid_line and len(grid.fields) < min(whole):
                with blaming(grid.source):
                    raise accounts.cut_off(grid)

    def _tensors(self, upload: str) -> dict[str, Part]:
        tensors = {name: part for name, part in self._parts.items() if part.values.ndim > 2}
        matrices = {name: part for name, part in self._parts.items() if name not in tensors}
        if len(matrices) > 1:
            return {f"{len(matrices)} slices": stack(matrices)} | tensors
        for name, matrix in matrices.items():
            with blaming(name):
                if folded := refolded(matrix, self.options):
                    return {name: folded} | tensors
            if any(matrix.values.shape == tensor.values.shape[1:] for tensor in tensors.values()):
                return tensors | {
                    name: Part(matrix.values[None], [Axis(), *matrix.axes])
                }  # a blank
            if tensors:
                raise Unclear(
                    f"{name}: It is one matrix beside a tensor, and would be lost.", "leave_out"
                )
        if not tensors:
            raise InputError(
                f"{upload}: It holds one matrix at most. A tensor needs a third way: upload all "
                "slices together, or a table with three label columns."
            )
        return tensors


def _unpacked(files: Mapping[str, bytes]) -> dict[str, bytes]:
    unpacked: dict[str, bytes] = {}
    size = 0
    for name, data in files.items():
        with blaming(name):
            for member, content in unpack(name, data).items():
                unpacked[f"{name}/{member}" if member in unpacked else member] = content
                size += len(content)
                check_size(size)
    return unpacked


def _contents(name: str, data: bytes, options: TableOptions) -> dict[str, Any]:
    """By key: an array, a table's grid, or why that part is left out."""
    if not data:
        raise InputError("It is empty.")
    suffix = PurePosixPath(name).suffix.lower()
    if reader := next((path for known, path in READERS.items() if suffix in known.split()), None):
        module, _, function = reader.rpartition(".")
        return dict(
            getattr(import_module(f".{module}", __package__), function)(name, data, options)
        )
    room_for_bytes(text.READING * len(data))
    decoded = text.decode(data, options.encoding)
    if toolbox.has_toolbox_header(decoded.content):
        return {"": labelled(toolbox.read_toolbox_text(decoded.content))}
    if suffix == ".tns":
        return {"": labelled(toolbox.read_frostt(decoded.content))}
    joined = text.from_text(name, decoded, options)
    del decoded
    return {"": joined()}


def _joined(file: str, key: str, several_files: bool, keys: int) -> str:
    if keys == 1 and (several_files or not key or key == "array"):
        return file
    return f"{file}: {key}" if several_files else key


def _as_part(array: xr.DataArray) -> Part:
    """An axis that was only numbered has no labels to match slices by."""
    axes = [
        Axis() if axis.name == f"mode {n}" and axis.labels[-1] == len(axis.labels) else axis
        for n, axis in enumerate(axes_of(array), 1)
    ]
    return Part(array.values, axes)


def _described(plans: list[Plan]) -> str:
    if not plans:
        return ""
    plan = plans[0]
    if plan.instrument:
        return f"Read as an export of {plan.instrument}."
    if plan.layout != "matrix":
        return f"Read as a {plan.layout} table."
    kinds = ["row"] * bool(plan.label_columns) + ["column"] * (plan.header is not None)
    return f"Each slice was read with {' and '.join(kinds) or 'no'} labels."

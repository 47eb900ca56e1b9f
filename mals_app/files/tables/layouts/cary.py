"""Cary Eclipse: each scan under its name, such as pond_EX_240.00, and then the method's log."""

import re
from dataclasses import replace

import numpy as np

from ...errors import Unclear
from ..cells import EMPTY, NUMBER, TEXT
from ..grid import Grid
from ..options import Role
from ..plan import Plan
from .known import EMISSION, EXCITATION, Known, matrix_under

_SCAN = re.compile(r"(.*)_(EX|EM)_(\d+(?:[.,]\d+)?)")


def cary(grid: Grid) -> Known | None:
    if len(grid.fields) < 4 or grid.codes.shape[1] < 3:
        return None
    # In the 3D export the names stand over one column each; else over wavelengths and values.
    is_3d = grid.kinds[0, 2] == TEXT and grid.texts(0, slice(2, 3)) == ["Z Axis"]
    names, units = grid.kinds[0, : grid.extents[1]], grid.kinds[1, : grid.extents[1]]
    in_pairs = (
        len(units) > 3
        and (units == TEXT).all()
        and (names[::2] != EMPTY).all()
        and (names[1::2] == EMPTY).all()
    )
    if not (is_3d or in_pairs):
        return None
    first = 3 if is_3d else 2
    has_wavelength = np.append(
        (grid.kinds[first:] == NUMBER).any(axis=1) & (grid.kinds[first:, 0] != TEXT), False
    )
    options = matrix_under(1 + is_3d, first + 1, first + int(has_wavelength.argmin()))
    scan = _SCAN.fullmatch(grid.top[1][1] if is_3d else grid.top[0][0])
    axes = (EXCITATION, EMISSION) if scan and scan[2] == "EM" else (EMISSION, EXCITATION)
    return Known(
        "Cary Eclipse", options, axes, lambda plan: _by_scan(plan if is_3d else _paired(grid, plan))
    )


def _paired(grid: Grid, plan: Plan) -> Plan:
    width = int(grid.extents[1])
    wavelengths = grid.numbers(plan.rows, slice(0, width, 2))
    if (differs := (wavelengths != wavelengths[:, :1]) & ~np.isnan(wavelengths)).any():
        line = plan.rows[differs.any(axis=1).argmax()] + 1
        raise Unclear(f"Its scans have different wavelengths in line {line}.", "roles")
    roles = [
        Role.VALUE if place % 2 and place < width else Role.LEFT_OUT
        for place in range(len(plan.roles))
    ]
    beside = dict.fromkeys(range(2, width, 2), "it repeats the wavelengths")
    return replace(
        plan, headings=["", *plan.headings[:-1]], roles=[Role.LABEL, *roles[1:]], beside=beside
    )


def _by_scan(plan: Plan) -> Plan:
    """With a cell changer, the scans of several samples alternate."""
    scans = {
        column: scan
        for column in plan.columns(Role.VALUE)
        if (scan := _SCAN.fullmatch(plan.headings[column]))
    }
    if len(scans) < len(plan.columns(Role.VALUE)):
        return plan
    mark = plan.decimal
    headings = [
        re.sub("[.,]", mark, scans[c][3]) if c in scans else h for c, h in enumerate(plan.headings)
    ]
    samples = [scan[1] for scan in scans.values()]
    are_samples = 1 < len(set(samples)) < len(samples)
    return replace(plan, headings=headings, slices=samples if are_samples else ())

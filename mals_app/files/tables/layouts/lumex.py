"""Lumex Panorama: each axis as its first wavelength, last and step, above a bare matrix."""

from dataclasses import replace

import numpy as np

from ...errors import Unclear
from ..grid import Grid
from ..labels import as_numbers
from ..options import Role, TableOptions
from ..plan import Plan
from .known import Known


def lumex(grid: Grid) -> Known | None:
    if len(grid.fields) < 3 or grid.extents[:2].min() < 4:
        return None
    if not (
        "Emission(" in "".join(grid.texts(0, slice(5)))
        and "Excitation(" in "".join(grid.texts(1, slice(5)))
    ):
        return None

    def with_axes(plan: Plan) -> Plan:
        counts = len(plan.rows), len(plan.columns(Role.VALUE))
        ranges = grid.numbers(slice(2), slice(3))
        emission, excitation = (
            np.linspace(own[0], own[1], n) for own, n in zip(ranges, counts, strict=True)
        )
        if not np.allclose(np.diff(ranges[:, :2])[:, 0], ranges[:, 2] * (np.array(counts) - 1)):
            raise Unclear("The ranges in its first two lines do not fit its matrix.", "first_line")
        headings = [f"{nm:.10g}" for nm in excitation] + [""] * (len(plan.roles) - counts[1])
        return replace(plan, header=1, headings=headings, row_labels=as_numbers(emission))

    options = TableOptions(row_labels=False, layout="matrix", header_line=0, first_line=3)
    return Known("Lumex Panorama", options, amend=with_axes)

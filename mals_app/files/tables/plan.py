"""How one table is read, in full. The layouts propose a plan, and `apply` follows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mals_core import Indices

from ...axes import Axis
from .options import Role

CHOSEN = "it was set so"


@dataclass(frozen=True, eq=False)
class Plan:
    """Rows and columns count from 0. Every cell that it does not name is left out."""

    layout: str
    header: int | None
    rows: Indices  # that hold the values
    headings: Sequence[str]
    roles: Sequence[Role]
    label_order: Sequence[int] = ()  # the label columns as axes; as they stand by default
    value_order: Sequence[int] = field(default=(), kw_only=True)  # the likeliest first
    # Why numbers may be left out. Without a reason, that is a question to the user.
    above: str = ""
    below: str = ""
    beside: Mapping[int, str] = field(default_factory=dict)
    # What only some layouts need.
    further_headers: Sequence[int] = ()
    instrument: str = ""
    axis_names: tuple[str, str] = ("", "")  # of a matrix's rows and columns
    row_labels: Any = None  # where no column has them
    scans: Axis | None = None  # a further label for each row
    slices: Sequence[str] = ()  # the sample of each value column, where a table has several
    is_scan: bool = False  # one spectrum, whose file name tells its sample
    # The text's own form, filled in from the grid.
    encoding: str = ""
    separator: str = ""
    decimal: str = "."

    def columns(self, *roles: Role) -> list[int]:
        return [place for place, role in enumerate(self.roles) if role in roles]

    @property
    def label_columns(self) -> list[int]:
        return list(self.label_order) or self.columns(Role.LABEL, Role.MERGED)

    def name_of(self, column: int) -> str:
        heading = self.headings[column]
        is_own = heading and list(self.headings).count(heading) == 1
        return (
            heading
            if is_own
            else f"{heading} ({column + 1})"
            if heading
            else f"column {column + 1}"
        )

    def cell_roles(self, row: int) -> list[Role]:
        if row in (self.header, *self.further_headers):
            return [Role.LABEL] * len(self.roles)
        return list(self.roles) if np.any(self.rows == row) else [Role.LEFT_OUT] * len(self.roles)

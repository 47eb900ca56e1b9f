"""What a user can settle about how tables are read."""

import json
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from mals_core import InputError

LAYOUTS = "long", "wide", "matrix"
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", " ": "spaces", ",": "comma"}


class Role(StrEnum):
    LABEL = "label"
    MERGED = "merged label"  # written only where it changes, as merged cells are
    VALUE = "value"
    LEFT_OUT = "left out"


@dataclass(frozen=True)
class TableOptions:
    """None, or nothing, leaves the matter to the reader. Lines and columns count from 1."""

    decimal: str | None = None  # "." or ","
    row_labels: bool | None = None  # whether a slice's first column holds labels
    column_labels: bool | None = None  # whether its first row does
    axes: tuple[str, ...] = ()  # a long table's label columns, in the order of the axes
    layout: str | None = None  # one of LAYOUTS
    encoding: str | None = None
    separator: str | None = None
    header_line: int | None = None  # 0 for none
    first_line: int | None = None  # of the numbers
    last_line: int | None = None  # -1 is the last line of each table
    roles: tuple[tuple[int, str], ...] = ()  # (column, role)
    missing: tuple[str, ...] = ()  # further words that mark a missing value
    labels: str | None = None  # "as written" or "ignore case"
    dates: str | None = None  # "day first" or "month first"
    leave_out: tuple[str, ...] = ()  # files and sheets

    def __post_init__(self) -> None:
        for entry in fields(self):
            object.__setattr__(self, entry.name, _frozen(getattr(self, entry.name)))
        for name, allowed in {
            "decimal": (".", ","),
            "layout": LAYOUTS,
            "separator": tuple(SEPARATORS),
            "labels": ("as written", "ignore case"),
            "dates": ("day first", "month first"),
        }.items():
            if (value := getattr(self, name)) not in (None, *allowed):
                raise InputError(f"{name} must be one of {allowed}, not {value!r}.")
        for name in "header_line", "first_line", "last_line":
            if not isinstance(getattr(self, name), int | None):
                raise InputError(f"{name} must be a whole number.")
        if any(role not in tuple(Role) for _, role in self.roles):
            raise InputError(f"A role must be one of {tuple(map(str, Role))}.")

    @property
    def chosen(self) -> dict[str, Any]:
        return {f.name: v for f in fields(self) if (v := getattr(self, f.name)) != f.default}

    @staticmethod
    def from_link(text: str) -> TableOptions:
        """Nothing, if the text is not what `to_link` gives."""
        try:
            options = TableOptions(**json.loads(text))
            return options if options.to_link() == text else TableOptions()
        except ValueError, TypeError, AttributeError, RecursionError:
            return TableOptions()

    def to_link(self) -> str:
        return json.dumps(self.chosen, separators=(",", ":"))

    def __repr__(self) -> str:
        return f"TableOptions({', '.join(f'{name}={v!r}' for name, v in self.chosen.items())})"


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value

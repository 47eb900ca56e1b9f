"""What a user can settle when a table is ambiguous."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TableOptions:
    """None, or nothing, leaves the matter to the reader."""

    decimal: str | None = None  # "." or ","
    row_labels: bool | None = None  # whether a slice's first column holds labels
    column_labels: bool | None = None  # whether its first row does
    axes: tuple[str, ...] = ()  # a long table's label columns

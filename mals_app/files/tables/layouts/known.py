"""What knowing an instrument settles about its files."""

from collections.abc import Callable
from dataclasses import dataclass

from ..options import TableOptions
from ..plan import Plan

EMISSION, EXCITATION = "emission (nm)", "excitation (nm)"


@dataclass(frozen=True)
class Known:
    instrument: str
    options: TableOptions  # the user's own go before these
    axis_names: tuple[str, str] = (EMISSION, EXCITATION)
    amend: Callable[[Plan], Plan] = lambda plan: plan


def matrix_under(
    header_line: int, first_line: int | None = None, last_line: int | None = None
) -> TableOptions:
    """A matrix with row labels."""
    return TableOptions(
        row_labels=True,
        layout="matrix",
        header_line=header_line,
        first_line=first_line,
        last_line=last_line,
    )

"""Every failure to read becomes one sentence with the file's name and the cause."""

from collections.abc import Iterator
from contextlib import contextmanager

from mals_core import InputError


class ColumnsUnclear(InputError):
    """A long table that can be read once its label columns are chosen from `columns`."""

    def __init__(self, message: str, columns: list[str]) -> None:
        super().__init__(message)
        self.columns = columns


@contextmanager
def blaming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (f"{name}: {error}",)
        raise
    except Exception as error:  # parsers raise nearly any type on a damaged file
        raise InputError(
            f"{name}: It is cut short, damaged, or not the kind of file that its name says."
        ) from error

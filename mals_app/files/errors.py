"""Every failure to read becomes one sentence with the file's name and the cause."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from mals_core import InputError

_ADVICE = {
    "axes": "Choose the label columns",
    "column_labels": "Say whether the first line holds labels",
    "dates": "Say which it is",
    "decimal": "Set the decimal mark",
    "encoding": "If it is text, choose its encoding",
    "first_line": "Set the first line of numbers",
    "header_line": "Set the line of the header",
    "labels": "Correct the file, or say how labels are to be taken",
    "last_line": "Set the last line of numbers",
    "layout": "Choose the layout, or the columns' roles",
    "leave_out": "Say which files to leave out",
    "missing": "If it marks a missing value, say so",
    "roles": "Correct the file, or set the columns' roles",
    "row_labels": "Say whether the first column holds labels",
    "separator": "Set the separator",
}


class Unclear(InputError):
    """A question about a table, which one of the `TableOptions` settles."""

    def __init__(self, cause: str, option: str) -> None:
        super().__init__(cause, option)
        self.option = option

    @property
    def question(self) -> str:
        return f"{self.args[0]} {_ADVICE[self.option]}."

    def __str__(self) -> str:
        return f"{self.question[:-1]}, with TableOptions({self.option}=…)."


@contextmanager
def as_damage(*kinds: type[Exception]) -> Iterator[None]:
    """Around a library's parsing alone, which raises nearly any type on a damaged file."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:
        if kinds and not isinstance(error, kinds):
            raise
        raise InputError(
            "It is cut short, damaged, or not the kind of file that its name says."
        ) from error


@contextmanager
def blaming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (f"{name}: {error.args[0]}", *error.args[1:])
        raise
    except Exception as error:
        logging.getLogger(__name__).exception("A file could not be read")
        raise InputError(
            f"{name}: This program failed on it ({type(error).__name__}), and the file may well be "
            "sound. The server's log has the cause."
        ) from error

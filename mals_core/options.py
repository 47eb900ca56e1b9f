"""Frozen dataclasses whose fields carry their help and range, so that the app can offer them."""

import math
from dataclasses import dataclass, field, fields

from .validation import choice, number, whole_number


def option[T: (bool, int, float, str)](
    default: T, help: str, low: float = 0, high: float = math.inf, choices: tuple[str, ...] = ()
) -> T:
    metadata = {"help": help, "low": low, "high": high, "choices": choices}
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Options:
    def __post_init__(self) -> None:
        for entry in fields(self):
            value, meta = getattr(self, entry.name), entry.metadata
            if not meta:
                continue
            if isinstance(entry.default, bool | str):
                choice(entry.name, value, meta["choices"] or (False, True))
            else:
                check = whole_number if isinstance(entry.default, int) else number
                check(entry.name, value, meta["low"], meta["high"])

"""What the Tune page can vary, and how its values are written."""

import math
import re
from dataclasses import Field, dataclass, fields
from typing import Any, cast

import mals_core as mc
from mals_core.limits import MAX_RANK
from mals_core.racing import option_owners, tunables

from ..offered import option_key

MOST_VALUES = 12
LARGEST_BUDGET = 10_000


@dataclass(frozen=True)
class Dial:
    """Values are written as the sidebar has them, so θ is in degrees."""

    name: str  # as `mals_core.study` knows it
    label: str
    key: str  # of its widget in the sidebar
    suggested: tuple[Any, ...]
    low: float = 0
    high: float = math.inf

    def in_sidebar(self, value: Any) -> Any:
        return round(math.degrees(value), 9) if self.name == "theta" else value

    def text(self, value: Any) -> str:
        return _written(self.in_sidebar(value)) + "°" * (self.name == "theta")

    @property
    def suggestion(self) -> str:
        return ", ".join(map(_written, self.suggested))

    def parse(self, text: str) -> tuple[Any, ...]:
        words = re.split(r"[,;]?\s+|;", text.replace("°", "").strip(" ,;"))
        for word in words:
            self._refuse_if_one_number(word)
        values = tuple(
            dict.fromkeys(self._value(w) for word in words for w in word.split(",") if w)
        )
        if not 0 < len(values) <= MOST_VALUES:
            raise mc.InputError(f"{self.label} needs from 1 to {MOST_VALUES} values.")
        return tuple(map(math.radians, values)) if self.name == "theta" else values

    def _refuse_if_one_number(self, word: str) -> None:
        """A comma between digits may also be a decimal mark, or group them."""
        readings = [word.replace(",", "")] if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", word) else []
        if isinstance(self.suggested[0], float) and re.fullmatch(r"\d+,\d+", word):
            readings.append(word.replace(",", "."))
        for number in readings:
            if self.low <= float(number) <= self.high:
                raise mc.InputError(
                    f"{self.label}: “{word}” could be {number} or several values. Write {number}, "
                    f"or “{word.replace(',', ', ')}”."
                )

    def _value(self, word: str) -> Any:
        kind = type(self.suggested[0])
        if kind in (bool, str):
            choices = {_written(choice): choice for choice in self.suggested}
            if word in choices:
                return choices[word]
            raise mc.InputError(f"{self.label} is one of {self.suggestion}, not “{word}”.")
        try:
            if self.low <= (value := kind(word)) <= self.high:
                return value
        except ValueError:
            pass
        numbers = "whole numbers" if kind is int else "numbers"
        raise mc.InputError(
            f"{self.label} takes {numbers} from {self.low:g} to {self.high:g}, not “{word}”."
        )


def _written(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else str(value)


def option_label(name: str) -> str:
    return name if len(name) == 1 else name.replace("_", " ").capitalize()


def widest_angle(kind: type) -> float:
    return 45.0 if kind is mc.PaperTensor else 90.0


def recipe_key(kind: type, name: str) -> str:
    """The paper's tensor has the short keys."""
    prefix = kind.__name__.removesuffix("Tensor").lower()
    return name if kind is mc.PaperTensor else f"{prefix}_{name}"


def _around(entry: Field[Any]) -> tuple[Any, ...]:
    """Round values on both sides of an option's default."""
    meta, default = entry.metadata, cast(Any, entry.default)
    if isinstance(default, bool | str):
        return meta["choices"] or (False, True)
    scaled = (type(default)(float(f"{default * factor:.1g}")) for factor in (0.1, 0.3, 3, 10))
    return tuple(sorted({default, *(v for v in scaled if meta["low"] <= v <= meta["high"])}))


def dials_of(race: mc.Race) -> list[Dial]:
    kind = type(race.data)
    angles = (
        (2.0, 3.0, 5.0, 8.0, 12.0, 20.0)
        if kind is mc.PaperTensor
        else (10.0, 20.0, 30.0, 45.0, 60.0, 90.0)
    )
    known = [
        Dial("theta", "Angle θ", recipe_key(kind, "theta"), angles, 0, widest_angle(kind)),
        Dial("noise", "Noise", recipe_key(kind, "noise"), (0.0, 0.001, 0.01, 0.03, 0.1), 0, 10),
        Dial("rank", "Rank", "rank", (1, 2, 3, 4), 1, MAX_RANK),
        Dial("max_iter", "Budget", "budget", (50, 100, 200, 500, 1000), 1, LARGEST_BUDGET),
    ]
    for owner, options in option_owners(race).items():
        prefix = getattr(options, "label", "Search")
        for entry in fields(options):
            label = f"{prefix} {option_label(entry.name).lower()}"
            bounds = entry.metadata["low"], entry.metadata["high"]
            known.append(
                Dial(
                    f"{owner}.{entry.name}",
                    label,
                    option_key(f"{owner}.{entry.name}"),
                    _around(entry),
                    *bounds,
                )
            )
    return [dial for dial in known if dial.name in tunables(race)]

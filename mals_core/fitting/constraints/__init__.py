"""Constraints by mode. A new one is a file here and a field of `Constraints`, boxes first."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from ...kernels.points import Point
from ...limits import InputError
from .base import FREE, Constraint
from .nonnegative import NonNegative
from .unimodal import Unimodal

__all__ = ["FREE", "Constraint"]

type Modes = bool | Sequence[bool]
type ByMode = Sequence[Constraint]


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """Which modes have each constraint: True or False for all, or one of them for each mode."""

    nonnegative: Modes = field(default=False, metadata={"kind": NonNegative})
    unimodal: Modes = field(default=False, metadata={"kind": Unimodal})

    def __post_init__(self) -> None:
        for name in CONSTRAINTS:
            given = getattr(self, name)
            if type(given) is bool:
                continue
            flags = np.asarray(given, dtype=object)
            if flags.ndim > 1 or not all(isinstance(f, bool | np.bool_) for f in flags.flat):
                raise InputError(
                    f"{name} must be True, False, or one of them for each mode, not {given!r}."
                )
            object.__setattr__(self, name, tuple(map(bool, flags)) if flags.ndim else bool(given))

    @property
    def constraints(self) -> dict[str, Any]:
        """As keywords."""
        return {name: getattr(self, name) for name in CONSTRAINTS}

    def modes(self, name: str, ways: int) -> list[int]:
        """The modes that have one constraint."""
        flags = getattr(self, name)
        if isinstance(flags, bool):
            return list(range(ways * flags))
        if len(flags) != ways:
            raise InputError(f"{name} has {len(flags)} entries, but the tensor has {ways} modes.")
        return [mode for mode, flag in enumerate(flags) if flag]

    def by_mode(self, ways: int) -> ByMode:
        chosen = [FREE] * ways
        for name, kind in CONSTRAINTS.items():
            for mode in self.modes(name, ways):
                chosen[mode] = kind().within(chosen[mode])
        return chosen


CONSTRAINTS: dict[str, type[Constraint]] = {f.name: f.metadata["kind"] for f in fields(Constraints)}


def projected(constraints: ByMode, point: Point) -> Point:
    return [rule.project(factor) for rule, factor in zip(constraints, point, strict=True)]


def admitted(constraints: ByMode, point: Point) -> Point:
    return [rule.admit(factor) for rule, factor in zip(constraints, point, strict=True)]


def constrained_modes(constraints: ByMode) -> tuple[int, ...]:
    return tuple(mode for mode, rule in enumerate(constraints) if rule is not FREE)

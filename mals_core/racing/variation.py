"""What a study can vary in a race."""

from dataclasses import fields, replace
from typing import Any

from ..options import Options
from ..tensors.recipe import Recipe
from ..validation import choice
from .race import Race


def option_owners(race: Race) -> dict[str, Options]:
    owners: dict[str, Options] = {}
    for contender in race.contenders:
        owners[contender.method.name] = contender.method
        if contender.search:
            owners["search"] = contender.search
    return owners


def tunables(race: Race) -> list[str]:
    """What a study of this race can vary."""
    of_data = [name for name in ("theta", "noise") if hasattr(race.data, name)]
    options = [
        f"{n}.{entry.name}" for n, owner in option_owners(race).items() for entry in fields(owner)
    ]
    return [*of_data, "rank", "max_iter", *options]


def varied(race: Race, parameter: str, value: Any) -> Race:
    """The race with one parameter changed. An option changes for each contender that has it."""
    choice("A parameter", parameter, tuple(tunables(race)))
    owner, _, name = parameter.rpartition(".")
    if name in ("theta", "noise") and isinstance(race.data, Recipe):
        return replace(race, data=replace(race.data, **{name: value}))
    if not owner:
        return replace(race, **{name: value})
    baseline, challenger = (each.with_options({parameter: value}) for each in race.contenders)
    return replace(race, baseline=baseline, challenger=challenger)

"""The few lines of Python that reproduce what a page shows."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import mals_core as mc
from mals_core.methods import PlainMethod
from mals_core.options import Options
from mals_core.tensors import Recipe

from ..datasets import Dataset, class_code
from ..offered import methods_file, names, usual

_DEFAULTS = mc.Race()
_HOW_TO_RUN = (
    "# Save as reproduce.py and, where MALS Explorer is installed, run: python reproduce.py"
)


def _code(value: Any) -> str:
    """Options with only what differs from their defaults."""
    if not isinstance(value, Options | mc.Contender):
        return repr(value)
    changed = {f.name: v for f in fields(value) if (v := getattr(value, f.name)) != f.default}
    maker = f"own[{value.name!r}]" if isinstance(value, PlainMethod) else class_code(value)
    return f"{maker}({_keywords(changed)})"


def _imports() -> list[str]:
    if not (path := methods_file()):
        return ["import mals_core as mc", ""]
    own = f"own = own_methods({Path(path).name!r})  # from the folder that you run this in"
    return ["import mals_core as mc", "from mals_app.offered import own_methods", "", own]


def _keywords(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={_code(value)}" for name, value in values.items())


def _opening(dataset: Dataset) -> str:
    is_recipe = isinstance(dataset.data, Recipe)
    tensor = f"{_code(dataset.data)}.tensor()" if is_recipe else f"{dataset.code}.values"
    files = ["# The uploaded files must lie in the folder that you run it from."] * (
        "read(" in tensor
    )
    return "\n".join([_HOW_TO_RUN, *files, *dataset.imports, *_imports(), f"X = {tensor}", ""])


def _settings(race: mc.Race, *always: str) -> dict[str, Any]:
    changed = [name for name, value in race.settings.items() if value != getattr(_DEFAULTS, name)]
    return {name: getattr(race, name) for name in (*always, *changed)}


def _contender(contender: mc.Contender) -> dict[str, Any]:
    method = contender.method
    plain = method.name if method == type(method)() and method.is_batched else method
    return {"method": plain} | ({"search": contender.search} if contender.search else {})


def comparison(
    dataset: Dataset, race: mc.Race, threshold: float, stopped_at: int | None = None
) -> str:
    baseline, challenger = (_keywords(_contender(contender)) for contender in race.contenders)
    fit, until, at = "fit", "", ""
    if stopped_at is not None:
        fit, until, at = "Fit", f".until({stopped_at})", f", at={stopped_at}"
    return _opening(dataset) + (
        f"settings = dict({_keywords(_settings(race, 'trials', 'seed', 'max_iter'))})\n"
        f"baseline = mc.{fit}(X, {race.rank}, {baseline}, **settings){until}\n"
        f"challenger = mc.{fit}(X, {race.rank}, {challenger}, **settings){until}\n"
        f"result = mc.compare(baseline, challenger, threshold={threshold!r}{at})\n"
        "print(result.verdict)\n"
    )


def of_result(dataset: Dataset, race: mc.Race, result: mc.Comparison) -> str:
    return comparison(
        dataset, race, result.threshold, None if result.finished else result.iteration
    )


def replay(dataset: Dataset, race: mc.Race, trial: int, round_: int) -> str:
    assert race.searcher
    settings = {"trial": trial} | _contender(race.searcher) | _settings(race, "seed")
    return _opening(dataset) + (
        f"rounds = mc.replay(X, {race.rank}, {_keywords(settings)})\n"
        f"line = rounds[{round_}].line\n"
        "print(line.polynomial, line.roots, line.step)\n"
    )


def _race(dataset: Dataset, race: mc.Race) -> str:
    is_recipe = isinstance(dataset.data, Recipe)
    opening = "\n".join([_HOW_TO_RUN, *_imports(), ""]) if is_recipe else _opening(dataset)
    data = _code(dataset.data) if is_recipe else "mc.Given(X)"
    pair = {"baseline": race.baseline, "challenger": race.challenger}
    return opening + (
        f"race = mc.Race(\n    {data}, {race.rank},\n    {_keywords(pair)},\n"
        f"    {_keywords(_settings(race, 'trials', 'seed'))},\n)\n"
    )


def study(
    dataset: Dataset, race: mc.Race, found: mc.Study, threshold: float | None, metric: str
) -> str:
    shown = f"print(cell.values, cell.judgements[{metric!r}].sentence)"
    if found.confirmed:
        given = "" if threshold is None else f", threshold={threshold!r}"
        again = f", study.confirmed[{metric!r}]" * (metric in found.confirmed)
        return _race(dataset, race) + (
            f"study = mc.study(race, {found.grid!r}{given})\n"
            f"for cell in [*study.cells{again}]:\n    {shown}\n"
        )
    done = {cell.values: cell.comparison.threshold for cell in found.cells}
    return _race(dataset, race) + (
        f"thresholds = {done!r}  # of the cells that were done\n"
        "for values, threshold in thresholds.items():\n"
        f"    grid = {{name: [value] for name, value in zip({list(found.grid)!r}, values)}}\n"
        f"    (cell,) = mc.study(race, grid, threshold=threshold).cells\n    {shown}\n"
    )


def model(dataset: Dataset, race: mc.Race, starts: int, highest: int, samples: int) -> str:
    """`highest` is the last rank of a finished scan, or 0."""
    settings = {"seed": race.seed} | {k: v for k, v in race.constraints.items() if v}
    along = f"mode={samples}, " * bool(samples) + "**settings"
    scan = f"print(mc.scan_ranks(X, range(1, {highest + 1}), trials={starts}, {along}).reason)\n"
    return (
        _opening(dataset)
        + (
            f"settings = dict({_keywords(settings)})\n"
            f"model = mc.decompose(X, {race.rank}, trials={starts}, **settings)\n"
            "print(model.explained, mc.core_consistency(X, model), model.agreed)\n"
            f"print(mc.split_half(X, {race.rank}, {along}).verdict)\n"
        )
        + scan * bool(highest)
    )


def arena(dataset: Dataset, found: mc.Arena, settings: dict[str, Any]) -> str:
    """Of the problems that are done."""
    problems, opening = [], "\n".join([_HOW_TO_RUN, *_imports(), ""])
    for name in (name for name, heat in found.heats.items() if heat.is_complete):
        own = found.problems[name]
        if name in mc.GALLERY:
            problems.append(repr(name))
            continue
        data = _code(own.data) if isinstance(own.data, Recipe) else "mc.Given(X)"
        rules = "".join(f", {key}={value}" for key, value in own.constraints.items() if value)
        problems.append(f"mc.Challenge({name!r}, {data}, {own.rank}{rules})")
        opening = _opening(dataset)
    short = {usual(label): "mals" if label == "MALS" else name for label, name in names().items()}
    methods = [
        repr(short[each]) if each in short and each.method.is_batched else _code(each)
        for each in found.entrants.values()
    ]
    return opening + (
        f"problems = [{', '.join(problems)}]\n"
        f"methods = [{', '.join(methods)}]\n"
        f"found = mc.arena(problems, methods, {_keywords(settings)})\n"
        "print(found.advice, found.rates)\n"
    )


def tuner(dataset: Dataset, race: mc.Race, goal: str, threshold: float | None) -> str:
    given = "" if threshold is None else f", threshold={threshold!r}"
    return _race(dataset, race) + (
        f"tuned = mc.autotune(race, {goal!r}{given})\nprint(tuned.verdict, tuned.what_mattered)\n"
    )

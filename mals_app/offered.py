"""The methods that the app offers: the library's, and those of a file given at launch."""

import os
from collections.abc import Mapping
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import mals_core as mc
from mals_core.methods import PlainMethod

from .work import METHODS_VARIABLE


def own_methods(path: str) -> dict[str, PlainMethod]:
    """Run a Python file, and give its plain methods by their functions' names."""
    module = ModuleType("own_methods")  # not importable, so that Dask sends the functions along
    module.__file__ = path
    SourceFileLoader(module.__name__, path).exec_module(module)
    found = {each.name: each for each in vars(module).values() if isinstance(each, PlainMethod)}
    if not found:
        raise mc.InputError(f"{Path(path).name} has no method made by mals_core.plain_method.")
    taken = {"mals", "search", *(w.lower() for k in mc.METHODS.values() for w in (k.name, k.label))}
    for name, method in found.items():
        if {name.lower(), method.label.lower()} & taken:
            raise mc.InputError(f"“{name}” is the name of a built-in method. Choose another.")
    return found


def methods_file() -> str | None:
    return os.environ.get(METHODS_VARIABLE)


@cache
def kinds() -> dict[str, type[mc.Method]]:
    own = own_methods(path) if (path := methods_file()) else {}
    return mc.METHODS | {name: type(method) for name, method in own.items()}


def names() -> dict[str, str]:
    """Of the methods, by the labels that a user chooses among."""
    return {"ALS": "als", "MALS": "als"} | {kind.label: name for name, kind in kinds().items()}


def usual(label: str) -> mc.Contender:
    return mc.Contender(kinds()[names()[label]](), mc.Search() if label == "MALS" else None)


def option_key(name: str) -> str:
    """In a link, for a name such as "search.radius"."""
    return name.replace(".", "_").replace("-", "_")


def link_settings(contender: mc.Contender) -> dict[str, Any]:
    """What makes it the sidebar's challenger. None stands for a default."""
    is_mals = contender.label == "MALS"
    defaults = mc.Contender(type(contender.method)(), mc.Search()).options
    return {
        "challenger": "MALS" if is_mals else contender.method.label,
        "search_first": (bool(contender.search) and not is_mals) or None,
        **{option_key(k): None if v == defaults[k] else v for k, v in contender.options.items()},
    }


def from_link(settings: Mapping[str, Any]) -> mc.Contender:
    """The reverse. Raises KeyError or InputError for what is no offered method."""
    plain = usual(settings["challenger"])
    plain = mc.Contender(plain.method, mc.Search()) if settings.get("search_first") else plain
    return plain.with_options({k: settings.get(option_key(k), v) for k, v in plain.options.items()})

"""The methods. A new one is a file here and an entry in METHODS; the app then offers it."""

from ..validation import choice
from .als import ALS
from .base import Method
from .best_of_n import BestOfN
from .cg import CG
from .els import ELS
from .extrapolated import Extrapolated
from .lm import LM
from .plain import PlainMethod, plain_method
from .rals import RALS
from .search import SIGNS, Search

__all__ = [
    "ALS",
    "CG",
    "ELS",
    "LM",
    "METHODS",
    "RALS",
    "SIGNS",
    "BestOfN",
    "Extrapolated",
    "Method",
    "PlainMethod",
    "Search",
    "plain_method",
]

_CLASSES: tuple[type[Method], ...] = (ALS, BestOfN, Extrapolated, ELS, RALS, CG, LM)
METHODS = {method.name: method for method in _CLASSES}


def resolve(method: str | Method, search: Search | None) -> tuple[Method, Search | None]:
    """A method and its search, from a name or from options. "mals" is ALS after a search."""
    if isinstance(method, Method):
        return method, search
    choice("method", method, ("mals", *METHODS))
    return (ALS(), search or Search()) if method == "mals" else (METHODS[method](), search)


def label(method: Method, search: Search | None) -> str:
    if search is None:
        return method.label
    return "MALS" if method == ALS() else f"Search + {method.label}"

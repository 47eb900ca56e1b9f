"""What a step works on."""

from .constraints import CONSTRAINTS, Constraints
from .line import Line, line_search
from .problem import Problem
from .settings import Settings
from .starts import STARTS

__all__ = [
    "CONSTRAINTS", "STARTS", "Constraints", "Line", "Problem", "Settings", "line_search",
]  # fmt: skip

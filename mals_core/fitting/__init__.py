"""What a step works on."""

from .line import Line, line_search
from .problem import Problem
from .starts import STARTS

__all__ = [
    "STARTS", "Line", "Problem", "line_search",
]  # fmt: skip

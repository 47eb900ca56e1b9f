"""A fit's settings, beside its tensor, rank, method and trials."""

from dataclasses import dataclass, fields
from typing import Any

from ..validation import choice, number, whole_number
from .constraints import Constraints
from .starts import STARTS


@dataclass(frozen=True, kw_only=True)
class Settings(Constraints):
    """The keywords that `fit`, `Fit`, `replay` and `Race` share. `Fit` describes them."""

    seed: int = 0
    max_iter: int = 500
    tol: float = 1e-10
    start: str = "normal"

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("seed", self.seed, 0)
        whole_number("max_iter", self.max_iter, 0)
        number("tol", self.tol, 0)
        choice("start", self.start, tuple(STARTS))

    @property
    def settings(self) -> dict[str, Any]:
        """As keywords."""
        return {entry.name: getattr(self, entry.name) for entry in fields(Settings)}

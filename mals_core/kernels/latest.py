"""Results that are remembered by the identity of the factors they came from."""

from collections.abc import Callable, Sequence
from operator import is_

from ..arrays import Array


class Latest:
    """One result for each place, such as a mode. It holds the factors, so none is mistaken."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[Sequence[Array], Array]] = {}

    def of(self, place: int, function: Callable[..., Array], *factors: Array) -> Array:
        known = self._known.get(place)
        if known is None or not all(map(is_, known[0], factors, strict=True)):
            known = self._known[place] = factors, function(*factors)
        return known[1]

"""One axis of a labelled tensor."""

from typing import Any, NamedTuple

import numpy as np

LETTERS = "ABCDEF"  # of the factors, by mode


class Axis(NamedTuple):
    name: str = ""
    labels: Any = None  # an array of numbers or of texts; None until a reader has numbered it
    groups: tuple[tuple[str, Any], ...] = ()  # what else is known of each label, by name

    @property
    def is_numeric(self) -> bool:
        return bool(self.labels.dtype.kind in "iuf")

    def text(self, index: int) -> str:
        label = self.labels[index]
        return f"{label:.10g}" if self.is_numeric else str(label)

    def distinct_text(self, index: int) -> str:
        """With its position if the label occurs twice, so that it can be chosen from a list."""
        repeated = np.count_nonzero(self.labels == self.labels[index]) > 1
        return self.text(index) + f" (no. {index + 1})" * bool(repeated)


def axes_of(array: Any) -> tuple[Axis, ...]:
    """Of an xarray.DataArray, whose further coordinates along an axis are its groups."""
    return tuple(
        Axis(
            str(dim),
            array[dim].values,
            tuple(
                (str(n), c.values) for n, c in array.coords.items() if c.dims == (dim,) and n != dim
            ),
        )
        for dim in array.dims
    )

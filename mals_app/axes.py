"""One axis of a labelled tensor."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

WAVELENGTHS = 180, 2500  # nm
LETTERS = "ABCDEF"  # of the factors, by mode
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(e[-+]?\d+)?", re.IGNORECASE)
_SAMPLES = re.compile(r"(sample|subject|patient|specimen)s?([ _.]?(id|name|no))?", re.IGNORECASE)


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

    @property
    def is_ordered(self) -> bool:
        """Whether its labels are a scale, and not just names or running numbers."""
        if not self.is_numeric or len(self.labels) < 4:
            return False
        steps = np.diff(self.labels.astype(float))
        is_counted = self.labels[0] == 1 and (steps == 1).all()
        return bool(not is_counted and ((steps > 0).all() or (steps < 0).all()))

    @property
    def grouping(self) -> Any:
        """A few groups for its labels: from the table, or from names such as "mild 7". Or None."""
        candidates = [group for _, group in self.groups]
        if not self.is_numeric:
            candidates.append(np.array([_stem(label) for label in self.labels]))
        return next((g for g in candidates if 1 < len(set(g)) <= min(8, len(g) // 2)), None)

    def kept(self, keep: Any) -> Axis:
        return Axis(self.name, self.labels[keep], tuple((n, g[keep]) for n, g in self.groups))

    def distinct_text(self, index: int) -> str:
        """With its position if the label occurs twice, so that it can be chosen from a list."""
        repeated = np.count_nonzero(self.labels == self.labels[index]) > 1
        return self.text(index) + f" (no. {index + 1})" * bool(repeated)


def _stem(name: str) -> str:
    """Without its running number. A name that is itself a number, such as a dose, has none."""
    return name if _NUMBER.fullmatch(name) else re.sub(r"[ _.-]*\d+$", "", name)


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


def spectral_modes(axes: Sequence[Axis]) -> tuple[int, int] | None:
    """Emission and excitation, if two axes can only be wavelengths in nm."""
    low, high = WAVELENGTHS
    modes = [
        m
        for m, a in enumerate(axes)
        if a.is_numeric
        and len(a.labels) > 2
        and low <= a.labels.min()
        and a.labels.max() <= min(high, 1100)
    ]
    if len(modes) != 2:
        return None
    excitation, emission = sorted(
        modes, key=lambda m: (axes[m].name.lower().startswith("em"), axes[m].labels.max())
    )
    return emission, excitation


def sample_mode(axes: Sequence[Axis]) -> int:
    """The mode that is named for samples, or else the first that is no spectrum."""
    named = [m for m, axis in enumerate(axes) if _SAMPLES.fullmatch(axis.name)]
    spectral = spectral_modes(axes) or ()
    return next(iter([*named, *(m for m in range(len(axes)) if m not in spectral)]))

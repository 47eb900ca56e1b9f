"""What the user asked to have done to an array before it is fitted. The default is nothing."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mals_core import InputError
from mals_core.limits import WAYS
from mals_core.modelling import preprocessing

from .axes import Axis

if TYPE_CHECKING:
    import xarray as xr


class Bands(NamedTuple):
    """Diagonal bands between two modes; see `preprocessing.scatter_bands`."""

    emission: int
    excitation: int
    first: float = 0
    second: float = 0
    raman: float = 0
    below: bool = False


@dataclass(frozen=True)
class Preparation:
    """Applied in the order of its fields. `reduce` counts the array's axes, the rest modes."""

    reduce: tuple[tuple[int, int | str], ...] = ()  # (axis, the index to select, "sum" or "mean")
    crop: tuple[tuple[int, int, int], ...] = ()  # (mode, first, last)
    drop: tuple[tuple[int, int], ...] = ()  # (mode, index before cropping)
    above: float | None = None
    bands: Bands | None = None
    scale: tuple[int, ...] = ()  # before centring, since scaling would undo that
    centre: tuple[int, ...] = ()

    def apply(self, array: xr.DataArray) -> xr.DataArray:
        import xarray as xr

        values, axes = array.values, [(dim, array[dim].values) for dim in array.dims]
        for axis, how in sorted(self.reduce, reverse=True):
            if isinstance(how, int):
                values = values.take(how, axis)
            else:
                values = preprocessing.collapse(values, axis, how)
            del axes[axis]
        for mode, (name, labels) in enumerate(axes):
            if not (keep := self.kept(mode, len(labels))).any():
                raise InputError("Cropping and dropping leave an axis with no slices.")
            if not keep.all():
                values, axes[mode] = values.compress(keep, mode), (name, labels[keep])
        if self.above is not None:
            values = np.where(values > self.above, np.nan, values)
        if bands := self.bands:
            widths = dict(list(bands._asdict().items())[2:])
            hidden = preprocessing.scatter_bands(
                axes[bands[0]][1] * 1.0, axes[bands[1]][1] * 1.0, **widths
            )
            values = np.where(
                np.moveaxis(
                    np.expand_dims(hidden, tuple(range(2, values.ndim))), (0, 1), bands[:2]
                ),
                np.nan,
                values,
            )
        for mode in self.scale:
            values = preprocessing.scale(values, mode)
        for mode in self.centre:
            values = preprocessing.centre(values, mode)
        return xr.DataArray(values, dict(axes), [name for name, _ in axes])

    def kept(self, mode: int, length: int) -> Any:
        places = np.arange(length)
        first, last = next((span for m, *span in self.crop if m == mode), (0, length))
        dropped = [index for m, index in self.drop if m == mode]
        return (places >= first) & (places <= last) & ~np.isin(places, dropped)

    def modes(self, axes: Sequence[Axis]) -> list[Axis]:
        """The axes that reducing leaves."""
        return [axis for place, axis in enumerate(axes) if place not in dict(self.reduce)]

    def describe(self, axes: Sequence[Axis]) -> tuple[str, ...]:
        modes = self.modes(axes)
        steps = [
            f"{axes[a].name} = {axes[a].text(how)}"
            if isinstance(how, int)
            else f"{how} over {axes[a].name}"
            for a, how in self.reduce
        ]
        steps += [
            f"{modes[m].name} from {modes[m].text(a)} to {modes[m].text(b)}"
            for m, a, b in self.crop
        ]
        steps += [f"without {modes[m].name} {modes[m].text(index)}" for m, index in self.drop]
        if self.above is not None:
            steps.append(f"values above {self.above:g} missing")
        if self.bands:
            names = "first-order Rayleigh", "second-order Rayleigh", "Raman"
            steps += [
                f"{n} ±{width:g} missing"
                for n, width in zip(names, self.bands[2:5], strict=True)
                if width
            ]
            steps += ["emission below excitation missing"] * self.bands.below
        steps += [f"scaled within {modes[mode].name}" for mode in self.scale]
        return (*steps, *(f"centred across {modes[mode].name}" for mode in self.centre))

    @property
    def changes(self) -> dict[str, Any]:
        return {f.name: v for f in fields(self) if (v := getattr(self, f.name)) != f.default}

    @property
    def code(self) -> str:
        return f"Preparation({', '.join(f'{name}={v!r}' for name, v in self.changes.items())})"

    @property
    def imports(self) -> list[str]:
        return [f"from mals_app.preparation import {'Bands, ' * bool(self.bands)}Preparation"]

    def to_link(self, shape: Sequence[int]) -> str:
        return json.dumps({"shape": list(shape), **self.changes}, separators=(",", ":"))

    @staticmethod
    def from_link(text: str, axes: Sequence[Axis]) -> Preparation:
        """Nothing, unless the link was made for this shape and all that it asks for exists."""

        def index(value: Any, count: int) -> int:
            return range(count).index(value)

        try:
            given = json.loads(text)
            if given["shape"] != [len(axis.labels) for axis in axes]:
                return Preparation()
            reduce = {
                index(a, len(axes)): how
                if how in ("sum", "mean")
                else index(how, len(axes[a].labels))
                for a, how in given.get("reduce", ())
            }
            modes = Preparation(tuple(reduce.items())).modes(axes)
            lengths, ways = [len(mode.labels) for mode in modes], len(modes)
            if ways < WAYS[0]:
                return Preparation()
            bands = None
            if "bands" in given:
                emission, excitation, *widths, below = given["bands"]
                numeric = [m for m in range(ways) if modes[m].is_numeric]
                pair = (numeric.pop(numeric.index(mode)) for mode in (emission, excitation))
                first, second, raman = (abs(float(width)) for width in widths)
                bands = Bands(next(pair), next(pair), first, second, raman, bool(below))
            return Preparation(
                tuple(sorted(reduce.items())),
                tuple(
                    (index(m, ways), index(a, lengths[m]), index(b, lengths[m]))
                    for m, a, b in given.get("crop", ())
                ),
                tuple((index(m, ways), index(i, lengths[m])) for m, i in given.get("drop", ())),
                float(given["above"]) if "above" in given else None,
                bands,
                *(
                    tuple(m for m in range(ways) if m in given.get(key, ()))
                    for key in ("scale", "centre")
                ),
            )
        except (ValueError, TypeError, LookupError, RecursionError, OverflowError):
            return Preparation()

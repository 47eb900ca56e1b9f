"""What the user asked to have done to an array before it is fitted. The default is nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mals_core import Array, InputError
from mals_core.modelling import preprocessing

from .axes import Axis, axes_of
from .units import Units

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
    raman2: float = 0
    zero_below: bool = False  # what lies below the first-order band is 0, and not missing


BAND_NAMES = {
    "first": "first-order Rayleigh",
    "second": "second-order Rayleigh",
    "raman": "Raman",
    "raman2": "second-order Raman",
}


@dataclass(frozen=True)
class Preparation:
    """Applied in the order of `steps`. `reduce` counts the array's axes, the rest its modes.

    Indices are those before cropping.
    """

    reduce: tuple[tuple[int, int | str], ...] = ()  # (axis, the index to select, "sum" or "mean")
    crop: tuple[tuple[int, int, int], ...] = ()  # (mode, first, last)
    drop: tuple[tuple[int, int], ...] = ()  # (mode, index)
    above: float | None = None
    bands: Bands | None = None
    scale: tuple[int, ...] = ()  # before centring, since scaling would undo that
    centre: tuple[int, ...] = ()
    mask: str | None = None  # another array of the upload, which is 0 where entries are missing
    code_for_missing: float | None = None
    below: float | None = None
    blank: tuple[int, int] | str | None = None  # (mode, index) of a sample, or another array
    regions: tuple[tuple[tuple[int, int], ...], ...] = ()  # each a (first, last) for every mode

    def apply(self, array: xr.DataArray, others: Mapping[str, Any] | None = None) -> xr.DataArray:
        """`others` are the upload's arrays. The result's `attrs["units"]` leads back."""
        from .files.labelled import labelled

        values, axes = self._marked(array.values, others or {}), list(axes_of(array))
        for axis, how in sorted(self.reduce, reverse=True):
            if isinstance(how, int):
                values = np.asarray(values.take(how, axis))
            else:
                values = preprocessing.collapse(values, axis, how)
            del axes[axis]
        values = self._corrected(values, others or {})
        for mode, own in enumerate(axes):
            if not (keep := self.kept(mode, len(own.labels))).any():
                raise InputError("Cropping and dropping leave an axis with no slices.")
            if not keep.all():
                values, axes[mode] = values.compress(keep, mode), own.kept(keep)
        values, units = _without_bands(values, axes, self.bands), Units()
        for mode in self.scale:
            units.scales[mode] = preprocessing.scales(values, mode)
            values = values / units.scales[mode]
        for mode in self.centre:
            units.offsets[mode] = preprocessing.offsets(values, mode)
            values = values - units.offsets[mode]
        return labelled(values, axes, units=units)

    def _marked(self, values: Array, others: Mapping[str, Any]) -> Array:
        if self.mask is not None:
            values = np.where(np.nan_to_num(_other(others, self.mask, values)) == 0, np.nan, values)
        if self.code_for_missing is not None:
            # To single precision, in which a file may have held a code such as −999.9.
            values = np.where(np.isclose(values, self.code_for_missing, 1e-7, 0), np.nan, values)
        return values

    def _corrected(self, values: Array, others: Mapping[str, Any]) -> Array:
        if self.above is not None:
            values = np.where(values > self.above, np.nan, values)
        if self.below is not None:
            values = np.where(values < self.below, np.nan, values)
        values = values.copy() if self.regions else values
        for region in self.regions:
            values[tuple(slice(first, last + 1) for first, last in region)] = np.nan
        if isinstance(self.blank, str):
            values = values - _other(others, self.blank, values)
        elif self.blank:
            values = values - values.take([self.blank[1]], self.blank[0])
        return values

    def kept(self, mode: int, length: int) -> Any:
        places = np.arange(length)
        first, last = next((span for m, *span in self.crop if m == mode), (0, length))
        gone = [*self.drop, self.blank] if isinstance(self.blank, tuple) else self.drop
        return (
            (places >= first)
            & (places <= last)
            & ~np.isin(places, [i for m, i in gone if m == mode])
        )

    def modes(self, axes: Sequence[Axis]) -> list[Axis]:
        """The axes that reducing leaves."""
        return [axis for place, axis in enumerate(axes) if place not in dict(self.reduce)]

    def steps(self, axes: Sequence[Axis]) -> Iterator[tuple[str, Preparation]]:
        """Each step in words, and the preparation without it."""
        modes = self.modes(axes)

        def single(name: str, text: str) -> Iterator[tuple[str, Preparation]]:
            if (value := getattr(self, name)) is not None:
                yield text.format(value), replace(self, **{name: None})  # type: ignore[arg-type]

        def each(name: str, words: Any) -> Iterator[tuple[str, Preparation]]:
            for item in (items := getattr(self, name)):
                rest: Any = tuple(other for other in items if other != item)
                yield words(item), replace(self, **{name: rest})

        yield from single("mask", "missing where {} is 0")
        yield from single("code_for_missing", "values of {:g} missing")
        for axis, how in self.reduce:
            name = axes[axis].name
            text = (
                f"{name} = {axes[axis].text(how)}" if isinstance(how, int) else f"{how} over {name}"
            )
            yield text, self.with_reduction(tuple(r for r in self.reduce if r[0] != axis), axes)
        yield from single("above", "values above {:g} missing")
        yield from single("below", "values below {:g} missing")
        yield from each("regions", lambda region: _region_text(modes, region))
        if blank := self.blank:
            name = blank if isinstance(blank, str) else modes[blank[0]].text(blank[1])
            yield f"blank {name} subtracted", replace(self, blank=None)
        yield from each("crop", lambda c: f"{modes[c[0]].name} {_span_text(modes[c[0]], *c[1:])}")
        for (mode, _), run in groupby(enumerate(self.drop), lambda d: (d[1][0], d[1][1] - d[0])):
            gone = [item for _, item in run]  # neighbours are one step
            text = f"without {modes[mode].name} {_span_text(modes[mode], gone[0][1], gone[-1][1])}"
            yield text, replace(self, drop=tuple(item for item in self.drop if item not in gone))
        yield from self._band_steps()
        yield from each("scale", lambda mode: f"scaled within {modes[mode].name}")
        yield from each("centre", lambda mode: f"centred across {modes[mode].name}")

    def _band_steps(self) -> Iterator[tuple[str, Preparation]]:
        if not (bands := self.bands):
            return
        texts = {
            name: f"{text} ±{getattr(bands, name):g} missing" for name, text in BAND_NAMES.items()
        }
        texts |= {
            "below": "emission below excitation missing",
            "zero_below": "emission below excitation set to 0",
        }
        for name, text in texts.items():
            if getattr(bands, name):
                rest = bands._replace(**{name: Bands._field_defaults[name]})
                yield text, replace(self, bands=rest if any(rest[2:]) else None)

    def with_reduction(
        self, reduce: tuple[tuple[int, int | str], ...], axes: Sequence[Axis]
    ) -> Preparation:
        """The steps on an axis follow it to its new mode, and end if it is reduced."""
        before, after = (
            [a for a in range(len(axes)) if a not in dict(r)] for r in (self.reduce, reduce)
        )
        to = {old: after.index(axis) for old, axis in enumerate(before) if axis in after}
        bands, blank = self.bands, self.blank
        if bands:
            is_left = bands.emission in to and bands.excitation in to
            bands = (
                bands._replace(emission=to[bands.emission], excitation=to[bands.excitation])
                if is_left
                else None
            )
        if isinstance(blank, tuple):
            blank = (to[blank[0]], blank[1]) if blank[0] in to else None
        return replace(
            self,
            reduce=reduce,
            crop=tuple((to[m], a, b) for m, a, b in self.crop if m in to),
            drop=tuple((to[m], index) for m, index in self.drop if m in to),
            bands=bands,
            scale=tuple(to[m] for m in self.scale if m in to),
            centre=tuple(to[m] for m in self.centre if m in to),
            blank=blank,
            regions=self.regions if before == after else (),
        )

    @property
    def changes(self) -> dict[str, Any]:
        return {f.name: v for f in fields(self) if (v := getattr(self, f.name)) != f.default}

    @property
    def uses_others(self) -> bool:
        return self.mask is not None or isinstance(self.blank, str)

    @property
    def code(self) -> str:
        return f"Preparation({', '.join(f'{name}={v!r}' for name, v in self.changes.items())})"

    @property
    def imports(self) -> list[str]:
        return [f"from mals_app.preparation import {'Bands, ' * bool(self.bands)}Preparation"]


def suits(other: Sequence[int], shape: Sequence[int]) -> bool:
    """Whether an array can stand beside each entry of another, perhaps one for all samples."""
    return (
        len(other) == len(shape)
        and tuple(other[1:]) == tuple(shape[1:])
        and other[0] in (1, shape[0])
    )


def _other(others: Mapping[str, Any], name: str, values: Array) -> Any:
    if name not in others or not suits(others[name].shape, values.shape):
        raise InputError(f"The upload has no array “{name}” of the data's shape.")
    return others[name].values


def _without_bands(values: Array, axes: Sequence[Axis], bands: Bands | None) -> Array:
    if not bands:
        return values
    emission, excitation = (axes[mode].labels * 1.0 for mode in bands[:2])

    def spread(flags: Any) -> Any:
        return np.moveaxis(np.expand_dims(flags, tuple(range(2, values.ndim))), (0, 1), bands[:2])

    widths = {name: getattr(bands, name) for name in BAND_NAMES}
    hidden = preprocessing.scatter_bands(emission, excitation, below=bands.below, **widths)
    values = np.where(spread(hidden), np.nan, values)
    if bands.zero_below:
        values = np.where(spread(emission[:, None] < excitation - bands.first), 0.0, values)
    return values


def _span_text(axis: Axis, first: int, last: int) -> str:
    return f"from {axis.text(first)} to {axis.text(last)}" if first < last else axis.text(first)


def _region_text(modes: Sequence[Axis], region: Sequence[tuple[int, int]]) -> str:
    spans = zip(modes, region, strict=True)
    parts = [
        f"{axis.name} {_span_text(axis, *span)}"
        for axis, span in spans
        if span != (0, len(axis.labels) - 1)
    ]
    return f"missing at {', '.join(parts) or 'every entry'}"

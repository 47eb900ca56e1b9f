"""The tensors that a visitor can work on."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import mals_core as mc
from mals_core import Array
from mals_core.tensors import GappedSpectra, Recipe

from .axes import Axis, axes_of
from .files import read
from .preparation import Preparation
from .units import Units

if TYPE_CHECKING:
    import xarray as xr

EXAMPLES = {
    "COVID-19": (
        "covid19_serology",
        "Serology of 438 samples: Tan et al. (2021), from Zohar et al. (2020).",
    ),
    "IL-2": (
        "il2_response",
        "Responses to IL-2 muteins at one time point: Orcutt-Jahns et al. (2021).",
    ),
    "IL-2 (4-way)": (
        "il2_whole",
        "Responses to IL-2 muteins at four time points: Orcutt-Jahns et al. (2021).",
    ),
}
EXAMPLE_RANKS = {"COVID-19": 2, "IL-2 (4-way)": 2}  # their free models of rank 3 are degenerate


def class_code(value: object) -> str:
    name = type(value).__name__
    return f"mc.{name}" if name in mc.__all__ else f"mc.tensors.{name}"


class Overview(NamedTuple):
    missing: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    data: Recipe | mc.Given
    axes: tuple[Axis, ...]
    code: str  # a Python expression for the recipe or the labelled array
    imports: tuple[str, ...] = ()
    public: bool = False  # built in and unchanged, so that visitors can share results on it
    changes: tuple[str, ...] = ()  # what was done to it, in words
    rank: int = 3  # that it opens at
    units: Units = field(default_factory=Units)
    siblings: Mapping[str, mc.Given] = field(default_factory=dict)  # the upload's other arrays
    identity: str = ""  # the same for a recipe whatever its options; never for two uploads
    notes: dict[str, Any] = field(default_factory=dict)  # how it was read

    @staticmethod
    def of_array(name: str, array: xr.DataArray, code: str, *imports: str) -> Dataset:
        return Dataset(
            name, mc.Given(array.values), axes_of(array), code, imports, notes=dict(array.attrs)
        )

    @staticmethod
    def of_recipe(name: str, recipe: Any) -> Dataset:
        axes = [Axis(f"mode {m}", np.arange(1, n + 1)) for m, n in enumerate(recipe.shape, 1)]
        if isinstance(recipe, mc.Fluorescence):
            spectra = map(
                Axis, ("emission (nm)", "excitation (nm)"), recipe.wavelengths(), strict=True
            )
            axes = [axes[0]._replace(name="sample"), *spectra]
        code = f"{class_code(recipe).rpartition('.')[0]}.{recipe!r}"
        return Dataset(name, recipe, tuple(axes), code, public=True, identity=name)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape

    @cached_property
    def values(self) -> Array:
        return self.data.tensor()

    def slice(self, at: Mapping[int, int]) -> Array:
        """The values where some modes have a given index."""
        return self.values[tuple(at.get(mode, slice(None)) for mode in range(len(self.shape)))]

    @cached_property
    def overview(self) -> Overview:
        flat = self.values.ravel(order="K")
        return Overview(float(np.isnan(flat).mean()), np.fmin.reduce(flat), np.fmax.reduce(flat))

    @property
    def has_missing(self) -> bool:
        return isinstance(self.data, mc.Given | GappedSpectra) and self.overview.missing > 0

    @property
    def affordable_trials(self) -> int:
        """A trial count whose first run takes seconds."""
        work = (math.prod(self.shape) + 60 * sum(self.shape)) * (4 if self.has_missing else 1)
        return next((count for count in (1000, 200, 50, 20, 10, 5) if count * work < 8e6), 2)

    @property
    def truth(self) -> mc.Model | None:
        return self.data.truth() if isinstance(self.data, Recipe) else None

    def prepared(self, preparation: Preparation) -> Dataset:
        if preparation == Preparation():
            return self
        from .files.labelled import labelled

        array = labelled(self.values, self.axes)
        imports, code = [*self.imports, *preparation.imports], self.code
        if isinstance(self.data, Recipe):
            imports.append("from mals_app.datasets import Dataset")
            code = f"Dataset.of_recipe('', {code}).prepared({preparation.code}).data"
        else:
            everything = code[: code.rfind(")[") + 1]  # the call that gives all of an upload
            code = f"{preparation.code}.apply({code}{f', {everything}' * preparation.uses_others})"
        result = Dataset.of_array(
            self.name, preparation.apply(array, self.siblings), code, *imports
        )
        changes = tuple(text for text, _ in preparation.steps(self.axes))
        return replace(result, changes=changes, notes=self.notes, units=result.notes["units"])


def example(name: str) -> xr.DataArray:
    """A real tensor that comes with the app. examples/NOTICE has the credits and licences."""
    path = Path(__file__).parent / "examples" / f"{name}.npz"
    return read({path.name: path.read_bytes()})["X"]


@cache
def example_dataset(label: str) -> Dataset:
    name = EXAMPLES[label][0]
    found = Dataset.of_array(
        label, example(name), f"example({name!r})", "from mals_app.datasets import example"
    )
    return replace(found, public=True, identity=label, rank=EXAMPLE_RANKS.get(label, 3))

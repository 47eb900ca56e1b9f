"""Changes to the data before a fit. NaN stays missing, and counts in no mean or sum."""

import numpy as np

from ..arrays import Array, Flags
from ..kernels.points import others

WATER_RAMAN_SHIFT = 3.38e-4  # per nm: the O–H stretch, 3,380 cm⁻¹


def collapse(values: Array, axis: int, how: str) -> Array:
    """The "mean" of an axis's observed entries, or their "sum" if none is missing."""
    if how == "sum":
        total: Array = values.sum(axis=axis)
        return total
    with np.errstate(invalid="ignore"):
        mean: Array = np.nansum(values, axis=axis) / (~np.isnan(values)).sum(axis=axis)
    return mean


def centre(tensor: Array, mode: int) -> Array:
    """Centre across a mode: each fibre along it gets a mean of zero."""
    return tensor - np.expand_dims(collapse(tensor, mode, "mean"), mode)


def scale(tensor: Array, mode: int) -> Array:
    """Scale within a mode: each of its slices gets a root mean square of one."""
    rest = tuple(others(range(tensor.ndim), mode))
    observed = (~np.isnan(tensor)).sum(axis=rest, keepdims=True)
    size = np.sqrt(np.nansum(tensor**2, axis=rest, keepdims=True) / np.maximum(observed, 1))
    scaled: Array = tensor / np.where(size > 0, size, 1)
    return scaled


def scatter_bands(
    emission: Array,
    excitation: Array,
    *,
    first: float = 0,
    second: float = 0,
    raman: float = 0,
    below: bool = False,
) -> Flags:
    """The (emission, excitation) pairs on diagonal bands, each given by its half-width.

    first, second  Rayleigh scatter, where emission is the excitation or twice it
    raman          water's Raman line, for wavelengths in nm
    below          also all emission below the excitation
    """
    emitted = emission[:, None]
    bands: Flags = (emitted < excitation) & below
    raman_line = excitation / (1 - WATER_RAMAN_SHIFT * excitation)
    for line, width in ((excitation, first), (2 * excitation, second), (raman_line, raman)):
        if width:
            bands |= np.abs(emitted - line) <= width
    return bands

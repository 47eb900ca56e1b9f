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


def offsets(tensor: Array, mode: int) -> Array:
    """To centre across a mode, subtract these: the mean of each fibre along it."""
    return np.expand_dims(collapse(tensor, mode, "mean"), mode)


def scales(tensor: Array, mode: int) -> Array:
    """To scale within a mode, divide by these: the root mean square of each of its slices."""
    rest = tuple(others(range(tensor.ndim), mode))
    observed = (~np.isnan(tensor)).sum(axis=rest, keepdims=True)
    size = np.sqrt(np.nansum(tensor**2, axis=rest, keepdims=True) / np.maximum(observed, 1))
    return np.where(size > 0, size, 1.0)


def scatter_bands(
    emission: Array,
    excitation: Array,
    *,
    first: float = 0,
    second: float = 0,
    raman: float = 0,
    below: bool = False,
    raman2: float = 0,
) -> Flags:
    """The (emission, excitation) pairs on diagonal bands, each given by its half-width.

    first, second  Rayleigh scatter, where emission is the excitation or twice it
    raman, raman2  water's Raman line and its second order, for wavelengths in nm
    below          also all emission below the excitation
    """
    emitted = emission[:, None]
    bands: Flags = (emitted < excitation) & below
    raman_line = excitation / (1 - WATER_RAMAN_SHIFT * excitation)
    lines = excitation, 2 * excitation, raman_line, 2 * raman_line
    for line, width in zip(lines, (first, second, raman, raman2), strict=True):
        if width:
            bands |= np.abs(emitted - line) <= width
    return bands

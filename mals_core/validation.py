"""The checks that turn callers' input into numbers and arrays, or name what is wrong with it."""

import math
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Array, Indices
from .limits import LARGEST, SMALLEST, WAYS, InputError, check_entries, check_memory, shape_text


def whole_number(name: str, value: object, low: float, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"{name} must be a whole number, not {value!r}.")
    number(name, value, low, high)
    return int(value)


def number(name: str, value: object, low: float, high: float = math.inf) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    if not low <= float(value) <= high:
        bounds = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
        raise InputError(f"{name} must be {bounds}, not {value}.")
    return float(value)


def choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def as_real(name: str, values: ArrayLike) -> NDArray[Any]:
    """An array of real numbers, not yet copied or converted. Masked entries become NaN."""
    if hasattr(values, "double") and not hasattr(values, "__array__"):  # pyttb's, sparse ones too
        theirs: Any = values
        check_entries(theirs.shape)
        values = theirs.double()
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name} is not a regular array: its rows differ in length.") from error
    if array.dtype.kind == "c":
        raise InputError(f"{name} has complex values; only real ones can be fitted.")
    if array.dtype.kind not in "biuf":
        kind = "text" if array.dtype.kind in "SUT" else f"values of type {array.dtype}"
        raise InputError(f"{name} holds {kind}, not numbers.")
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, array)
    return array


def as_tensor(values: ArrayLike) -> tuple[Array, float]:
    """A float64 tensor and its sum of squares, which is NaN if entries are missing."""
    array = as_real("The tensor", values)
    if array.ndim not in WAYS:
        found = "is a matrix" if array.ndim == 2 else f"has {array.ndim}"
        raise InputError(
            f"The tensor must have {WAYS[0]} to {WAYS[-1]} axes, and this array {found}."
        )
    if array.size == 0:
        raise InputError(f"The tensor has an empty axis: its shape is {shape_text(array.shape)}.")
    check_entries(array.shape)
    tensor = np.asarray(array, dtype=np.float64)
    return tensor, fittable_norm2(tensor)


def fittable_norm2(tensor: Array) -> float:
    """The sum of squares of an array of any shape, unless its values cannot be fitted."""
    flat = tensor.ravel(order="K")
    with np.errstate(all="ignore"):
        norm2 = float(flat @ flat)
    if not SMALLEST**2 * flat.size < norm2 < LARGEST**2:
        _check_range(tensor, largest=float(max(np.fmax.reduce(flat), -np.fmin.reduce(flat))))
    return norm2


def _check_range(tensor: Array, largest: float) -> None:
    if math.isnan(largest):
        raise InputError("Every entry of the tensor is missing (NaN).")
    if math.isinf(largest):
        where = tuple(int(i) for i in np.unravel_index(np.isinf(tensor).argmax(), tensor.shape))
        raise InputError(f"The tensor has an infinite value (Inf) at {where}, counting from 0.")
    if largest == 0:
        raise InputError("The tensor is all zeros, so there is nothing to fit.")
    if not SMALLEST <= largest <= LARGEST:
        raise InputError(
            f"The largest entry, {largest:.3g}, is outside {SMALLEST:g} to {LARGEST:g}, so its "
            "square cannot be held. Change the data's unit."
        )


def as_factors(name: str, factors: Any, shape: Sequence[int] | None = None) -> list[Array]:
    """A finite factor for each mode, as (trials, n, rank). Plain matrices count as one trial.

    A model will do too, ours, TensorLy's or pyttb's. Its weights go into the first factor.
    """
    if hasattr(factors, "factor_matrices"):
        factors = factors.weights, factors.factor_matrices
    if not isinstance(factors, Iterable):
        raise InputError(f"{name} must be a factor for each mode, not {factors!r}.")
    given: list[Any] = list(factors)
    if len(given) == 2 and isinstance(given[1], list | tuple):
        first, *rest = as_factors(name, given[1], shape)
        weights = as_real(name, np.ones(first.shape[2]) if given[0] is None else given[0])
        if weights.shape != first.shape[2:]:
            raise InputError(f"{name} needs one weight for each component.")
        given = [first * weights, *rest]
    arrays = [np.asarray(as_real(name, factor), dtype=np.float64) for factor in given]
    stacks = [array[None] if array.ndim == 2 else array for array in arrays]
    if not (
        len(stacks) in WAYS
        and all(stack.ndim == 3 and stack.size for stack in stacks)
        and len({stack.shape[::2] for stack in stacks}) == 1
        and (shape is None or [stack.shape[1] for stack in stacks] == list(shape))
    ):
        rows = f"{', '.join(map(str, shape))} rows and " if shape else ""
        raise InputError(
            f"{name} must be a factor for each mode, with {rows}equally many columns and trials; "
            f"got shapes {[array.shape for array in arrays]}."
        )
    if not all(np.isfinite(stack).all() for stack in stacks):
        raise InputError(f"{name} contains NaN or Inf.")
    return stacks


def as_trials(trials: int | Sequence[int] | Indices) -> Indices:
    """Trial numbers, from a count or from the numbers themselves."""
    if np.ndim(trials) == 0:
        count = whole_number("trials", trials, 1)
        check_memory(64 * count)
        return np.arange(count)
    numbers = np.asarray(trials)
    if numbers.ndim != 1 or not numbers.size or numbers.dtype.kind not in "iu" or numbers.min() < 0:
        raise InputError("trials must be a count, or a list of trial numbers from 0 up.")
    if len(np.unique(numbers)) < len(numbers):
        raise InputError("trials names a trial twice.")
    return numbers.astype(np.intp)

"""Tensor Toolbox text (tensor, sptensor, ktensor) and FROSTT's coordinate lists."""

import io
import math
import re
import string
from collections.abc import Sequence

import numpy as np

from mals_core import Array, InputError
from mals_core.limits import check_entries, shape_text

from ..errors import as_damage
from ..room import room_for_bytes, room_for_entries

_HEADER = re.compile(
    r"\s*(tensor|sptensor|ktensor)( +indices-start-at-(?:zero|one))?\s*\n\s*(?=\d)"
)


def has_toolbox_header(text: str) -> bool:
    return bool(_HEADER.match(text))


@as_damage(ValueError, IndexError)
def read_toolbox_text(text: str) -> Array:
    header = _HEADER.match(text)
    assert header
    ways, lengths, rest = text[header.end() :].split("\n", 2)
    shape = [int(length) for length in lengths.split()]
    if len(shape) != int(ways):
        raise InputError(f"It declares {int(ways)} ways, but gives {len(shape)} lengths.")
    check_entries(shape)
    if header[1] == "tensor":
        return _counted(_numbers(rest), math.prod(shape)).reshape(shape, order="F")
    if header[1] == "sptensor":
        numbers = _numbers(rest)
        rows = _counted(numbers[1:], int(numbers[0]) * (len(shape) + 1)).reshape(-1, len(shape) + 1)
        from_zero = "zero" in header[2] if header[2] else (rows[:, :-1] == 0).any()
        first = 0 if from_zero else 1
        return from_coordinates(rows[:, :-1] - first, rows[:, -1], shape)
    return from_factors(*ktensor_parts(rest.partition("%")[0], shape))


def ktensor_parts(text: str, shape: Sequence[int]) -> tuple[Array, list[Array]]:
    """The weights and the factors, from the text after the shape."""
    head, *blocks = map(_numbers, re.split(r"(?:fac)?matrix", text))
    rank = int(head[0])
    factors = [
        _counted(block[3:], length * rank).reshape(length, rank)  # after "2", rows and columns
        for block, length in zip(blocks, shape, strict=True)
    ]
    return _counted(head[1:], rank), factors


@as_damage(ValueError, IndexError, OverflowError)
def read_frostt(text: str) -> Array:
    """Lines of coordinates and a value, with no header. What is absent is 0."""
    room_for_bytes(10 * len(text))
    try:
        rows = np.loadtxt(io.StringIO(text), ndmin=2)
    except ValueError as error:
        raise InputError(
            "Its lines are not all the same number of coordinates and a value."
        ) from error
    coordinates = rows[:, :-1] - (0 if (rows[:, :-1] == 0).any() else 1)
    shape = [int(last) + 1 for last in coordinates.max(axis=0)]
    return from_coordinates(coordinates, rows[:, -1], shape)


def from_coordinates(coordinates: Array, values: Array, shape: Sequence[int]) -> Array:
    """Repeated coordinates add up, as they do in Tensor Toolbox."""
    room_for_entries(shape)
    room_for_bytes(2 * coordinates.nbytes)
    valid = ((coordinates >= 0) & (coordinates < shape) & (coordinates % 1 == 0)).all(axis=1)
    if not valid.all():
        raise InputError(
            f"Entry {valid.argmin() + 1} has no place in a {shape_text(shape)} tensor."
        )
    tensor = np.zeros(shape)
    np.add.at(tensor, tuple(coordinates.astype(np.intp).T), values)
    return tensor


def from_factors(weights: Array, factors: Sequence[Array]) -> Array:
    room_for_entries([len(factor) for factor in factors], 16)
    modes = string.ascii_lowercase[: len(factors)]
    subscripts = f"R,{','.join(mode + 'R' for mode in modes)}->{modes}"
    return np.asarray(np.einsum(subscripts, weights, *factors, dtype=np.float64, optimize=True))


def _numbers(text: str) -> Array:
    room_for_bytes(80 * sum(map(text.count, " \t\n")))  # each word is an object on the way
    return np.array(text.split(), dtype=np.float64)


def _counted(numbers: Array, count: int) -> Array:
    if len(numbers) != count:
        raise InputError(f"Its header promises {count:,} numbers, but {len(numbers):,} follow.")
    return numbers

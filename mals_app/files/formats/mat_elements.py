"""A check of a MAT 5 file's element tags, which SciPy's compiled reader trusts.

One wrong type code crashes the process, and one wrong size can allocate without bound.
"""

import math
import struct
import zlib

from mals_core import limits

from ..containers import check_size
from ..room import room_for_bytes

_HEADER, _MATRIX, _COMPRESSED = 128, 14, 15
_DATA_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_COMPLEX = 0x800


def checked_and_inflated(data: bytes) -> tuple[bytes, bool]:
    """The same file without compression, and whether it holds class objects."""
    order = "<" if data[126:128] == b"IM" else ">"
    parts: list[bytes | memoryview] = [data[:_HEADER]]
    classes: set[int] = set()
    position, size, inflated = _HEADER, 0, False
    while position < len(data):
        kind, length = struct.unpack_from(order + "II", data, position)
        element = memoryview(data)[position : position + 8 + length]
        position += 8 + length
        if kind == _COMPRESSED:
            head = zlib.decompressobj().decompress(element[8:4096], 8)
            length = struct.unpack(order + "II", head)[1]
            check_size(size + length)
            room_for_bytes(2 * length)  # and once more when the parts are joined
            # The surplus lets zlib reach its checksum.
            element = memoryview(zlib.decompressobj().decompress(element[8:], length + 16))
            element, inflated = element[: 8 + length], True
        size += length
        for kind, body in _elements(element, order):
            _require(kind == _MATRIX)
            _check_matrix(body, order, classes)
        parts.append(element)
    return b"".join(parts) if inflated else data, _OPAQUE in classes


def _elements(view: memoryview, order: str) -> list[tuple[int, memoryview]]:
    elements, position = [], 0
    while position < len(view):
        kind, length = struct.unpack_from(order + "II", view, position)
        start, end = position + 8, position + 8 + -(-length // 8) * 8
        if kind >> 16:  # up to four bytes share a word with their tag
            kind, length, start, end = kind & 0xFFFF, kind >> 16, position + 4, position + 8
        _require(start + length <= min(end, len(view)) and (kind in _DATA_TYPES or kind == _MATRIX))
        elements.append((kind, view[start : start + length]))
        position = end
    return elements


def _check_matrix(view: memoryview, order: str, classes: set[int]) -> None:
    if not view:
        return
    elements = _elements(view, order)
    _require(len(elements[0][1]) == 8)
    flags = struct.unpack_from(order + "I", elements[0][1])[0]
    kind, parts = flags & 0xFF, 2 if flags & _COMPLEX else 1
    classes.add(kind)
    plain = {
        _CELL: 3,
        _STRUCT: 5,
        _OBJECT: 6,
        _CHAR: 4,
        _SPARSE: 5 + parts,
        _FUNCTION: 3,
        _OPAQUE: 4,
    }
    leading, nested = plain.get(kind, 3 + parts), int(kind in (_FUNCTION, _OPAQUE))
    _require(len(elements) >= leading)
    if kind not in (_SPARSE, _OPAQUE):
        shape = struct.unpack(f"{order}{len(elements[1][1]) // 4}i", elements[1][1])
        _require(len(shape) >= 1 and min(shape) >= 0)
        limits.check_entries(shape)
        if kind == _CELL:
            nested = math.prod(shape)
        elif kind in (_STRUCT, _OBJECT):
            name_length = struct.unpack(order + "i", elements[leading - 2][1])[0]
            nested = math.prod(shape) * (len(elements[leading - 1][1]) // max(1, name_length))
    _require(
        [kind == _MATRIX for kind, _ in elements]
        == [False] * leading + [True] * min(nested, len(elements))
    )
    for _, body in elements[leading:]:
        _check_matrix(body, order, classes)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("malformed MAT element")

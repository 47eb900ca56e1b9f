"""Readers say what they are about to allocate, so that a server can refuse in time.

A file's size says little: a few kilobytes can unpack to, or stand for, a gigabyte.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from mals_core.limits import check_entries

BUFFERS = 2**25  # for a piece of text, or a decompressor

_grant: ContextVar[Callable[[int], None]] = ContextVar("grant", default=lambda size: None)


@contextmanager
def granted_by(grant: Callable[[int], None]) -> Iterator[None]:
    """`grant` is asked for each further number of bytes, and may raise InputError."""
    grant(BUFFERS)
    token = _grant.set(grant)
    try:
        yield
    finally:
        _grant.reset(token)


def room_for_bytes(size: int) -> None:
    _grant.get()(size)


def room_for_entries(shape: Sequence[int], bytes_each: int = 8) -> None:
    """Within the limit on entries, too."""
    check_entries(shape)
    room_for_bytes(bytes_each * math.prod(map(int, shape)))

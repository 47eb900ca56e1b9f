"""One limit on the memory of all uploads and jobs together, and what each kind may need."""

import ctypes
import gc
import math
import os
import platform
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from weakref import WeakKeyDictionary

import psutil

from mals_core import InputError

from . import MEMORY_VARIABLE

MB = 2**20
PREPARING = 40  # bytes for each entry, while the Data page's steps are applied
_giving_back = threading.Lock()
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
if _glibc:
    _glibc.mallopt(-8, 1)  # M_ARENA_MAX: a heap for each thread could not be given back


class NoRoom(InputError):
    """The server's memory is taken, or too small."""


class Ledger:
    """A claim lasts until it is changed, or until its owner is freed."""

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.make_room: Callable[[], None] = lambda: None
        self.unclaimed: Callable[[], int] = lambda: 0  # bytes that another part keeps count of
        self._claims: WeakKeyDictionary[object, int] = WeakKeyDictionary()
        self._lock = threading.Lock()

    @property
    def used(self) -> int:
        with self._lock:
            return self._used()

    def check_limit(self, size: int, what: str) -> None:
        """Raises NoRoom for what no waiting would make room for."""
        if size > self.limit:
            raise NoRoom(
                f"{what} may need {size / MB:,.0f} MB, and this server's limit is "
                f"{self.limit / MB:,.0f} MB."
            )

    def claim(self, owner: object, size: int, what: str) -> None:
        """In place of the owner's earlier claim. Raises NoRoom."""
        self.check_limit(size, what)
        if not self.granted(owner, size):
            self.make_room()
            gc.collect()
            if not self.granted(owner, size):
                raise NoRoom(
                    f"{what} may need {size / MB:,.0f} MB, more than this server has free just "
                    "now. Nothing of yours is lost: try again when others have finished."
                )

    @contextmanager
    def lending(self, what: str) -> Iterator[Callable[[int], None]]:
        """A function that claims so many bytes more, all of which are returned at the end."""

        def lend(size: int) -> None:
            self.claim(lend, self._claims.get(lend, 0) + size, what)

        try:
            yield lend
        finally:
            self.lower(lend, 0)

    def lower(self, owner: object, size: int) -> None:
        with self._lock:
            self._claims[owner] = min(size, self._claims.get(owner, 0))

    def granted(self, owner: object, size: int) -> bool:
        with self._lock:
            others = self._used() - self._claims.get(owner, 0)
            if has_room := others + size <= self.limit:
                self._claims[owner] = size
            return has_room

    def _used(self) -> int:
        return sum(self._claims.values()) + self.unclaimed()


def later(seconds: float, action: Callable[[], object]) -> threading.Timer:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    timer.start()
    return timer


def give_back_soon() -> None:
    """A page that has been replaced holds its tensor in reference cycles."""
    if _giving_back.acquire(blocking=False):  # one collection serves all who ask meanwhile
        later(3, _give_back)


def _give_back() -> None:
    _giving_back.release()
    gc.collect()
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    if _glibc:
        _glibc.malloc_trim(0)  # or it would keep the freed pages


def point_bytes(shape: Sequence[int], rank: int) -> int:
    return 8 * rank * sum(shape)


def trial_bytes(shape: Sequence[int], rank: int, has_missing: bool) -> int:
    """The work space of one trial of any method. With gaps, each row has a Gram matrix."""
    by_rows = point_bytes(shape, rank) * (40 + 5 * rank * has_missing)
    return by_rows + 96 * len(shape) * rank**2


def fitting_bytes(shape: Sequence[int], rank: int, has_missing: bool, trials: int) -> int:
    """A chunk of trials, the contractions' buffers, and copies of the tensor."""
    entries, one = math.prod(shape), trial_bytes(shape, rank, has_missing)
    partial = 32 * rank * (1 + rank * has_missing) * entries // min(shape)
    chunk = max(one, min(trials * (one + partial), 160 * MB))
    return 2 * MB + chunk + 8 * entries * (5 if has_missing else 2)


_given = os.environ.get(MEMORY_VARIABLE)
MEMORY = Ledger(float(_given) * 2**30 if _given else psutil.virtual_memory().total / 2)

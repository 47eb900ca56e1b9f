"""One limit on the memory of all uploads and jobs together, and what each kind may need."""

import gc
import math
import os
import threading
from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

import psutil

from mals_core import InputError

from . import MEMORY_VARIABLE

MB = 2**20
READING = 6  # times the size of the files


class Ledger:
    """A claim lasts until it is changed, or until its owner is freed."""

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.make_room: Callable[[], None] = lambda: None
        self._claims: WeakKeyDictionary[object, int] = WeakKeyDictionary()
        self._lock = threading.Lock()

    @property
    def used(self) -> int:
        with self._lock:
            return sum(self._claims.values())

    def claim(self, owner: object, size: int, what: str) -> None:
        """In place of the owner's earlier claim. Raises InputError if there is no room."""
        if size > self.limit:
            raise InputError(
                f"{what} needs about {size / MB:,.0f} MB, and this server's limit is "
                f"{self.limit / MB:,.0f} MB."
            )
        if not self._granted(owner, size):
            self.make_room()
            gc.collect()
            if not self._granted(owner, size):
                raise InputError(
                    f"{what} needs about {size / MB:,.0f} MB, more than this server has free just "
                    "now. Nothing of yours is lost: try again when others have finished."
                )

    def lower(self, owner: object, size: int) -> None:
        with self._lock:
            self._claims[owner] = min(size, self._claims.get(owner, 0))

    def _granted(self, owner: object, size: int) -> bool:
        with self._lock:
            others = sum(self._claims.values()) - self._claims.get(owner, 0)
            if has_room := others + size <= self.limit:
                self._claims[owner] = size
            return has_room


def point_bytes(shape: Sequence[int], rank: int) -> int:
    return 8 * rank * sum(shape)


def trial_bytes(shape: Sequence[int], rank: int, has_missing: bool) -> int:
    """The work space of one trial of any method. With gaps, each row has a Gram matrix."""
    return point_bytes(shape, rank) * (40 + 5 * rank * has_missing) + 256 * rank**2


def fitting_bytes(shape: Sequence[int], rank: int, has_missing: bool, trials: int) -> int:
    """A chunk of trials, the contractions' buffers, and copies of the tensor."""
    entries, one = math.prod(shape), trial_bytes(shape, rank, has_missing)
    partial = 32 * rank * (1 + rank * has_missing) * entries // min(shape)
    chunk = max(one, min(trials * (one + partial), 160 * MB))
    return 2 * MB + chunk + 8 * entries * (5 if has_missing else 2)


_given = os.environ.get(MEMORY_VARIABLE)
MEMORY = Ledger(float(_given) * 2**30 if _given else psutil.virtual_memory().total / 2)

"""All that the server holds for one browser tab."""

import threading
import time
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from mals_core import Given, Race

from ..datasets import Dataset
from ..upload import Upload
from .memory import give_back_soon, later
from .pool import POOL, Order, Partial

GRACE_SECONDS, GRACE_LOOKS = 60, 30


class Watch[T]:
    """One visitor's view of a job, which others may be watching too."""

    def __init__(self, order: Order[T], race: Race | None) -> None:
        self.order, self.race = order, race
        self._job = POOL.join(order)
        self._kept: Partial[T] | None = None
        self._lock = threading.Lock()
        self.stopped = False

    @property
    def latest(self) -> Partial[T]:
        return self._kept or self._job.latest

    @property
    def error(self) -> str | None:
        return self._job.error

    @property
    def running(self) -> bool:
        return not self.stopped and not self._job.ended.is_set()

    @property
    def seconds_left(self) -> float | None:
        progress, spent = self.latest.progress, time.monotonic() - self._job.began
        return spent * (1 - progress) / progress if progress and spent > 1.5 else None

    def wait(self, seconds: float) -> None:
        if not self.stopped:
            self._job.has_news.wait(seconds)

    def stop(self) -> None:
        """Keep what there is, and let the job go."""
        with self._lock:
            if self._kept is None:
                self.stopped, self._kept = self.running, self._job.latest
                POOL.leave(self._job)


class Visitor:
    """An upload and the one before it, and one result and one pin for each place on a page."""

    def __init__(self, is_connected: Callable[[], bool] = lambda: False) -> None:
        self._is_connected = is_connected
        self.has_expired = False  # an upload was freed while the tab was away
        self.upload: Upload | None = None
        self.uploads = 0  # how many were taken in, or refused
        self.reading = threading.Lock()
        self.previous: Upload | None = None
        self.previous_array: str | None = None  # the one of its arrays that was chosen
        self.refused: Upload | None = None
        self.arrival: Upload | None = None  # the latest, until the page has reacted to it
        self.prepared: tuple[Hashable, Dataset] | None = None
        self.race: Race | None = None  # the sidebar's
        self.saved_model: Any = None
        self.models_opened = 0
        self.pins: dict[str, Any] = {}
        self.actions: dict[str, Callable[[], Any]] = {}
        self._watches: dict[str, Watch[Any]] = {}
        self._expiry: threading.Timer | None = None

    def watch[T](self, slot: str, order: Order[T]) -> Watch[T]:
        """The order's job. Whatever else was in this slot is cancelled."""
        watch = self._watches.get(slot)
        if watch is None or watch.order != order:
            self.drop(slot)
            watch = self._watches[slot] = Watch(order, self.race)
        return watch

    def drop(self, slot: str) -> None:
        if watch := self._watches.pop(slot, None):
            watch.stop()

    def settle_on(self, race: Race | None) -> None:
        """New settings end the runs that they outdate, and free another array's results."""
        self.race = race
        for slot, watch in list(self._watches.items()):
            if began_with := watch.race:
                is_stale = race is None or watch.order.view(race) != watch.order.view(began_with)
                holds_another = isinstance(began_with.data, Given) and (
                    race is None or race.data is not began_with.data
                )
                if (is_stale and watch.running) or holds_another:
                    self.drop(slot)

    def connect(self) -> None:
        if self._expiry:
            self._expiry.cancel()

    def disconnect(self) -> None:
        """Runs end at once. Results wait a little, in case the connection comes back."""
        for slot, watch in list(self._watches.items()):
            if watch.running:
                self.drop(slot)
        self._look_again(GRACE_LOOKS)

    def _look_again(self, looks_left: int) -> None:
        """An idle page that reconnects runs nothing, so nobody says that it is back, or gone."""
        if self._is_connected():
            looks_left = GRACE_LOOKS
        if looks_left:
            again = partial(self._look_again, looks_left - 1)
            self._expiry = later(GRACE_SECONDS / GRACE_LOOKS, again)
        else:
            self._forget()

    def _forget(self) -> None:
        self.has_expired = self.upload is not None
        for slot in list(self._watches):
            self.drop(slot)
        self.upload = self.previous = self.refused = self.arrival = None
        self.prepared = self.race = self.saved_model = None
        self.pins.clear()
        self.actions.clear()
        POOL.forget_if_deserted()
        give_back_soon()

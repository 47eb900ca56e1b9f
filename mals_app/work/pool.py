"""The server's only computing threads. Jobs are generators, and take short turns.

There are two lanes of one thread each. Small tensors keep the interpreter busy, so more threads
would only fight over its lock. Large ones keep BLAS busy, and a single step can take seconds; in
a lane of their own they hold up no small run.
"""

import itertools
import logging
import os
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Generator, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from threadpoolctl import ThreadpoolController

from mals_core import InputError

from .memory import MEMORY

TURN = 0.03
IN_LINE = 5  # one turn in so many is for the job that has waited longest, whoever goes first
GIVING_WAY = 0.25  # seconds between a large run's turns, while small ones queue to begin
LOOK_INTERVAL = 0.1
KEPT_BYTES = 128 * 2**20
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Partial[T](NamedTuple):
    value: T | None
    progress: float | None  # from 0 to 1, if it is known
    note: str = ""  # on how it is computed


# Work may yield a function that gives its result so far; it is called a few times a second.
type Work[T] = Generator[Callable[[], Partial[T]] | None, None, T]


@dataclass(frozen=True)
class Order[T]:
    """A piece of work to be done. Orders with equal keys have the same result."""

    key: Hashable
    start: Callable[[], Work[T]] = field(compare=False)
    peak_bytes: int  # all that it may need while it runs
    heavy: bool = False
    public: bool = False  # whether visitors may share it: never for an upload
    result_bytes: int = 2**20  # what it keeps afterwards
    head_start: float = 1.0  # seconds of computing for which it goes first, with nothing to show
    # What matters to it of the sidebar's race. If that changes while it runs, it is cancelled.
    view: Callable[[Any], Hashable] = field(default=lambda race: race, compare=False)


class Job[T]:
    def __init__(self, order: Order[T]) -> None:
        self.order = order
        self.latest: Partial[T] = Partial(None, None)
        self.error: str | None = None
        self.watchers, self.spent = 0, 0.0
        self.began = time.monotonic()
        self.has_news = threading.Event()  # there is something to show
        self.ended = threading.Event()
        self._work: Work[T] | None = None
        self._look: Callable[[], Partial[T]] | None = None
        self._next_look = 0.0

    @property
    def is_fresh(self) -> bool:
        return self.spent < self.order.head_start and not self.has_news.is_set()

    def take_turn(self) -> None:
        until, began = time.monotonic() + TURN, time.thread_time()
        try:
            if not self._work:
                MEMORY.claim(self, self.order.peak_bytes, "This run")
                self._work = self.order.start()
            while self.watchers and time.monotonic() < until:
                self._look = next(self._work) or self._look
            self.spent += max(time.thread_time() - began, TURN / 5)  # it may only be waiting
            if self._look and (now := time.monotonic()) >= self._next_look:
                self.latest = self._look()
                if self.latest.value is not None:
                    self._next_look = now + max(LOOK_INTERVAL, 20 * (time.monotonic() - now))
                    self.has_news.set()
            return
        except StopIteration as end:
            self.latest = Partial(end.value, 1.0, self.latest.note)
        except InputError as error:
            self.error = str(error)
        except BaseException:  # the lane must outlive any one job
            logging.getLogger(__name__).exception("A job failed")
            self.error = "The computation failed. The server's log has the cause."
        self.end()

    def end(self) -> None:
        if self._work:
            self._work.close()
        self._work = self._look = None
        MEMORY.lower(self, self.order.result_bytes * (self.latest.value is not None))
        self.ended.set()
        self.has_news.set()


class Pool:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._lanes: dict[bool, deque[Job[Any]]] = {}
        self._running: dict[bool, Job[Any]] = {}
        self._public: OrderedDict[Hashable, Job[Any]] = OrderedDict()
        self._blas = ThreadpoolController().select(user_api="blas")
        # As the host has set it, by OPENBLAS_NUM_THREADS or otherwise.
        self._most_threads = min((lib["num_threads"] for lib in self._blas.info()), default=CORES)

    def join[T](self, order: Order[T]) -> Job[T]:
        """Watch the order's job, which begins ahead of the queue unless it exists already."""
        with self._changed:
            job = self._public.get(order.key) if order.public else None
            if job is None or job.error:
                job = Job(order)
                self._lane(order.heavy).append(job)
                self._changed.notify_all()
            if order.public:
                self._public[order.key] = job
                self._public.move_to_end(order.key)
            job.watchers += 1
            return job

    def leave(self, job: Job[Any]) -> None:
        """A job that nobody watches stops at its next step."""
        with self._changed:
            job.watchers -= 1
            if not job.watchers:  # its successor may begin before it has ended
                MEMORY.lower(job, job.order.result_bytes)
            if (
                not job.watchers
                and not job.ended.is_set()
                and self._public.get(job.order.key) is job
            ):
                del self._public[job.order.key]
            self.forget_oldest(KEPT_BYTES)

    def jobs(self, heavy: bool | None = None) -> int:
        """How many unfinished jobs there are, in one lane or in both."""
        with self._changed:
            waiting = [job for lane in self._lanes.values() for job in lane]
            everyone = [*waiting, *self._running.values()]
        return sum(job.watchers > 0 and heavy in (None, job.order.heavy) for job in everyone)

    def forget_oldest(self, kept_bytes: int = 0) -> None:
        """Of the shared results that nobody is looking at."""
        size = 0
        with self._changed:
            for key, job in reversed(list(self._public.items())):
                if not job.watchers:
                    size += job.order.result_bytes
                    if size > kept_bytes:
                        del self._public[key]

    def forget_if_deserted(self) -> None:
        with self._changed:
            if not any(job.watchers for job in self._public.values()):
                self._public.clear()

    def _lane(self, heavy: bool) -> deque[Job[Any]]:
        if heavy not in self._lanes:
            self._lanes[heavy] = deque()
            threading.Thread(target=self._serve, args=(heavy,), daemon=True).start()
        return self._lanes[heavy]

    def _serve(self, heavy: bool) -> None:
        for turn in itertools.count():
            with self._changed:
                self._changed.wait_for(lambda: self._lanes[heavy])
                queue = self._lanes[heavy]
                fresh = (job for job in queue if job.is_fresh and turn % IN_LINE)
                self._running[heavy] = min(fresh, key=lambda job: job.spent, default=queue[0])
                queue.remove(self._running[heavy])
                busy = {lane for lane, jobs in self._lanes.items() if jobs or lane in self._running}
                is_in_the_way = (
                    heavy
                    and not self._running[heavy].is_fresh
                    and any(job.is_fresh for job in self._lanes.get(False, ()))
                )
            if is_in_the_way:
                time.sleep(GIVING_WAY)
            # The count is the whole process's. Small products only lose by waiting for threads.
            threads = max(1, CORES - (False in busy)) if True in busy else 1
            self._blas.limit(limits=min(threads, self._most_threads))
            self._give_turn(heavy)

    def _give_turn(self, heavy: bool) -> None:
        job = self._running[heavy]
        if job.watchers:
            job.take_turn()
        with self._changed:
            del self._running[heavy]
            if not job.watchers or job.ended.is_set():
                job.end()
            else:
                self._lanes[heavy].append(job)


POOL = Pool()
MEMORY.make_room = POOL.forget_oldest

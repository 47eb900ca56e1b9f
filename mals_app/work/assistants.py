"""Processes that take some of a job's tasks, so that many small runs use every core.

They last as long as their job. The job does the rest itself, so it never waits for a free one.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from mals_core.racing import Assistant

from .memory import MB, MEMORY
from .pool import CORES

MOST = min(CORES - 1, 7)  # for all jobs together
INTERPRETER_BYTES = 50 * MB
_COMMAND = sys.executable, "-P", os.path.join(os.path.dirname(__file__), "assistant_main.py")
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OPENBLAS", "MKL", "OMP")}
_places = threading.Semaphore(MOST)


class Assistants(Assistant):
    def __init__(self, bytes_each: int) -> None:
        self._queue: SimpleQueue[tuple[Future[Any], Any] | None] = SimpleQueue()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._bytes_each = bytes_each + INTERPRETER_BYTES

    def submit(self, run: Callable[..., Any], task: Any, /) -> Future[Any]:  # type: ignore[override]
        self._queue.put((future := Future[Any](), (run, task)))
        if self._queue.qsize() > 1 and _places.acquire(blocking=False) and not self._hired():
            _places.release()
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for process in self._processes:
            process.kill()
            self._queue.put(None)
        MEMORY.lower(self, 0)

    def _hired(self) -> bool:
        if not MEMORY.granted(self, (len(self._processes) + 1) * self._bytes_each):
            return False
        settings = os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)}
        pipe = subprocess.PIPE
        process = subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, env=settings)
        self._processes.append(process)
        threading.Thread(target=self._serve, args=(process,), daemon=True).start()
        return True

    def _serve(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdout
        with suppress(OSError), process:
            is_ready = process.stdout.read(1)  # until then, the job takes every task
            while is_ready and process.poll() is None and (entry := self._queue.get()):
                _hand_over(*entry, process)
            process.kill()
        _places.release()


def _hand_over(future: Future[Any], call: Any, process: Any) -> None:
    """On any failure the job does the task itself, and there meets a fault that is the task's."""
    if future.set_running_or_notify_cancel():
        try:
            process.stdin.write(pickle.dumps(call))  # which fails for a user's own method
            process.stdin.flush()
            future.set_result(pickle.load(process.stdout))
        except Exception:
            future.set_exception(BrokenExecutor())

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
        self._has_ended = threading.Event()
        for _ in range(MOST):
            arguments = (bytes_each + INTERPRETER_BYTES,)
            threading.Thread(target=self._apply, args=arguments, daemon=True).start()

    def submit(self, run: Callable[..., Any], task: Any, /) -> Future[Any]:  # type: ignore[override]
        self._queue.put((future := Future[Any](), (run, task)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._has_ended.set()
        for process in self._processes:
            process.kill()
        for _ in range(MOST):
            self._queue.put(None)

    def _apply(self, size: int) -> None:
        """Until there is work, a free core and room."""
        while not self._has_ended.wait(0.1):
            if self._queue.qsize() > 1 and _places.acquire(blocking=False):
                try:
                    if MEMORY.granted(threading.current_thread(), size):
                        self._serve()
                        return
                finally:
                    MEMORY.lower(threading.current_thread(), 0)
                    _places.release()

    def _serve(self) -> None:
        pipe = subprocess.PIPE
        env = os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)}
        with (
            suppress(OSError),
            subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, env=env) as process,
        ):
            self._processes.append(process)
            is_ready = process.stdout and process.stdout.read(1)  # until then, the job takes all
            while is_ready and process.poll() is None and (entry := self._queue.get()):
                _hand_over(*entry, process)
            process.kill()


def _hand_over(future: Future[Any], call: Any, process: Any) -> None:
    """On any failure the job does the task itself, and there meets a fault that is the task's."""
    if not future.set_running_or_notify_cancel():
        return
    request = b""
    try:
        request = pickle.dumps(call)  # which fails for a user's own method
        process.stdin.write(request)
        process.stdin.flush()
        future.set_result(pickle.load(process.stdout))
    except Exception:
        future.set_exception(BrokenExecutor())
        if request:  # or the rest of this answer could be taken for the next
            process.kill()
            process.wait()

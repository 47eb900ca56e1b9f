"""The Dask scheduler given at launch. If it is lost, a job goes on without it."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    InvalidStateError,
    ThreadPoolExecutor,
    wait,
)
from contextlib import suppress
from dataclasses import replace
from typing import Any

import mals_core as mc
from mals_core import Computation

from . import DASK_VARIABLE
from .memory import later

LOOK_INTERVAL = 3  # seconds

LOST = (
    "The Dask cluster does not answer, or has failed; the server's log has the cause. What was "
    "finished is kept, and the rest is computed here. The next run tries the cluster again."
)
_log = logging.getLogger(__name__)
_connector = ThreadPoolExecutor(1)
_clients: list[Any] = []


class Cluster(Executor):
    """For one job's tasks. Their tensor is sent once."""

    def __init__(self, client: Any) -> None:
        self.is_lost = False
        self._client = client
        self._sent: dict[mc.Given, Any] = {}
        self._waiting: set[Future[Any]] = set()
        self._is_open = True
        later(LOOK_INTERVAL, self._look_for_workers)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._is_open = False

    def _look_for_workers(self) -> None:
        """A scheduler that has none left would keep the tasks waiting for ever."""
        with suppress(Exception):  # a lost scheduler fails the tasks by itself
            if self._waiting and not self._client.nthreads():
                for result in self._waiting.copy():
                    with suppress(InvalidStateError):
                        self._fail(result, RuntimeError("No worker is left."))
        if self._is_open:
            later(LOOK_INTERVAL, self._look_for_workers)

    def submit(self, run: Callable[..., Any], task: Any, /) -> Future[Any]:  # type: ignore[override]
        data, result = task.race.data, Future[Any]()
        try:
            if isinstance(data, mc.Given):
                if data not in self._sent:
                    self._sent[data] = self._client.submit(mc.Given, data.values, pure=False)
                data = self._sent[data]
            bare = replace(task, race=replace(task.race, data=mc.PaperTensor()))
            remote = self._client.submit(_with_data, run, bare, data, pure=False)
        except Exception as error:
            self._fail(result, error)
            return result
        self._waiting.add(result)
        result.add_done_callback(self._waiting.discard)
        result.add_done_callback(lambda _: remote.release())
        remote.add_done_callback(lambda done: self._pass_on(done, result))
        return result

    def _pass_on(self, remote: Any, result: Future[Any]) -> None:
        with suppress(InvalidStateError):  # it was cancelled meanwhile
            try:
                if not result.done():
                    result.set_result(remote.result(timeout=60))
            except BaseException as error:
                self._fail(result, error)

    def _fail(self, result: Future[Any], error: BaseException) -> None:
        is_loss = not isinstance(error, mc.InputError)
        if is_loss and not self.is_lost:
            _log.warning("A task failed on Dask: %r", error)
        result.set_exception(BrokenExecutor(str(error)) if is_loss else error)
        self.is_lost |= is_loss


def _with_data(run: Callable[..., Any], task: Any, data: Any) -> Any:
    return run(replace(task, race=replace(task.race, data=data)))


def connecting() -> Computation[Cluster | None]:
    """None if there is none, or it is down or empty: finding that out must not hold up the lane."""
    if not (address := os.environ.get(DASK_VARIABLE)):
        return None
    client = _connector.submit(_client_of, address)
    while wait([client], 0.005).not_done:
        yield
    return Cluster(client.result()) if client.result() else None


def note_on(cluster: Cluster | None) -> str:
    is_lost = cluster.is_lost if cluster else bool(os.environ.get(DASK_VARIABLE))
    return LOST * is_lost


def _client_of(address: str) -> Any:
    from distributed import Client

    try:
        if not _clients or _clients[0].status != "running":
            _clients[:] = [Client(address, timeout=3, set_as_default=False)]
        if _clients[0].nthreads():
            return _clients[0]
        _log.warning("The Dask scheduler has no workers.")
    except (OSError, ValueError) as error:
        _log.warning("The Dask scheduler does not answer: %r", error)
    return None

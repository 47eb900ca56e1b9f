"""The runs behind a race as picklable tasks, done here or on any executor."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass, replace
from typing import Any

from ..computation import Computation, drain
from ..runs import Runs
from .comparison import Comparison, compare
from .race import Contender, Race
from .race_run import finding_reference
from .score import Score
from .success import Reference, threshold_for


@dataclass(frozen=True)
class Task:
    """One contender's run or, without a contender, the reference. Equal tasks run once."""

    race: Race
    contender: Contender | None

    @staticmethod
    def of(race: Race) -> list[Task]:
        alone = replace(race, baseline=Contender(), challenger=Contender())
        problem = Race(race.data, race.rank, **race.constraints)
        return [Task(problem, None), *(Task(alone, contender) for contender in race.contenders)]

    @staticmethod
    def entering(race: Race, contender: Contender) -> Task:
        return Task.of(replace(race, challenger=contender))[2]

    def steps(self) -> Computation[Runs] | Computation[Reference]:
        if self.contender is None:
            return finding_reference(self.race.problem(), self.race)
        return self.race.fit(self.race.problem(), self.contender).steps()


def _run(task: Task) -> Any:
    return drain(task.steps())


class Assistant(Executor):
    """An executor whose caller works too, on the tasks that it has not begun."""


def _completed(tasks: list[Task], executor: Executor | None) -> Iterator[tuple[Task, Any] | None]:
    """Each task with its result, and None while there is nothing new.

    What a broken executor leaves undone is done here.
    """
    pending = {executor.submit(_run, task) if executor else Future(): task for task in tasks}
    takes_back = executor is None or isinstance(executor, Assistant)
    try:
        while pending:
            ready = next(filter(Future.done, pending), None)
            if ready is None and takes_back:
                ready = next(filter(Future.cancel, pending), None)
            if ready is None:
                wait(pending, timeout=0.005, return_when=FIRST_COMPLETED)
                yield None
                continue
            task = pending.pop(ready)
            if ready.cancelled() or isinstance(ready.exception(), BrokenExecutor):
                yield task, (yield from task.steps())
            else:
                yield task, ready.result()
    finally:
        for future in pending:
            future.cancel()


class Results:
    """Finished tasks. Those on one problem share a reference: the best cost of them all."""

    def __init__(self, executor: Executor | None, threshold: float | None = None) -> None:
        self.done: dict[Task, Any] = {}
        self._executor, self._threshold = executor, threshold
        self._references: dict[Task, Reference] = {}

    def work[T](self, tasks: Iterable[Task], so_far: T) -> Iterator[T | None]:
        """Do those that are not done, and yield `so_far` after each."""
        todo = [task for task in dict.fromkeys(tasks) if task not in self.done]
        for finished in _completed(todo, self._executor):
            if finished:
                task, result = finished
                self.done[task], problem = result, Task.of(task.race)[0]
                found = result if task.contender is None else Reference.among(result)
                self._references[problem] = min(found, self._references.get(problem, Reference()))
            yield so_far if finished else None

    def reference(self, task: Task) -> Reference:
        return self._references[Task.of(task.race)[0]]

    def threshold(self, task: Task) -> float:
        """For a contender's task that is done."""
        if self._threshold is not None:
            return self._threshold
        return threshold_for(self.done[task], self.reference(task))

    def score(self, task: Task) -> Score:
        return Score.of(self.done[task], self.threshold(task), task.race.max_iter)

    def compare(self, race: Race) -> Comparison:
        problem, first, second = Task.of(race)
        reference = self._references[problem]
        return compare(self.done[first], self.done[second], self._threshold, reference=reference)

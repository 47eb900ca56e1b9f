"""The runs behind a race as picklable tasks, done here or on any executor."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from dataclasses import dataclass, replace
from typing import Any

from ..computation import Computation, drain
from ..runs import Runs
from .race import Contender, Race
from .race_run import finding_reference
from .success import Reference


@dataclass(frozen=True)
class Task:
    """One contender's run or, without a contender, the reference. Equal tasks run once."""

    race: Race
    contender: Contender | None

    @staticmethod
    def of(race: Race) -> list["Task"]:
        alone = replace(race, baseline=Contender(), challenger=Contender())
        problem = Race(race.data, race.rank, **race.constraints)
        return [Task(problem, None), *(Task(alone, contender) for contender in race.contenders)]

    def steps(self) -> Computation[Runs] | Computation[Reference]:
        if self.contender is None:
            return finding_reference(self.race.problem(), self.race)
        return self.race.fit(self.race.problem(), self.contender).steps()


def _run(task: Task) -> Any:
    return drain(task.steps())


def completed(tasks: list[Task], executor: Executor | None) -> Iterator[tuple[Task, Any] | None]:
    """Each task with its result, and None while there is nothing new."""
    if executor is None:
        for task in tasks:
            yield task, (yield from task.steps())
        return
    pending = {executor.submit(_run, task): task for task in tasks}
    try:
        while pending:
            done, _ = wait(pending, timeout=0.005, return_when=FIRST_COMPLETED)
            yield from ((pending.pop(future), future.result()) for future in done)
            yield None
    finally:
        for future in pending:
            future.cancel()

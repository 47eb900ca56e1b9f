from collections.abc import Iterator
from dataclasses import dataclass

from ..fitting.batch import Batch
from ..fitting.starts import Starts
from ..options import option
from .als import ALS


@dataclass(frozen=True)
class BestOfN(ALS):
    """ALS from the cheapest of n random points: the control for MALS."""

    name = "best-of-n"
    label = "Best-of-n"

    n: int = option(10, "How many points to draw, the trial's own start among them.", 1, 1000)

    def choose_start(self, batch: Batch, starts: Starts) -> Iterator[None]:
        for number in range(1, self.n):
            point = starts(batch.trials, number)
            batch.offer(point, batch.problem.cost(point))
            yield

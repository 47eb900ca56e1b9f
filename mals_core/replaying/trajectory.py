"""What the factors of one trial do along the way."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Indices
from ..computation import Computation
from ..driver import Fit
from ..model import Model
from ..racing.summaries import thinned


@dataclass(frozen=True, eq=False)
class Trajectory:
    """What the factors of one trial did, at a selection of its iterations."""

    label: str
    iterations: Indices
    costs: Array
    cosines: Array  # (iterations, mode): the largest |cosine| between two columns of a factor
    norms: Array  # (iterations, rank): the components' norms, the largest first
    counted_rounds: int


def following(run: Fit) -> Computation[Trajectory]:
    """Follow the first trial of a run that has not begun."""
    wanted = set(thinned(run.max_iter).tolist())
    models: dict[int, Model] = {}
    for _ in run.steps():
        if run.reached in wanted:
            models[run.reached] = run.runs().model(0)
        yield
    runs = run.runs()
    models[runs.reached] = runs.model(0)
    iterations, apart = np.array(list(models)), 1 - np.eye(runs.rank)
    return Trajectory(
        runs.label,
        iterations,
        runs.history[0, iterations],
        np.array([[np.abs(f.T @ f * apart).max() for f in m.factors] for m in models.values()]),
        np.array([model.weights for model in models.values()]),
        int(runs.counted_rounds[0]),
    )

"""The measurements behind the lesson: small, and repeated whenever it is shown."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mals_core import (
    ELS,
    GALLERY,
    LM,
    Array,
    BestOfN,
    Comparison,
    Computation,
    Contender,
    Fit,
    Fluorescence,
    Line,
    Model,
    PaperTensor,
    Race,
    RandomTensor,
    Search,
    fit,
    paper_tensor,
)
from mals_core.fitting import Problem
from mals_core.racing import RaceRun
from mals_core.replaying import Trajectory, following, replaying_rounds

STALL_BUDGET = 3000
PAPER_COUNTS = {1e-3: (27, 48), 1e-4: (9, 17)}  # its Table 1: ALS and MALS below each cost
_TABLE_RACE = Race(trials=2000, max_iter=200)


def first_solves(theta: float, seed: int, sweeps: int = 5) -> Computation[Array]:
    """The cost at the start of one ALS trial, and after each of its solves."""
    tensor = paper_tensor(theta)
    points = [
        [factor[0] for factor in fit(tensor, 3, seed=seed, max_iter=count, tol=0).factors]
        for count in range(sweeps + 1)
    ]
    yield
    mixed = [new[:solved] + old[solved:] for old, new in pairwise(points) for solved in (1, 2, 3)]
    return np.array([np.sum((tensor - Model.of(p).to_tensor()) ** 2) for p in [points[0], *mixed]])


def stall_lengths(
    seed: int, degrees: Sequence[float] = (6, 8, 12, 16, 24, 32, 45)
) -> Computation[dict[float, Array]]:
    """For each angle, the quartiles of the sweeps that ALS needs to get below 1e-3."""
    quartiles = {}
    for angle in degrees:
        run = Fit(
            paper_tensor(math.radians(angle)), 3, trials=100, seed=seed, max_iter=STALL_BUDGET
        )
        for count, _ in enumerate(run.steps(), 1):
            if count % 100 == 0 and (run.runs().costs < 1e-3).mean() > 0.77:
                break
            yield
        needed = np.minimum(run.runs().iterations_to(1e-3), STALL_BUDGET)
        quartiles[angle] = np.quantile(needed, [0.25, 0.5, 0.75])
    return quartiles


def escaping(theta: float, seed: int) -> Computation[Trajectory]:
    """Of 100 trials, the one that leaves the plateau last while there is time to see it fall."""
    recipe = PaperTensor(theta)
    runs = yield from Fit(recipe.tensor(), 3, trials=100, seed=seed, max_iter=1000).steps()
    needed = runs.iterations_to((recipe.margin(3) or 0) / 30)
    trial = int(np.where(np.isfinite(needed), needed, -runs.costs).argmax())
    return (yield from following(Fit(recipe.tensor(), 3, trials=[trial], seed=seed, max_iter=2000)))


def diverging(seed: int) -> Computation[Trajectory]:
    """Rank 2 on a tensor of rank 3 that has no best model of rank 2, only ever better ones."""
    return following(Fit(GALLERY["degenerate"].tensor(), 2, seed=seed, max_iter=1000))


def first_line(theta: float, seed: int) -> Computation[Line]:
    rounds = yield from replaying_rounds(
        paper_tensor(theta), 3, seed=seed, search=Search(max_rounds=1)
    )
    return rounds[0].line


def table_one(search: Search, seed: int) -> Computation[dict[float, Comparison]]:
    """Our counterpart of the paper's table, on its tensor and at its two costs."""
    standing = yield from RaceRun(table_race(search, seed)).steps()
    return {threshold: standing.compare(threshold) for threshold in PAPER_COUNTS}


def table_race(search: Search, seed: int) -> Race:
    return replace(_TABLE_RACE, challenger=Contender(search=search), seed=seed)


class Findings(NamedTuple):
    races: dict[str, tuple[Race, Comparison]]
    y_costs_more: float  # the share of rounds in which Y costs more than P
    negative_steps: float  # and in which t* is negative
    rounds: int
    explained_by_search: float  # on spectra, the median share
    svd_sweeps: float  # to get below 1e-3 from the SVD start


def findings(seed: int) -> Computation[Findings]:
    paper = Race(seed=seed)
    patient = Contender(search=Search(patience=10, free=True))
    spectra = replace(paper, data=Fluorescence(), trials=100)
    races = {
        "Toward Y": paper,
        "Along Y": replace(paper, challenger=Contender(search=Search(direction="along"))),
        "Patience 10, free rounds, unscaled start": replace(
            paper, challenger=patient, start="unscaled", trials=300, max_iter=1000
        ),
        "The cheapest of 10 starts": replace(paper, challenger=Contender(BestOfN())),
        "A line search after each sweep": replace(paper, challenger=Contender(ELS()), trials=300),
        "Levenberg-Marquardt": replace(paper, challenger=Contender(LM()), trials=100, max_iter=200),
        "Non-negative factors": replace(paper, nonnegative=True),
        "An easy random 8×8×8 tensor": replace(paper, data=RandomTensor(), trials=300),
        "Synthetic spectra": spectra,
    }
    compared, explained = {}, math.nan
    for name, race in races.items():
        standing = yield from RaceRun(race).steps()
        compared[name], runs = (race, standing.compare()), standing.runs
        if race is spectra:
            explained = runs[1].explained_by_search
    problem, rounds = Problem(paper_tensor()), []
    for trial in range(20):
        rounds += yield from replaying_rounds(problem, 3, trial=trial, seed=seed)
    from_svd = yield from Fit(problem, 3, start="svd", seed=seed).steps()
    return Findings(
        compared,
        float(np.mean([seen.y.cost > seen.point.cost for seen in rounds])),
        float(np.mean([seen.line.step < 0 for seen in rounds])),
        len(rounds),
        explained,
        float(from_svd.iterations_to(1e-3)[0]),
    )

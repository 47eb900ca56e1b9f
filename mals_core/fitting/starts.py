"""Where trials begin."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..arrays import Array, Indices
from ..kernels.points import TINY, Point, arrange, per_trial, split
from ..kernels.subspaces import leading_vectors, unfold
from ..limits import InputError
from ..randomness import Purpose, draw
from .constraints import ByMode, admitted
from .problem import Problem

STARTS = {
    "normal": "standard normal, scaled so that the model's norm is the data's",
    "uniform": "uniform on 0 to 1, scaled likewise",
    "svd": "the leading singular vectors of each mode, the same for every trial",
    "unscaled": "standard normal, whatever the data's unit",
}

# From trial numbers and the number of the draw to points. Draw 0 is the trials' own start.
type Starts = Callable[[Indices, int], Point]


def starts_of(problem: Problem, constraints: ByMode, rank: int, kind: str, seed: int) -> Starts:
    if kind == "unscaled" and (problem.is_scaled or problem.norm2 < 1e-12):
        raise InputError("These data are too far from 1 for the unscaled start. Use another.")
    random = partial(_random_points, problem, constraints, rank, kind, seed)
    if kind != "svd":
        return random
    shared: list[Array] = []

    def repeated(trials: Indices, number: int) -> Point:
        if number:
            return random(trials, number)
        if not shared:
            shared.extend(_svd_point(problem, constraints, random(np.zeros(1, dtype=np.intp), 0)))
        return [np.repeat(factor, len(trials), axis=0) for factor in shared]

    return repeated


def _random_points(
    problem: Problem,
    constraints: ByMode,
    rank: int,
    kind: str,
    seed: int,
    trials: Indices,
    number: int,
) -> Point:
    numbers = draw(
        seed, Purpose.START, number, trials, rank * sum(problem.shape), kind == "uniform"
    )
    interleaved = problem.interleaves(len(trials), rank)
    point = [
        arrange(f, interleaved)
        for f in split(numbers.reshape(len(trials), rank, -1), problem.shape)
    ]
    allowed = admitted(constraints, point)
    return allowed if kind == "unscaled" else _at_data_norm(problem, allowed)


def _svd_point(problem: Problem, constraints: ByMode, filler: Point) -> Point:
    """A mode that is shorter than the rank keeps random components beyond its length."""
    point = [factor / np.linalg.norm(factor, axis=2, keepdims=True) for factor in filler]
    for mode, factor in enumerate(point):
        vectors = leading_vectors(unfold(problem.tensor, mode), factor.shape[1]).T
        # A sign is LAPACK's choice; fix it, so that the start is the same everywhere.
        largest = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=1)[:, None], axis=1)
        factor[0, : len(vectors)] = vectors * np.sign(largest)
    return _at_data_norm(problem, admitted(constraints, point))


def _at_data_norm(problem: Problem, point: Point) -> Point:
    norm2 = problem.model_norm2(point)
    scale = (problem.norm2 / np.where(norm2 > TINY, norm2, problem.norm2)) ** (0.5 / problem.ways)
    return [factor * per_trial(scale) for factor in point]

"""New samples under a model that is already there."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..fitting.constraints import Constraints
from ..fitting.constraints.base import FREE
from ..fitting.problem import Problem
from ..kernels.points import TINY, others
from ..kernels.solve import RIDGE
from ..limits import InputError, shape_text
from ..model import Model, as_model
from ..validation import whole_number

CHUNK_ENTRIES = 2**20
WHOLE_EXCHANGES, MOST_EXCHANGES = 10, 10_000


def score(tensor: ArrayLike, model: Any, *, mode: int = 0, nonnegative: bool = False) -> Model:
    """The model of other samples, along `mode`, with the loadings of all other modes held fixed.

    Its weights are 1, so that its factor of that mode holds the scores in the data's units.

    >>> from mals_core import Fluorescence
    >>> truth = Fluorescence(noise=0).truth()
    >>> new = score(truth.to_tensor()[:2], truth)
    >>> np.allclose(new.factors[0], truth.factors[0][:2] * truth.weights)
    True
    """
    problem = Problem(tensor)
    known = model if isinstance(model, Model) else as_model(model)
    mode = whole_number("mode", mode, 0, problem.ways - 1)
    if others(known.shape, mode) != others(problem.shape, mode):
        raise InputError(
            f"The model is {shape_text(known.shape)} and the data are {shape_text(problem.shape)}: "
            "only the samples' axis may differ."
        )
    factors = list(known.factors)
    factors[mode] = np.zeros((problem.shape[mode], known.rank))
    point = list(problem.own_point([factor[None] for factor in factors]))
    is_bounded = Constraints(nonnegative=nonnegative).by_mode(problem.ways)[mode] is not FREE
    gram, residual = problem.normal_equations(point, mode)
    by_row = np.moveaxis(gram[0], -1, 0) if gram.ndim == 4 else gram
    grams, right = np.broadcast_to(by_row, (len(factors[mode]), *gram.shape[1:3])), residual[0].T
    step = max(1, CHUNK_ENTRIES // known.rank**2)
    rows = (slice(top, top + step) for top in range(0, len(right), step))
    point[mode] = np.vstack([_solved(grams[r], right[r], is_bounded) for r in rows]).T[None]
    factors[mode] = problem.data_factors(point)[mode][0]
    return Model(np.ones(known.rank), tuple(factors))


def _solved(grams: Array, right: Array, is_bounded: bool) -> Array:
    """Each row's exact least squares. Coordinate descent crawls when loadings are nearly parallel.

    Scores that are negative are held at 0, and held ones that would rise are let go: at first all
    of them at once, and then the last alone, by Murty's rule, which cannot cycle.
    """
    identity, is_free = np.eye(right.shape[1]), np.ones(right.shape, bool)
    scores, rows = np.zeros_like(right), np.arange(len(right))
    for exchange in range(MOST_EXCHANGES):
        gram, target, free = grams[rows], right[rows], is_free[rows]
        system = gram * (1 + RIDGE * identity) + TINY * identity
        system = np.where(free[:, None] & free[..., None], system, identity)
        found, descent = np.zeros_like(target), target
        for _ in range(3):  # which takes out what the ridge did
            found += np.linalg.solve(system, (free * descent)[..., None])[..., 0]
            descent = target - np.matvec(gram, found)
        scores[rows] = found
        rounding = 1e-13 * np.matvec(np.abs(gram), np.abs(found))
        wrong = np.where(free, found < 0, descent > rounding) & is_bounded
        if exchange >= WHOLE_EXCHANGES:
            wrong &= wrong[:, ::-1].cumsum(axis=1)[:, ::-1] == 1
        is_free[rows] ^= wrong
        if not (rows := rows[wrong.any(axis=1)]).size:
            break
    return np.maximum(scores, 0) if is_bounded else scores

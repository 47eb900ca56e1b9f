"""New samples under a model that is already there."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..fitting.constraints import Constraints
from ..fitting.problem import Problem
from ..kernels.points import others
from ..kernels.solve import gram_times
from ..limits import InputError, shape_text
from ..model import Model, as_model
from ..validation import whole_number

MOST_SOLVES = 500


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
    rule = Constraints(nonnegative=nonnegative).by_mode(problem.ways)[mode]
    gram, residual = problem.normal_equations(point, mode)
    for _ in range(MOST_SOLVES):
        update = rule.solve(gram, residual - gram_times(gram, point[mode]), point[mode], None)
        point[mode] = update.factor
        if update.gain[0] < 1e-20 * problem.norm2:
            break
    factors[mode] = problem.data_factors(point)[mode][0]
    return Model(np.ones(known.rank), tuple(factors))

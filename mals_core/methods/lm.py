"""Damped Gauss-Newton.

Each step solves (JᵀJ + μI) Δ = Jᵀe by conjugate gradients, preconditioned with the
diagonal blocks, which are the ALS systems. JᵀJ is never formed. The damping μ follows Nielsen's
rule, from the ratio of the true gain to the predicted one.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..fitting.batch import Batch
from ..fitting.line import Lines
from ..fitting.problem import Problem
from ..kernels.gauss_newton import Whitened
from ..kernels.points import TINY, Point, balanced, dot, join, per_trial, split
from ..kernels.solve import inverse, mean_diagonal
from ..options import option
from .base import Method


@dataclass(frozen=True)
class LM(Method):
    """Levenberg-Marquardt: damped Gauss-Newton steps on all factors at once."""

    name = "lm"
    label = "LM"
    honours_constraints = False

    damping: float = option(
        1.0, "The first damping, relative to the Gram matrices' mean diagonal.", 1e-9, 1e6
    )
    inner: int = option(25, "The most conjugate-gradient iterations in one step.", 1, 500)

    def step(self, batch: Batch, number: int) -> Array:
        problem, shape, before = batch.problem, batch.problem.shape, batch.cost
        point = batch.point = balanced(batch.point)
        grams, descents = zip(
            *(problem.normal_equations(point, m) for m in range(problem.ways)), strict=True
        )
        damping = batch.memory["damping"] if number else np.full_like(before, self.damping)
        shift = damping * sum(mean_diagonal(gram) for gram in grams) / len(grams)
        solve = self._with_gaps if problem.mask else self._complete
        descent, change = join(descents), solve(problem, point, grams, descents, shift)
        predicted = dot(descent + per_trial(shift) * change, change)
        lines = Lines.through(problem, point, split(change, shape), before)
        accepted = batch.offer(*lines.at(np.ones_like(before)))

        gain = before - batch.cost
        ratio = gain / np.maximum(predicted, gain + TINY)
        factor = np.where(accepted, np.maximum(1 / 3, 1 - (2 * ratio - 1) ** 3), 4)
        batch.memory["damping"] = np.clip(damping * factor, 1e-14, 1e30)
        # A refused step is no sign of a stall while the quadratic model still promises a gain.
        return np.where(accepted, gain, predicted)

    def _complete(
        self, problem: Problem, point: Point, grams: Point, descents: Point, shift: Array
    ) -> Array:
        matrix = Whitened(point, descents, problem.grams(point), grams, shift)
        solution = _conjugate_gradients(matrix, matrix.right_side, self.inner)
        return join(matrix.change(solution))

    def _with_gaps(
        self, problem: Problem, point: Point, grams: Point, descents: Point, shift: Array
    ) -> Array:
        blocks, shape = [inverse(gram, shift) for gram in grams], problem.shape

        def damped(vector: Array) -> Array:
            curved = join(problem.masked_gauss_newton(point, split(vector, shape)))
            return curved + per_trial(shift) * vector

        def precondition(vector: Array) -> Array:
            return join(block(p) for block, p in zip(blocks, split(vector, shape), strict=True))

        return _conjugate_gradients(damped, join(descents), self.inner, precondition)


def _conjugate_gradients(
    operator: Callable[[Array], Array],
    right: Array,
    iterations: int,
    precondition: Callable[[Array], Array] = lambda vector: vector,
) -> Array:
    """Each trial ends on its own residual, so its step does not depend on the others."""
    solution, residual = np.zeros_like(right), right
    direction = precondition(residual)
    size = dot(residual, direction)
    enough = 1e-4 * size
    going = size > 0
    for _ in range(iterations):
        product = operator(direction)
        curvature = dot(direction, product)
        going &= curvature > 0
        length = per_trial(going * size / (abs(curvature) + TINY))
        solution += length * direction
        residual = residual - length * product
        preconditioned = precondition(residual)
        last_size, size = size, dot(residual, preconditioned)
        going &= size > enough
        if not np.count_nonzero(going):
            break
        direction = preconditioned + per_trial(going * size / (abs(last_size) + TINY)) * direction
    return solution

"""The exact line search.

Along P + tD a model of N ways has degree N in t, so the cost is a polynomial of degree 2N. Its
minimum over all real t is at a root of the derivative: with three ways, a quintic.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import ArrayLike

from ..arrays import Array
from ..kernels.points import Point, component_norms, cross, is_interleaved, join, moved
from ..kernels.polynomials import derivative, evaluate, multiply
from ..kernels.roots import real_roots
from ..limits import InputError
from ..validation import as_factors
from .constraints import ByMode, projected
from .constraints.base import FREE
from .problem import EPSILON, Problem

FEW_ENTRIES = 150  # up to here, long loops over the trials' residuals are the faster way


@dataclass(frozen=True, eq=False)
class Line:
    """The cost along one line."""

    polynomial: Polynomial
    roots: Array  # the real roots of its derivative, ascending
    step: float  # t*
    cost: float  # at t*, true even where the polynomial has lost its digits
    feasible: tuple[float, float]  # the steps that keep non-negative factors so
    is_projected: bool  # whether the point at t* is then projected, which `cost` includes

    @property
    def is_minimum(self) -> list[bool]:
        """For each root, whether the cost curves upwards there."""
        return [bool(value > 0) for value in self.polynomial.deriv(2)(self.roots)]


class Minimum(NamedTuple):
    point: Point
    cost: Array
    doubt: Array
    step: Array
    roots: Array


class Lines:
    """The cost along one line for each trial of a batch."""

    def __init__(
        self,
        problem: Problem,
        point: Point,
        direction: Point,
        coefficients: Array,
        constraints: ByMode = (),
    ) -> None:
        self.problem, self.point, self.direction = problem, point, direction
        self.coefficients, self.constraints = coefficients, constraints or [FREE] * problem.ways
        self._bounded = [m for m, rule in enumerate(self.constraints) if rule.floor > -math.inf]
        self._is_projected = not all(rule.is_box for rule in self.constraints)
        norms = (
            [component_norms(p), component_norms(d)] for p, d in zip(point, direction, strict=True)
        )
        self._magnitude = np.einsum("ptr->pt", np.array(reduce(multiply, norms)))

    @classmethod
    def through(
        cls,
        problem: Problem,
        point: Point,
        direction: Point,
        cost: Array,
        constraints: ByMode = (),
        mixtures: Array | None = None,
    ) -> Lines:
        """From a point whose cost is known. `mixtures` spares the pass over the tensor."""
        if not uses_mixtures(problem, point):
            coefficients = problem.true_line(point, direction)
        else:
            if mixtures is None:
                mixtures = problem.data.with_mixtures(problem.folding.fold_line(point, direction))
            coefficients = _from_grams(point, direction, mixtures)
        coefficients[0] = cost
        return cls(problem, point, direction, coefficients, constraints)

    def at(self, step: Array) -> tuple[Point, Array, Array]:
        """The points at one step each, their costs, and the rounding error that those took on."""
        # A box needs this too: an end of the feasible interval is on it only to rounding.
        point = projected(self.constraints, moved(self.point, self.direction, step))
        if self._is_projected:
            return point, self.problem.cost(point), np.zeros_like(step)
        costs, error = evaluate(self.coefficients, step), self._error(step)
        return point, self.problem.verified(point, costs, error), error

    def minimum(self) -> Minimum:
        roots = real_roots(derivative(self.coefficients))
        steps = np.vstack([np.zeros(roots.shape[1]), roots])
        if self._bounded:
            steps = np.clip(steps, *self.feasible())
        change = self.coefficients.copy()
        change[0] = 0
        # Adding the rounding error rules out far roots that exist only through it.
        with np.errstate(all="ignore"):
            worst = evaluate(change, steps) + self._error(steps)
        best = np.where(np.isfinite(worst), worst, np.inf).argmin(axis=0)
        step = steps[best, np.arange(len(best))]
        return Minimum(*self.at(step), step, roots)

    def feasible(self) -> tuple[Array, Array]:
        point = join(self.point[mode] - self.constraints[mode].floor for mode in self._bounded)
        direction = join(self.direction[mode] for mode in self._bounded)
        with np.errstate(all="ignore"):
            zero_at = -point / direction
        return (
            np.where(direction > 0, zero_at, -np.inf).max(axis=(1, 2)),
            np.where(direction < 0, zero_at, np.inf).min(axis=(1, 2)),
        )

    def first(self, minimum: Minimum) -> Line:
        """The first trial's line, in the data's units."""
        roots = minimum.roots[:, 0]
        low, high = self.feasible() if self._bounded else ([-math.inf], [math.inf])
        return Line(
            Polynomial(self.problem.data_cost(self.coefficients[:, 0]), symbol="t"),
            np.sort(roots[np.isfinite(roots)]),
            float(minimum.step[0]),
            self.problem.data_cost(float(minimum.cost[0])),
            (float(low[0]), float(high[0])),
            self._is_projected,
        )

    def _error(self, step: Array) -> Array:
        """A bound on the rounding error of cost(step) − cost(0), from the components' sizes."""
        distance = np.abs(step)
        travelled = distance * evaluate(self._magnitude[1:], distance)
        size = math.sqrt(self.problem.norm2) + self._magnitude[0] + travelled
        error: Array = 4 * EPSILON * size * travelled
        return error


def uses_mixtures(problem: Problem, point: Point) -> bool:
    """Whether inner products and Gram matrices can stand in for residuals, and save time."""
    is_tiny = is_interleaved(point[0]) and problem.data.stored.size <= FEW_ENTRIES
    return problem.mask is None and not is_tiny


def _from_grams(point: Point, direction: Point, mixtures: Array) -> Array:
    """‖M(t)‖² − 2⟨X, M(t)⟩."""
    quadratics = []
    for p, d in zip(point, direction, strict=True):
        mixed = cross(p, d)
        quadratics.append([cross(p, p), mixed + mixed.swapaxes(1, 2), cross(d, d)])
    products = reduce(multiply, quadratics)
    coefficients: Array = np.sum(products, axis=(2, 3))
    for powers in np.ndindex(mixtures.shape[1:]):
        coefficients[sum(powers)] -= 2 * mixtures[:, *powers]
    return coefficients


def line_search(
    tensor: ArrayLike, point: Iterable[ArrayLike], direction: Iterable[ArrayLike]
) -> Line:
    """The cost along `point + t·direction`, each an (n, rank) matrix a mode, and its minimum."""
    problem = Problem(tensor)
    origin, heading = (
        problem.own_point(as_factors(name, given, problem.shape))
        for name, given in (("The point", point), ("The direction", direction))
    )
    if len(origin[0]) != 1 or origin[0].shape != heading[0].shape:
        raise InputError("line_search takes one point and one direction of the same rank.")
    # At the point's size the coefficients stay within range. A power of 2 changes no digit.
    sizes = [float(np.abs(join(factors)).max()) for factors in (origin, heading)]
    exponent = round(math.log2(sizes[0]) - math.log2(sizes[1])) if all(sizes) else 0
    scale = 2.0**exponent
    heading = [factor * scale for factor in heading]
    lines = Lines(problem, origin, heading, problem.true_line(origin, heading))
    minimum = lines.minimum()
    line = lines.first(minimum._replace(cost=problem.true_cost(minimum.point)))
    with np.errstate(all="ignore"):
        coefficients = np.ldexp(line.polynomial.coef, -exponent * np.arange(2 * problem.ways + 1))
    if not np.isfinite(coefficients).all():
        raise InputError("The direction is so long that the polynomial overflows. Shorten it.")
    polynomial = Polynomial(coefficients, symbol="t")
    return replace(line, polynomial=polynomial, roots=line.roots * scale, step=line.step * scale)

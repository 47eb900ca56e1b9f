"""The true cost on the plane that holds a point P, a direction D and the zero model.

Its points are P + t·D + s·E, where E is at right angles to D and as long as P. The cost is of
degree 2N in both t and s, for N ways, so 2N + 1 parallel lines give it exactly.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import polynomial

from ..arrays import Array
from ..fitting.line import Lines
from ..fitting.problem import Problem
from ..kernels.points import TINY, Point, join, split

type Locate = Callable[[Array], tuple[tuple[float, float], bool]]


@dataclass(frozen=True, eq=False)
class Plane:
    coefficients: Array  # by power of s, then of t
    zero: tuple[float, float]  # the (t, s) of the zero model

    def costs(self, t: Array, s: Array) -> Array:
        """On a grid, with a row for each s."""
        return np.asarray(polynomial.polygrid2d(s, t, self.coefficients))


def plane_through(problem: Problem, point: Point, direction: Point) -> tuple[Plane, Locate]:
    """The plane of one trial, and a function that places a flattened point on it."""
    origin, along = join(point), join(direction)
    across = origin - along * np.vdot(origin, along) / (np.vdot(along, along) + TINY)
    across *= np.linalg.norm(origin) / (np.linalg.norm(across) + TINY)
    axes = np.stack([along.ravel(), across.ravel()], axis=1)

    def locate(flat: Array) -> tuple[tuple[float, float], bool]:
        offset = flat - origin.ravel()
        place = np.linalg.lstsq(axes, offset)[0]
        distance = np.linalg.norm(offset - axes @ place)
        return (float(place[0]), float(place[1])), bool(distance <= 1e-9 * np.linalg.norm(origin))

    degree = 2 * problem.ways
    nodes = np.cos(np.linspace(0, np.pi, degree + 1))
    starts = split(origin + nodes[:, None, None] * across, problem.shape)
    headings = [np.repeat(factor, len(nodes), axis=0) for factor in direction]
    lines = Lines.through(problem, starts, headings, problem.cost(starts))
    coefficients = np.linalg.solve(polynomial.polyvander(nodes, degree), lines.coefficients.T)
    zero, _ = locate(np.zeros(origin.size))
    return Plane(problem.data_cost(np.asarray(coefficients, dtype=np.float64)), zero), locate

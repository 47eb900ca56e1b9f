"""The smallest problem with a narrow valley: x·a₁ + y·a₂ = 0, with unit columns at the angle θ."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array

GOAL = 1e-6
MOST_ITERATIONS = 2000


@dataclass(frozen=True)
class Valley:
    theta: float

    @property
    def gram(self) -> Array:
        return np.array([[1, math.cos(self.theta)], [math.cos(self.theta), 1]])

    def cost(self, points: ArrayLike) -> Array:
        """The last axis holds x and y."""
        cost: Array = (np.asarray(points) @ self.gram * points).sum(axis=-1)
        return cost

    def _sweep(self, point: Array) -> list[Array]:
        cosine = math.cos(self.theta)
        x = -cosine * point[1]
        return [np.array([x, point[1]]), np.array([x, -cosine * x])]

    def _path(
        self, start: ArrayLike, step: Callable[[list[Array]], list[Array]]
    ) -> tuple[Array, int | None]:
        points = [np.asarray(start, dtype=float)]
        for count in range(MOST_ITERATIONS + 1):
            if self.cost(points[-1]) < GOAL:
                return np.array(points), count
            points += step(points)
        return np.array(points), None

    def paths(self, start: ArrayLike) -> dict[str, tuple[Array, int | None]]:
        """Each method's points, and its iterations to get below GOAL, if it does."""

        def searched(points: list[Array]) -> list[Array]:
            """Along the line through the ends of the last two sweeps."""
            corner, end = self._sweep(points[-1])
            heading = end - points[-1]
            if len(points) == 1 or not (curvature := self.cost(heading)):
                return [corner, end]
            return [corner, end, end - heading * (heading @ self.gram @ end) / curvature]

        def gauss_newton(points: list[Array]) -> list[Array]:
            return [points[-1] - np.linalg.lstsq(self.gram, self.gram @ points[-1])[0]]

        return {
            "Alternating": self._path(start, lambda points: self._sweep(points[-1])),
            "With exact line search": self._path(start, searched),
            "Gauss-Newton": self._path(start, gauss_newton),
        }

"""Do two models have the same components?"""

from typing import Any

import numpy as np

from ..arrays import Array, Indices
from ..kernels.points import TINY
from ..model import Model, as_model


def factor_match(first: Any, second: Any) -> float:
    """The factor match score: 1 for the same components, in any order and with any signs.

    Each pair of components scores the product of its |cosines| and the ratio of its weights. This
    is the mean over the best pairing, of as many pairs as the smaller model has.
    """
    standard = as_model(first)
    return match_score(standard, as_model(second, standard.shape))


def match_score(first: Model, second: Model) -> float:
    """`factor_match` for models that are in the standard form."""
    if first.rank > second.rank:
        first, second = second, first
    cosines = [np.abs(a.T @ b) for a, b in zip(first.factors, second.factors, strict=True)]
    ratio = (np.minimum.outer(first.weights, second.weights) + TINY) / (
        np.maximum.outer(first.weights, second.weights) + TINY
    )
    scores = ratio * np.prod(cosines, axis=0)
    return float(scores[np.arange(first.rank), best_pairing(scores)].mean())


def best_pairing(scores: Array) -> Indices:
    """A different column for each row, with the highest total: the Hungarian method."""
    rows, columns = scores.shape
    row_price, column_price = np.zeros(rows), np.zeros(columns + 1)
    owner = np.full(columns + 1, -1)  # the last column is where each new row waits
    for row in range(rows):
        owner[-1], column = row, columns
        slack, came_from = np.full(columns, np.inf), np.zeros(columns, dtype=np.intp)
        visited = np.zeros(columns + 1, dtype=bool)
        while owner[column] >= 0:
            visited[column] = True
            reduced = -scores[owner[column]] - row_price[owner[column]] - column_price[:-1]
            closer = ~visited[:-1] & (reduced < slack)
            slack[closer], came_from[closer] = reduced[closer], column
            column = int(np.where(visited[:-1], np.inf, slack).argmin())
            shift = slack[column]
            row_price[owner[visited]] += shift
            column_price[visited] -= shift
            slack -= shift
        while column != columns:
            owner[column] = owner[came_from[column]]
            column = came_from[column]
    return np.argsort(owner[:-1])[columns - rows :]

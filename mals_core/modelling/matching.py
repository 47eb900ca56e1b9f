"""Do two models have the same components?"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..arrays import Array, Indices
from ..fitting.problem import Problem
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
    ratio = (np.minimum.outer(first.weights, second.weights) + TINY) / (
        np.maximum.outer(first.weights, second.weights) + TINY
    )
    scores = ratio * congruences(first, second, range(len(first.factors)))
    return float(scores[np.arange(first.rank), best_pairing(scores)].mean())


def observed_products(problem: Problem, model: Model) -> Array:
    """The inner products of a model's components, over the entries that are observed."""
    point = problem.own_point([factor[None] for factor in model.balanced_factors()])
    gram, rows = problem.normal_matrix(point, 0)[0], point[0][0]
    products = (
        gram * (rows @ rows.T) if gram.ndim == 2 else np.einsum("rsn,rn,sn->rs", gram, rows, rows)
    )
    return problem.data_cost(np.asarray(products, np.float64))


def observed_match(problem: Problem, first: Model, second: Model) -> float:
    """`match_score` on the observed entries, since no start can know about the others."""
    if problem.mask is None or problem.mask.mode is None:
        return match_score(first, second)
    factors = tuple(map(np.hstack, zip(first.factors, second.factors, strict=True)))
    products, rank = (
        observed_products(problem, Model(np.r_[first.weights, second.weights], factors)),
        first.rank,
    )
    sizes = np.diag(products) + TINY
    # The cosine times the ratio of the norms.
    scores = (np.abs(products[:rank, rank:]) + TINY) / np.maximum.outer(sizes[:rank], sizes[rank:])
    return float(scores[np.arange(rank), best_pairing(scores)].mean())


def aligned(model: Model, to: Model, skip: int | None = None) -> Model:
    """With the order and the signs of a model of the same rank. One mode may differ in length."""
    modes = [mode for mode in range(len(to.factors)) if mode != skip]
    order = best_pairing(congruences(to, model, modes))
    factors = [factor[:, order] for factor in model.factors]
    carrier = modes[0] if skip is None else skip
    for mode in modes:
        signs = np.where(np.vecdot(factors[mode].T, to.factors[mode].T) < 0, -1.0, 1.0)
        if mode != carrier:
            factors[mode], factors[carrier] = factors[mode] * signs, factors[carrier] * signs
    return Model(model.weights[order], tuple(factors))


def congruences(first: Model, second: Model, modes: Iterable[int]) -> Array:
    """For each pair of components, the product of their |cosines| in some modes."""
    products: Array = np.prod(
        [np.abs(first.factors[m].T @ second.factors[m]) for m in modes], axis=0
    )
    return products


def best_pairing(scores: Array) -> Indices:
    """A different column for each row, with the highest total: the Hungarian method."""
    rows, columns = scores.shape
    favourites: Indices = scores.argmax(axis=1)
    if len(set(favourites.tolist())) == rows:
        return favourites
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

"""Can this model be trusted, and which slices does it fail on?"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Indices
from ..kernels.points import others
from ..model import Model, as_model
from ..validation import as_tensor

DEGENERATE = -0.85
CONSISTENT = 50.0  # true components that are correlated can score as low as this
_SLAB_ENTRIES = 2**20


def _residual_slabs(tensor: Array, model: Model) -> Iterator[tuple[slice, Array]]:
    """X − model, in slabs of the first axis, with zeros where entries are missing."""
    first, *rest = model.factors
    height = max(1, _SLAB_ENTRIES // tensor[0].size)
    for top in range(0, len(first), height):
        rows = slice(top, top + height)
        slab = tensor[rows] - Model(model.weights, (first[rows], *rest)).to_tensor()
        np.putmask(slab, np.isnan(slab), 0.0)
        yield rows, slab


def core_consistency(tensor: ArrayLike, model: Any) -> float:
    """Bro and Kiers's CORCONDIA, in per cent: 100·(1 − ‖G − I‖² / R).

    G is the least-squares Tucker core for the model's factors, and I the superdiagonal core that
    CP assumes. Near 100 the data are as multilinear as the model says; it collapses when the rank
    is too high. Missing entries take the model's values. Where the rank exceeds an axis, many
    cores fit equally well, and G is the one nearest to I. The value depends on which factor
    carries the weights; here the first does, as is usual.

    >>> from mals_core import PaperTensor
    >>> round(core_consistency(PaperTensor().tensor(), PaperTensor().truth()))
    100
    """
    values, _ = as_tensor(tensor)
    standard = as_model(model, values.shape)
    # A triangular factor gives the same norm, and no axis of the core is then longer than X's.
    first, *rest = (
        np.linalg.qr(np.linalg.pinv(factor)).R
        for factor in (standard.factors[0] * standard.weights, *standard.factors[1:])
    )
    excess: Any = 0
    for rows, slab in _residual_slabs(values, standard):
        for inverse in rest[::-1]:  # the last axis each time, which then goes first
            slab = np.tensordot(inverse, slab, axes=(1, -1))
        excess += slab @ first[:, rows].T
    unused = np.count_nonzero(standard.weights == 0)  # the core's diagonal is 0 there, not 1
    return float(100 * (1 - (np.sum(np.square(excess)) + unused) / standard.rank))


def consistency_can_judge(model: Model) -> bool:
    """Beyond the length of all axes but one, a core has room for anything and scores well."""
    return model.rank <= sorted(model.shape)[-2]


def degeneracy(model: Any) -> float:
    """The lowest product of two components' cosines. Below −0.85 they largely cancel."""
    return float(np.prod([factor.T @ factor for factor in as_model(model).factors], axis=0).min())


class SliceInfluence(NamedTuple):
    """For each slice of one mode. A slice that is high in both is a likely outlier."""

    residual: Array  # its sum of squared errors
    leverage: Array  # from 0 to 1: how far it alone decides its row of the factor

    @property
    def outliers(self) -> Indices:
        """The slices with over three times the median residual and twice the mean leverage."""
        is_badly_fitted = self.residual > 3 * np.median(self.residual)
        return np.flatnonzero(is_badly_fitted & (self.leverage > 2 * self.leverage.mean()))


def slice_influence(tensor: ArrayLike, model: Any) -> list[SliceInfluence]:
    values, _ = as_tensor(tensor)
    model = as_model(model, values.shape)
    errors = [np.zeros(length) for length in values.shape]
    for rows, slab in _residual_slabs(values, model):
        slab *= slab
        for mode, error in enumerate([errors[0][rows], *errors[1:]]):
            error += slab.sum(axis=tuple(others(range(values.ndim), mode)))
    return [
        SliceInfluence(error, np.einsum("nr,rn->n", factor, np.linalg.pinv(factor)))
        for error, factor in zip(errors, model.factors, strict=True)
    ]


def in_own_gaps(tensor: Array, model: Model, component: int, mode: int) -> Array:
    """For each slice, the component's share that lies in gaps which not all slices have."""
    gaps = np.isnan(tensor)
    gaps &= ~gaps.all(axis=mode, keepdims=True)
    squares = [factor[:, component] ** 2 for factor in model.factors]
    along = [part for axis, square in enumerate(squares) for part in (square, [axis])]
    shares: Array = np.einsum(gaps, range(gaps.ndim), *along, [mode])
    return shares

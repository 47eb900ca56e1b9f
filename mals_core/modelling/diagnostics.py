"""Can this model be trusted, and which slices does it fail on?"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..model import Model
from ..validation import as_factors, as_tensor

DEGENERATE = -0.85
CONSISTENT = 80.0
_SLAB_ENTRIES = 2**20


def _residual_slabs(tensor: Array, model: Model) -> Iterator[tuple[slice, Array]]:
    """X − model, in slabs of the first axis, with zeros where entries are missing."""
    a, b, c = model.factors
    height = max(1, _SLAB_ENTRIES // (len(b) * max(len(c), model.rank)))
    for top in range(0, len(a), height):
        rows = slice(top, top + height)
        slab = tensor[rows] - Model(model.weights, (a[rows], b, c)).to_tensor()
        np.putmask(slab, np.isnan(slab), 0.0)
        yield rows, slab


def _as_model(model: Iterable[Any], shape: tuple[int, ...]) -> Model:
    return Model.of(stack[0] for stack in as_factors("The model", model, shape))


def core_consistency(tensor: ArrayLike, model: Iterable[Any]) -> float:
    """Bro and Kiers's CORCONDIA, in per cent: 100·(1 − ‖G − I‖² / R).

    G is the least-squares Tucker core for the model's factors, and I the superdiagonal core that
    CP assumes. Near 100 the data are as trilinear as the model says; it collapses when the rank
    is too high. Missing entries take the model's values. Where the rank exceeds an axis, many
    cores fit equally well, and G is the one nearest to I. The value depends on which factor
    carries the weights; here A does, as is usual.

    >>> from mals_core import PaperTensor
    >>> round(core_consistency(PaperTensor().tensor(), PaperTensor().truth()))
    100
    """
    values, _ = as_tensor(tensor)
    standard = _as_model(model, values.shape)
    a, b, c = standard.factors
    inverse_a, inverse_b, inverse_c = map(np.linalg.pinv, (a * standard.weights, b, c))
    excess = sum(
        np.tensordot(inverse_a[:, rows], inverse_b @ (slab @ inverse_c.T), axes=1)
        for rows, slab in _residual_slabs(values, standard)
    )
    unused = np.count_nonzero(standard.weights == 0)  # the core's diagonal is 0 there, not 1
    return float(100 * (1 - (np.sum(np.square(excess)) + unused) / standard.rank))


def consistency_can_judge(model: Model) -> bool:
    """Beyond the length of two axes a core has room for anything, and always scores well."""
    return model.rank <= sorted(model.shape)[1]


def degeneracy(model: Model) -> float:
    """The lowest triple cosine of two components. Below −0.85 they largely cancel each other."""
    a, b, c = (factor.T @ factor for factor in model.factors)
    return float((a * b * c).min())


class SliceInfluence(NamedTuple):
    """For each slice of one mode. A slice that is high in both is a likely outlier."""

    residual: Array  # its sum of squared errors
    leverage: Array  # from 0 to 1: how far it alone decides its row of the factor


def slice_influence(tensor: ArrayLike, model: Iterable[Any]) -> list[SliceInfluence]:
    values, _ = as_tensor(tensor)
    model = _as_model(model, values.shape)
    errors = [np.zeros(length) for length in values.shape]
    for rows, slab in _residual_slabs(values, model):
        slab *= slab
        errors[0][rows] = slab.sum(axis=(1, 2))
        errors[1] += slab.sum(axis=(0, 2))
        errors[2] += slab.sum(axis=(0, 1))
    return [
        SliceInfluence(error, np.einsum("nr,rn->n", factor, np.linalg.pinv(factor)))
        for error, factor in zip(errors, model.factors, strict=True)
    ]

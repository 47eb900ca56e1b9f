"""Leading subspaces of a tensor's modes, for the SVD start and for compression."""

import numpy as np

from ..arrays import Array
from ..randomness import Purpose, generator

DIRECT_LENGTH = 400
POWER_STEPS = 3
SAMPLED_RUNS, RUN = 512, 16


def leading_vectors(matrix: Array, count: int) -> Array:
    """Up to `count` leading left singular vectors, as columns."""
    rows, columns = matrix.shape
    if rows <= DIRECT_LENGTH:
        return np.linalg.eigh(matrix @ matrix.T).eigenvectors[:, ::-1][:, :count]
    width = min(rows, columns, count + 10)
    basis = matrix @ generator(0, Purpose.SKETCH).standard_normal((columns, width))
    for _ in range(POWER_STEPS):
        basis = matrix @ (np.linalg.qr(basis).Q.T @ matrix).T
    basis = np.linalg.qr(basis).Q
    vectors: Array = basis @ leading_vectors(basis.T @ matrix, count)
    return vectors


def dominant_range(matrix: Array, count: int) -> Array:
    """Nearly the span of the leading vectors, from a sketch of some of the columns."""
    rows, columns = matrix.shape
    rng = generator(0, Purpose.SKETCH)
    if columns > 2 * (enough := SAMPLED_RUNS * RUN):
        # Runs of neighbours, which are read quickly, at places that no period of the data can hide.
        starts = np.sort(rng.choice(columns // RUN, SAMPLED_RUNS, replace=False))
        matrix = (
            matrix[:, : columns // RUN * RUN]
            .reshape(rows, -1, RUN)[:, starts]
            .reshape(rows, enough)
        )
    if rows <= 4 * count:
        return leading_vectors(matrix, count)
    basis = matrix @ rng.standard_normal((matrix.shape[1], min(count + 4, matrix.shape[1])))
    basis = np.linalg.qr(matrix @ (np.linalg.qr(basis).Q.T @ matrix).T).Q
    vectors: Array = basis @ leading_vectors(basis.T @ matrix, count)
    return vectors


def unfold(tensor: Array, mode: int) -> Array:
    return np.moveaxis(tensor, mode, 0).reshape(tensor.shape[mode], -1)


def compress(tensor: Array, width: int) -> tuple[Array, list[Array]]:
    """A Tucker core with no axis longer than `width`, and the orthonormal bases that expand it."""
    core, bases = tensor, []
    for _ in range(tensor.ndim):
        matrix = core.reshape(len(core), -1)
        bases.append(dominant_range(matrix, width))
        # The finished axis goes last, so the next one is in front without a transposed copy.
        core = (bases[-1].T @ matrix).T.reshape(*core.shape[1:], -1)
    return core, bases

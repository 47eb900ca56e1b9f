"""ALS sweeps through `fit`, history included, beside the peers."""

from functools import partial

import numpy as np

import mals_core as mc
from benchmarks import peers
from benchmarks.common import best_time, figure, row, table, tensor
from mals_core.limits import shape_text

# Shape, rank, trials, sweeps, and the target over the fastest peer.
CASES = [
    ((2, 3, 3), 3, 1000, 200, "100×"),
    ((20, 20, 20), 5, 100, 100, ""),
    ((5, 201, 61), 3, 50, 100, ""),
    ((100, 100, 100), 10, 20, 30, ""),
    ((200, 200, 200), 20, 1, 30, ""),
]
MORE_WAYS = [
    ((13, 4, 12, 8), 3, 200, 100, "5×"),
    ((40, 40, 40, 40), 5, 20, 20, "5×"),
    ((12, 12, 12, 12, 12), 5, 20, 30, "5×"),
]


def race(title, cases):
    """Print a row for each (data, trials, sweeps, target); give our seconds a sweep and trial."""
    theirs = peers.fastest([(data, data["rank"], sweeps) for data, _, sweeps, _ in cases])
    table(
        title,
        "Tensor",
        "Rank",
        "Trials",
        "Ours",
        "TensorLy",
        "pyttb",
        "pygenten",
        "Ratio",
        "Target",
    )
    ours = []
    for (data, trials, sweeps, target), peer in zip(cases, theirs, strict=True):
        run = partial(mc.fit, tensor(**data), data["rank"], trials=trials, max_iter=sweeps, tol=0)
        ours.append(best_time(run, 9) / trials / sweeps)
        kind = ", exact" * (data.get("noise") == 0) + ", Fortran" * (data.get("order") == "F")
        times = [ours[-1], *(seconds / sweeps for seconds in peer.values())]
        micros = [figure(1e6 * t) if np.isfinite(t) else "fails" for t in times]
        ratio = f"**{figure(min(times[1:]) / ours[-1])}×**"
        row(shape_text(data["shape"]) + kind, data["rank"], trials, *micros, ratio, target)
    return ours


def main():
    cases = [
        ({"shape": shape, "rank": rank, "noise": noise}, *rest)
        for noise in (0.05, 0)
        for shape, rank, *rest in CASES[noise == 0 :]
    ]
    cases += [({"shape": shape, "rank": rank}, *rest) for shape, rank, *rest in MORE_WAYS]
    ours = race("Microseconds for a sweep of one trial", cases)

    square = np.ones((2000, 2000))
    peak = 2 * 2000**3 / best_time(lambda: square @ square) / 1e9
    table(
        "Share of the matrix-product rate", "Tensor", "A sweep's GFLOP/s", "2000² product", "Share"
    )
    for (shape, rank, *_), seconds in zip(CASES[3:], ours[3:5], strict=True):
        rate = 1.5 * 2 * np.prod(shape) * rank / seconds / 1e9
        row(shape_text(shape), figure(rate), figure(peak), f"{rate / peak:.0%}")

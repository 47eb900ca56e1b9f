"""Memory, and time against size."""

import tracemalloc
from functools import partial

import mals_core as mc
from benchmarks.common import best_time, figure, row, table, tensor

MB = 2**20


def memory():
    table("Peak memory beyond the caller's array (MB)", "Run", "Peak", "Allowed")
    for name, data, rank, settings in (
        ("300³, rank 10, 20 trials", {"shape": (300,) * 3}, 10, {"trials": 20}),
        ("300³, 15% missing, 2 trials", {"shape": (300,) * 3, "missing": 0.15}, 10, {"trials": 2}),
        ("30³, rank 5, 10,000 trials", {"shape": (30,) * 3}, 5, {"trials": 10_000}),
        ("70⁴, rank 10, 20 trials", {"shape": (70,) * 4}, 10, {"trials": 20}),
        ("12⁵, 15% missing, 200 trials", {"shape": (12,) * 5, "missing": 0.15}, 5, {"trials": 200}),
        (
            "2×3×3, 10,000 trials, budget 500",
            {"shape": (2, 3, 3)},
            3,
            {"trials": 10_000, "max_iter": 500},
        ),
    ):
        values = tensor(rank=rank, **data)
        tracemalloc.start()
        runs = mc.fit(values, rank, method="mals", **{"max_iter": 4} | settings)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        results = runs.history.nbytes + sum(factor.nbytes for factor in runs.factors)
        row(name, figure(peak / MB), figure((3 * values.nbytes + results) / MB + 300))


def growth():
    table("Ten times the work", "Ten times the", "From", "Time", "Target")

    def seconds(shape, trials, sweeps):
        rank = min(5, max(shape))
        return best_time(
            partial(mc.fit, tensor(shape, rank), rank, trials=trials, max_iter=sweeps, tol=0)
        )

    for what, start, before, after in (
        ("entries", "100³, 5 trials", ((100,) * 3, 5, 20), ((215, 215, 216), 5, 20)),
        ("trials", "2×3×3, 1,000 trials", ((2, 3, 3), 1000, 200), ((2, 3, 3), 10_000, 200)),
        ("trials", "40³, 100 trials", ((40,) * 3, 100, 30), ((40,) * 3, 1000, 30)),
        ("budget", "2×3×3, 200 sweeps", ((2, 3, 3), 1000, 200), ((2, 3, 3), 1000, 2000)),
    ):
        row(what, start, f"{figure(seconds(*after) / seconds(*before))}×", "at most 12×")


def main():
    memory()
    growth()

"""This core beside that of an earlier commit, taking turns in one process.

Set BASELINE to the commit; it is the one of version 0.1.0 by default.
"""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from functools import cache
from importlib import import_module
from pathlib import Path

import mals_core as mc
from benchmarks.common import figure, row, table, tensor, timed
from benchmarks.sweeps import CASES
from mals_core.limits import shape_text

COMMIT = os.environ.get("BASELINE", "7d929bb")


@cache
def earlier_core():
    archive = subprocess.check_output(["git", "archive", f"{COMMIT}:mals_core"])
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(Path(folder, "earlier_core"), filter="data")
        sys.path.append(folder)
        return import_module("earlier_core")


def both(job, seconds=4):
    """The best time and the result of a function of the core: ours, then the earlier one's."""
    runs = [[], []]
    while len(runs[0]) < 1 or (len(runs[0]) < 15 and sum(t for t, _ in runs[1]) < seconds):
        for own, core in zip(runs, (mc, earlier_core()), strict=True):
            own.append(timed(lambda core=core: job(core)))
    return [min(own, key=lambda run: run[0]) for own in runs]


def fitting(shape, rank, trials, budget, data=(), **settings):
    values = tensor(shape, rank, **dict(data))
    settings |= {"trials": trials, "max_iter": budget, "tol": 0}
    return lambda core: core.fit(values, rank, **settings)


def main():
    jobs = {
        f"{shape_text(shape)}, {trials:,} trials": fitting(shape, rank, trials, sweeps)
        for shape, rank, trials, sweeps, _ in [
            *CASES,
            ((3, 4, 5), 2, 1, 40, ""),
            ((23, 17, 29), 6, 1, 40, ""),
        ]
    }
    jobs["15% missing"] = fitting((40, 50, 30), 5, 20, 40, {"missing": 0.15})
    jobs["non-negative"] = fitting((40, 50, 30), 5, 20, 40, {"nonnegative": True}, nonnegative=True)
    jobs["MALS at 100³"] = fitting((100, 100, 100), 10, 20, 10, method="mals")
    for method in ("mals", *list(mc.METHODS)[1:]):
        jobs[f"{method}, the paper's tensor"] = fitting((2, 3, 3), 3, 1000, 60, method=method)
    table(f"Beside commit {COMMIT}", "Job", "Now (ms)", "Then (ms)", "Ratio")
    for name, job in jobs.items():
        (now, _), (then, _) = both(job, 2)
        row(name, figure(1e3 * now), figure(1e3 * then), f"{then / now:.2f}×")

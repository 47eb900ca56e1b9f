"""Whole jobs: the search, missing entries, non-negativity, every method, and `decompose`.

Set AMINO_MAT to Bro's amino-acid file to use it; otherwise synthetic spectra of its shape stand in.
"""

import os
from functools import partial
from pathlib import Path

import numpy as np
import pyttb
import tensorly as tl
from tensorly.decomposition import non_negative_parafac_hals, parafac

import mals_core as mc
from benchmarks.common import best_time, figure, median_run, row, table, tensor
from mals_app.files import read
from mals_core import drain
from mals_core.limits import shape_text
from mals_core.racing import RaceRun


def spectra():
    if path := os.environ.get("AMINO_MAT"):
        return "amino", read({"amino.mat": Path(path).read_bytes()})["X"].values
    return "synthetic spectra", mc.Fluorescence((5, 201, 61)).tensor()


def rounds():
    table("A MALS round, in sweeps' time", "Tensor", "Trials", "Sweeps", "Target")
    search = mc.Search(patience=20)
    for shape, rank, trials, target in ((2, 3, 3), 3, 1000, 10), ((100, 100, 100), 10, 20, 2):
        values = tensor(shape, rank)
        run = partial(mc.fit, values, rank, trials=trials, max_iter=40, tol=0)
        round_ = min(run(search=search).timing.rounds for _ in range(3)) / 20
        sweep = min(run().timing.iterations for _ in range(3)) / 40
        row(shape_text(shape), trials, figure(round_ / sweep), f"at most {target}")


def against_tensorly():
    header = (
        "Problem",
        "Ours (s)",
        "TensorLy (s)",
        "Median error, ours and theirs",
        "Ratio",
        "Target",
    )
    table("20 starts to the same error, 40×50×30 at rank 5: medians of three runs", *header)
    holed = tensor((40, 50, 30), 5, missing=0.15)
    positive = tensor((40, 50, 30), 5, nonnegative=True)
    masked = partial(parafac, np.nan_to_num(holed), mask=~np.isnan(holed) * 1.0)
    for name, values, theirs in (
        ("15% missing", holed, masked),
        ("non-negative", positive, partial(non_negative_parafac_hals, positive)),
    ):
        settings = {"trials": 20, "max_iter": 200, "tol": 1e-8, "nonnegative": values is positive}
        run = partial(mc.fit, values, 5, **settings)
        fit = partial(theirs, rank=5, n_iter_max=200, init="random", tol=1e-8)
        ours, runs = median_run([run] * 3)
        seconds, models = median_run([lambda fit=fit: [fit(random_state=s) for s in range(20)]] * 3)
        costs = [np.nansum((values - tl.cp_to_tensor(model)) ** 2) for model in models]
        errors = ", ".join(f"{np.sqrt(np.median(c) / runs.norm2):.7f}" for c in (runs.costs, costs))
        row(
            name,
            figure(ours),
            figure(seconds),
            errors,
            f"**{figure(seconds / ours)}×**",
            "10×",
        )


def methods(name, values):
    header = "Method", "Paper: success", "ms a success", f"{name}: success", "ms a success"
    table("Time to the threshold: 1,000 and 50 trials, budget 500, failed trials included", *header)
    reference = mc.decompose(values, 3).cost
    for method in ("als", "mals", *list(mc.METHODS)[1:]):
        cells = []
        for data, trials, best in (mc.paper_tensor(), 1000, np.inf), (values, 50, reference):
            runs = mc.fit(data, 3, method=method, trials=trials)
            score = mc.compare(runs, runs, reference=best).baseline
            cells += [f"{score.rate.value:.0%}", figure(1e3 * score.seconds_per_success.value)]
        row(method, *cells)


def decomposition():
    header = "Ours, ten starts (s)", "pyttb, one start (s)", "Error, ours and theirs", "Ratio"
    table("`decompose` on 200³ at rank 10: each side's median of five seeds", "Factors", *header)
    for name, offset in ("collinear (cosines near 0.7)", 1.5), ("independent", 0):
        values = tensor((200, 200, 200), 10, offset=offset)
        ours, model = median_run([partial(mc.decompose, values, 10, seed=s) for s in range(5)])
        run = partial(pyttb.cp_als, pyttb.tensor(values), 10, stoptol=1e-8, printitn=0)
        theirs, (*_, report) = median_run([run] * 5)
        errors = f"{np.sqrt(1 - model.explained):.7f}, {1 - report['fit']:.7f}"
        row(name, figure(ours), figure(theirs), errors, f"**{figure(theirs / ours)}×**")


def page_work(name, values):
    table("The pages' computing, through the library", "Work", "Seconds", "Target")
    grid = {"theta": np.radians(np.linspace(1, 8, 8)), "search.radius": np.geomspace(0.01, 1, 8)}
    for work, function, target in (
        ("Compare's default run", lambda: drain(RaceRun(mc.Race()).steps()), 2),
        (
            "An 8×8 study, 200 trials, budget 200",
            lambda: mc.study(mc.Race(trials=200, max_iter=200), grid),
            10,
        ),
        (f"Ranks 1 to 6 of {name}", lambda: mc.scan_ranks(values), 5),
        ("The default arena", mc.arena, 15),
        ("The tuner on MALS", lambda: mc.autotune(mc.Race()), 10),
    ):
        row(work, figure(best_time(function)), f"at most {target}")


def main():
    rounds()
    against_tensorly()
    methods(*spectra())
    decomposition()
    page_work(*spectra())

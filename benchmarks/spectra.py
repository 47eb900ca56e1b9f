"""Non-negative models of measured data, beside an earlier commit and beside TensorLy.

Set SPECTRA to .mat files, such as the sugar and drEEM sets, as "path:rank,path:rank".
"""

import os
import time
from functools import partial
from pathlib import Path

import numpy as np
import tensorly as tl
from tensorly.decomposition import non_negative_parafac

import mals_core as mc
from benchmarks.baseline import COMMIT, both
from benchmarks.common import best_time, figure, row, table, tensor
from benchmarks.solvers import spectra as amino
from mals_app.files import read
from mals_core.limits import shape_text
from mals_core.modelling.preprocessing import scatter_bands

CAP = 5  # seconds for TensorLy


def scattered(shape, rank, seed=0):
    recipe = mc.Fluorescence(shape, rank, noise=0.01, seed=seed)
    return np.where(
        scatter_bands(*recipe.wavelengths(), first=12, second=12, below=True),
        np.nan,
        recipe.tensor(),
    )


def with_own_gaps(values):
    holed = values.copy()
    for place, sample in enumerate((3, 11, 17, 20)):
        holed[sample, 10 + 5 * place : 16 + 5 * place, place : place + 3] = np.nan
    return holed


def cases():
    for entry in filter(None, os.environ.get("SPECTRA", "").split(",")):
        path, rank = entry.rsplit(":", 1)
        yield (
            Path(path).stem,
            next(iter(read({path: Path(path).read_bytes()}).values())).values,
            int(rank),
        )
    yield "220×100×46", scattered((220, 100, 46), 6), 6


def tensorly_error(values, rank):
    """Its masked non-negative fit from one start, for as many iterations as the cap allows."""
    fit = partial(
        non_negative_parafac, np.nan_to_num(values), rank, mask=~np.isnan(values) * 1.0, tol=0
    )
    model, until = "random", time.perf_counter() + CAP
    while time.perf_counter() < until:
        model = fit(n_iter_max=20, init=model, random_state=0)
    return np.sqrt(np.nansum((values - tl.cp_to_tensor(model)) ** 2) / np.nansum(values**2))


def beside(name, job, target, last=lambda now, then: ""):
    (now, ours), (then, theirs) = both(job, 3)
    row(name, figure(now), figure(then), f"{figure(then / now)}×", target, last(ours, theirs))


def costs(ours, theirs):
    return f"cost {ours.cost / theirs.cost - 1:+.0e}"


def ranks(ours, theirs):
    return f"rank {ours.suggested}, then {theirs.suggested}"


def main():
    table(
        f"Ten non-negative starts, beside {COMMIT}",
        "Job",
        "Now (s)",
        "Then (s)",
        "Ratio",
        "Target",
        "Result",
    )
    data = list(cases())
    for name, values, rank in data:
        for note, own, target in (
            ("", values, "10×"),
            (", four with own gaps", with_own_gaps(values), "8×"),
        ):
            beside(
                name + note,
                lambda core, x=own, r=rank: core.decompose(x, r, nonnegative=True),
                target,
                costs,
            )
        beside(
            f"{name}, ranks 1 to 6",
            lambda core, x=values: core.scan_ranks(x, nonnegative=True),
            "6×",
            ranks,
        )
    other = scattered((61, 173, 29), 4, seed=5)
    beside("61×173×29", lambda core: core.decompose(other, 4, nonnegative=True), "", costs)
    name, values = amino()
    beside(
        f"{name}, ranks 1 to 6, unconstrained", lambda core: core.scan_ranks(values), "3×", ranks
    )
    cube = tensor((200, 200, 200), 10, offset=1.5)
    beside("200³, unconstrained", lambda core: core.decompose(cube, 10), "1.7×", costs)

    table(f"Relative error beside TensorLy's after {CAP} s", "Data", "Ours (s)", "Ours", "TensorLy")
    four_ways = tensor((40, 30, 20, 10), 4, nonnegative=True)
    four_ways[:, :8, 12:] = np.nan
    for name, values, rank in [*data, (shape_text(four_ways.shape), four_ways, 4)]:
        run = partial(mc.decompose, values, rank, nonnegative=True)
        errors = np.sqrt(1 - run().explained), tensorly_error(values, rank)
        row(name, figure(best_time(run)), *(f"{error:.5f}" for error in errors))

"""Reading uploads, beside each library's bare load of the same bytes."""

import io
from functools import partial

import numpy as np
import scipy.io

from benchmarks.common import best_time, figure, row, table, tensor
from mals_app.files import read
from tests.files.writers import WRITERS, mat


def main():
    table("Reading", "File", "Seconds", "Over the bare load", "Target")
    large = tensor((232, 232, 232), 3)
    for name, files, bare in (
        ("100 MB .npy", WRITERS["npy"](large), np.load),
        ("100 MB .mat", mat({"X": large}), scipy.io.loadmat),
        ("100 MB .mat, compressed", mat({"X": large}, do_compression=True), scipy.io.loadmat),
    ):
        (data,) = files.values()
        ours = best_time(partial(read, files))
        theirs = best_time(lambda bare=bare, data=data: bare(io.BytesIO(data)))
        row(name, figure(ours), f"{figure(ours / theirs)}×", "at most 1.5×")
    files = WRITERS["long csv"](tensor((100, 100, 100), 3))
    row("A CSV of a million rows", figure(best_time(partial(read, files))), "", "at most 3 s")

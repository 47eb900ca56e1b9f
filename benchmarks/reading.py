"""Reading uploads, beside each library's bare load of the same bytes."""

import io
import subprocess
import sys
import tempfile
from functools import partial

import numpy as np
import scipy.io

from benchmarks.common import best_time, figure, row, table, tensor
from mals_app.files import read
from tests.files.writers import WRITERS, mat

_PEAK = """
import re, sys
from pathlib import Path
from mals_app.files import read
from mals_app.files.downloads.templates import long_table
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) / 1024
read({"a.csv": long_table()})
before = peak()
read({"a.csv": Path(sys.argv[1]).read_bytes()})
print(peak() - before)
"""


def large_arrays():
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


def every_format():
    table("Seconds for each format", "Format", "20×60×40", "200×60×40")
    sizes = [tensor((count, 60, 40), 3) for count in (20, 200)]
    for kind, write in WRITERS.items():
        if kind != "ods":  # whose writer takes minutes
            row(kind, *(figure(best_time(partial(read, write(x)), 3, 1)) for x in sizes))
    row(
        "ods, a tenth of those",
        *(figure(best_time(partial(read, WRITERS["ods"](x[::10])))) for x in sizes),
    )


def peak_megabytes(data):
    """Of a new process that reads it, beyond what that has after a small table."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        return float(subprocess.check_output([sys.executable, "-c", _PEAK, file.name]))


def large_tables():
    table("Large tables", "Table", "Measured", "Target")
    million = tensor((100, 100, 100), 3)
    for name, files, target in (
        ("A CSV of a million rows", WRITERS["long csv"](million), 3),
        ("A workbook of a million rows", WRITERS["long xlsx"](million), 10),
        ("A zip of 2,000 slices of 30×20", WRITERS["slices zipped"](tensor((2000, 30, 20), 3)), 4),
    ):
        row(name, f"{figure(best_time(partial(read, files)))} s", f"{target} s")
    (data,) = WRITERS["long csv"](tensor((200, 100, 100), 3)).values()
    size = len(data) / 2**20
    row(
        f"Peak memory for a {size:.0f} MB CSV, the file included",
        f"{figure(peak_megabytes(data) / size)}×",
        "5×",
    )


def main():
    large_arrays()
    every_format()
    large_tables()

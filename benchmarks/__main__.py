"""`make bench` prints every table as Markdown; `make bench ARGS="sweeps load"` prints some."""

import os
import platform
import sys
from importlib import import_module
from importlib.metadata import version

import numpy as np
from threadpoolctl import threadpool_info

SECTIONS = (
    "sweeps",
    "shapes",
    "baseline",
    "solvers",
    "spectra",
    "scaling",
    "reading",
    "steps",
    "browser",
    "load",
    "mixed",
)

chosen = sys.argv[1:] or SECTIONS
if unknown := set(chosen) - set(SECTIONS):
    sys.exit(f"No benchmark {', '.join(unknown)}; there are {', '.join(SECTIONS)}.")
blas = ", ".join(
    f"{lib['internal_api']} {lib.get('architecture', '')}" for lib in threadpool_info()
)
peers = ", ".join(f"{name} {version(name)}" for name in ("tensorly", "pyttb", "pygenten"))
print(f"{os.cpu_count()} cores, Python {platform.python_version()}", end=", ")
print(f"numpy {np.__version__} ({blas}), {peers}")
for section in chosen:
    import_module(f"benchmarks.{section}").main()

"""Data, timing and tables."""

import time

import numpy as np

import mals_core as mc


def tensor(shape, rank, noise=0.05, order="C", offset=0.0, missing=0.0, nonnegative=False):
    if shape == (2, 3, 3):
        return np.asarray(mc.paper_tensor(), order=order)
    rng = np.random.default_rng(12345)
    factors = [rng.standard_normal((length, rank)) + offset for length in shape]
    values = mc.Model(
        np.ones(rank), tuple(map(abs, factors) if nonnegative else factors)
    ).to_tensor()
    if noise:
        errors = rng.standard_normal(shape)
        values += errors * (noise * np.linalg.norm(values) / np.linalg.norm(errors))
    if missing:
        values[rng.random(shape) < missing] = np.nan
    return np.asarray(values, order=order)


def timed(function):
    began = time.perf_counter()
    result = function()
    return time.perf_counter() - began, result


def best_time(function, repeats=5, budget=2.0):
    """The shortest of some runs: at least two, and more while there is time."""
    times = []
    while len(times) < 2 or (len(times) < repeats and sum(times) < budget):
        times.append(timed(function)[0])
    return min(times)


def median_run(functions):
    """The seconds and the result of the run whose time is the median."""
    return sorted(map(timed, functions), key=lambda run: run[0])[len(functions) // 2]


def table(title, *header):
    print(f"\n### {title}\n")
    row(*header)
    print("|" + "---|" * len(header))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def figure(value):
    """Three significant digits."""
    return f"{float(f'{value:.3g}'):,g}"

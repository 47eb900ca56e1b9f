"""Each kind of job's measured peak, against the estimate that it enters the pool with."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import mals_core as mc
from mals_app.datasets import Dataset
from mals_app.files.labelled import labelled
from mals_app.lesson import experiments
from mals_app.work import batches, orders

FEW = {"trials": 20, "max_iter": 8}
KINDS = {
    "race": lambda data, race: orders.race(data, race),
    "close-up": lambda data, race: orders.close_up(data, race, 0, True),
    "model": lambda data, race: orders.best_model(data, race, 4),
    "scan": lambda data, race: orders.rank_scan(data, race, 2, 4),
    "study": lambda data, race: batches.study(data, race, {"rank": (2, 3)}, None),
    "tuner": lambda data, race: batches.tuner(data, replace(race, trials=3), "success", None),
    "arena": lambda data, race: batches.arena(
        ["gaps", mc.Challenge("own", race.data, 3)], race.contenders, FEW, data
    ),
}


def dataset_of(shape, missing=0.0):
    recipe = mc.RandomTensor(shape, noise=0.01)
    values = np.where(np.random.default_rng(0).random(shape) < missing, np.nan, recipe.tensor())
    return Dataset.of_array("", labelled(values, Dataset.of_recipe("", recipe).axes), "")


def peak_of(order):
    tracemalloc.start()
    try:
        for look in order.start():
            kept = look and look()
        del kept
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("shape", "missing"), [((4, 4, 4000), 0), ((50, 40, 30), 0.2)])
def test_a_job_stays_within_its_estimate(kind, shape, missing):
    data = dataset_of(shape, missing)
    order = KINDS[kind](data, mc.Race(data.data, 3, mc.Contender(mc.LM()), **FEW))
    assert order.peak_bytes / 100 < peak_of(order) < order.peak_bytes


def test_the_lessons_largest_experiment_does_too():
    order = orders.experiment(experiments.table_one, mc.Search(), 0)
    assert peak_of(order) < order.peak_bytes


@pytest.mark.parametrize("kind", KINDS)
def test_a_job_past_the_limit_is_refused_before_it_begins(kind):
    data = Dataset.of_recipe("", mc.RandomTensor((4, 4, 4_000_000)))
    with pytest.raises(mc.InputError, match="the limit is 1 GB"):
        KINDS[kind](data, mc.Race(data.data, 100))

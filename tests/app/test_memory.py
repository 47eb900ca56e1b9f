"""Each kind of job's measured peak, against the estimate that it enters the pool with."""

import asyncio
import gc
import gzip
import tracemalloc
from collections import deque
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import mals_core as mc
from mals_app.datasets import Dataset
from mals_app.files import TableOptions, examine, read
from mals_app.files.downloads import reports
from mals_app.files.downloads.model_files import MODEL_FORMATS, TENSORS, Saved, tensor_file
from mals_app.files.labelled import labelled
from mals_app.files.room import BUFFERS, granted_by
from mals_app.lesson import experiments
from mals_app.preparation import Preparation
from mals_app.ui import downloads
from mals_app.upload import Upload
from mals_app.work import batches, orders
from mals_app.work.memory import MEMORY, PREPARING, fitting_bytes
from tests.files.writers import WRITERS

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


def traced(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def peak_of(order):
    return traced(lambda: deque((look and look() for look in order.start()), maxlen=1))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("shape", "missing"), [((4, 4, 4000), 0), ((50, 40, 30), 0.2)])
def test_a_job_stays_within_its_estimate(kind, shape, missing):
    data = dataset_of(shape, missing)
    order = KINDS[kind](data, mc.Race(data.data, 3, mc.Contender(mc.LM()), **FEW))
    assert order.peak_bytes / 100 < peak_of(order) < order.peak_bytes


@pytest.mark.parametrize("method", ["mals", *mc.METHODS])
@pytest.mark.parametrize("shape", [(2,) * 3, (2,) * 6, (2, 2, 2, 2, 2, 140)])
def test_a_rank_far_above_the_lengths_does_too(method, shape):
    fit = partial(mc.fit, dataset_of(shape).values, 60, method=method, trials=8, max_iter=2)
    assert traced(fit) < fitting_bytes(shape, 60, False, 8)


def test_the_lessons_largest_experiment_does_too():
    order = orders.experiment(experiments.table_one, mc.Search(), 0)
    assert peak_of(order) < order.peak_bytes


@pytest.mark.parametrize("kind", KINDS)
def test_a_job_past_the_limit_is_refused_before_it_begins(kind):
    data = Dataset.of_recipe("", mc.RandomTensor((4, 4, 4_000_000)))
    with pytest.raises(mc.InputError, match="the limit is 1 GB"):
        KINDS[kind](data, mc.Race(data.data, 100))


@pytest.mark.parametrize("kind", MODEL_FORMATS)
def test_saving_a_model_stays_within_its_estimate(kind):
    write = MODEL_FORMATS[kind][1]
    small, long = (
        Saved(mc.decompose(data.values, 2, trials=1), data.axes, {})
        for data in map(dataset_of, [(3, 4, 5), (3, 4, 4000)])
    )
    write(small)
    assert traced(lambda: write(long)) < long.peak_bytes


@pytest.mark.parametrize("name", TENSORS.values())
def test_saving_a_tensor_does_too(name):
    data = dataset_of((60, 60, 60), 0.2).prepared(Preparation(scale=(0,), centre=(1,)))
    model = mc.fit(data.values, 2, max_iter=1).best
    saved = Saved(model, data.axes, {}, data.units)
    write = partial(tensor_file, name, data.values, model, saved)
    write()
    assert saved.tensor_bytes / 3 < traced(write) < saved.tensor_bytes


def test_the_comparisons_archive_stays_within_its_estimate():
    data = Dataset.of_recipe("", mc.PaperTensor())
    race = mc.Race(data.data, 3, trials=1000, max_iter=400, tol=0)
    runs = tuple(mc.fit(data.values, 3, **race.keywords(c), trials=1000) for c in race.contenders)
    write = partial(reports.comparison_archive, data, race, runs, mc.compare(*runs), [])
    figures = {"": {"data": [], "layout": {}}}
    assert traced(partial(write, figures)) < reports.archive_bytes(race)
    assert traced(partial(write, {})) < reports.archive_bytes(race) - reports.PLOTLY_BYTES


def test_a_download_waits_for_room_and_gives_it_back(monkeypatch):
    async def fetched():
        pieces = downloads.in_pieces(lambda: "text", 2**20)
        assert await anext(pieces) == b""
        content = asyncio.ensure_future(anext(pieces))
        assert not (await asyncio.wait([content], timeout=0.3))[0]
        MEMORY.lower(blocker, 0)
        return [await content, *[piece async for piece in pieces]]

    MEMORY.make_room()
    gc.collect()
    before, blocker = MEMORY.used, lambda: None
    MEMORY.claim(blocker, 2**30, "")
    monkeypatch.setattr(MEMORY, "limit", 2**30)
    assert asyncio.run(fetched()) == [b"text"]
    assert MEMORY.used <= before


@pytest.mark.parametrize("kind", WRITERS)
def test_reading_stays_within_what_it_asked_for(kind):
    """Equal values pack the tightest. Only Python's and numpy's memory is traced."""
    read(WRITERS[kind](np.ones((2, 3, 4))))
    is_slow = kind in ("ods", "xls", "sheets", "long xlsx", "R data frame")
    files, asked = WRITERS[kind](np.ones((4, 40, 20) if is_slow else (10, 100, 50))), []
    unused = 0 if kind in ("long csv", "long tsv", "rda", "rds") else BUFFERS - 2**21
    with granted_by(asked.append):
        assert traced(lambda: examine(files, TableOptions())) < sum(asked) - unused


@pytest.mark.parametrize(
    "write",
    [
        lambda: WRITERS["npz"](np.ones((200, 200, 200), np.int8)),
        lambda: WRITERS["mat v7 struct"](np.ones((200, 200, 200))),
        lambda: {"a.tns": b"200 200 200 1\n"},
        lambda: {"a.csv.gz": gzip.compress(b"0,0,0,0\n" * 2**23)},
    ],
)
def test_a_small_file_that_stands_for_much_is_refused_before_it_is_unpacked(write, monkeypatch):
    files, uploads = write(), []
    read(WRITERS["mat v5"](np.ones((2, 3, 4))))
    MEMORY.make_room()
    gc.collect()
    monkeypatch.setattr(MEMORY, "limit", MEMORY.used + 56 * 2**20)
    assert traced(lambda: uploads.append(Upload.of(files, TableOptions()))) < 56 * 2**20
    assert uploads[0].refusal.startswith(f"{next(iter(files))}: Reading it may need")
    assert not uploads[0].files


def test_preparing_stays_within_its_estimate():
    data = dataset_of((60, 60, 60), 0.2)
    steps = Preparation(code_for_missing=0.0, above=9.0, below=-9.0, scale=(0,), centre=(1,))
    assert traced(lambda: data.prepared(steps)) < PREPARING * data.values.size

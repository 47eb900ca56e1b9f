"""The pool and its visitors, with jobs that do nothing but count their steps."""

import gc
import sys
import time
import weakref
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import mals_core as mc
from mals_app.datasets import Dataset
from mals_app.files import TableOptions
from mals_app.upload import Upload
from mals_app.work import orders, visitor
from mals_app.work.memory import MEMORY
from mals_app.work.pool import TURN, Order, Partial, Pool
from mals_app.work.visitor import Visitor
from tests.files.writers import WRITERS


class Counting:
    def __init__(self, steps=np.inf, peak_bytes=0, **settings):
        self.steps, self.done, self.starts, self.closed = steps, 0, 0, False
        self.order = Order(self, self.work, peak_bytes, **settings)

    def work(self):
        self.starts += 1
        try:
            while self.done < self.steps:
                time.sleep(0.001)
                self.done += 1
                yield lambda: Partial(self.done, None)
            return "result"
        finally:
            self.closed = True


def until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("It never happened.")


@pytest.fixture
def guests():
    everyone = Visitor(), Visitor()
    yield everyone
    for guest in everyone:
        guest.disconnect()


@pytest.mark.parametrize("heavy", [False, True])
def test_an_endless_job_starves_no_other(guests, heavy):
    endless, short = Counting(heavy=heavy), Counting(300)
    guests[0].watch("race", endless.order)
    watch = guests[1].watch("race", short.order)
    until(lambda: not watch.running)
    assert watch.latest.value == "result"
    assert endless.done
    assert not endless.closed


def test_a_shared_job_runs_once_and_stops_with_its_last_watcher(guests):
    job = Counting(public=True)
    first, second = (guest.watch("race", job.order) for guest in guests)
    until(lambda: first.latest.value)
    first.stop()
    until(lambda: second.latest.value > first.latest.value + 100)
    guests[1].disconnect()
    until(lambda: job.closed)
    assert job.starts == 1


def test_new_settings_cancel_the_old_run(guests):
    old = Counting()
    guests[0].settle_on(mc.Race())
    guests[0].watch("race", old.order)
    until(lambda: old.done)
    guests[0].settle_on(mc.Race(rank=2))
    until(lambda: old.closed)


def test_a_failed_job_reports_and_the_pool_goes_on(guests):
    failed = guests[0].watch("race", Order("failing", lambda: (1 / 0 for _ in "x"), 0))
    until(lambda: failed.error)
    after = guests[0].watch("race", Counting(1).order)
    until(lambda: after.latest.value == "result")


def test_runs_on_built_in_tensors_are_shared_and_those_on_uploads_never(guests):
    def results(dataset):
        race = mc.Race(dataset.data, trials=2, max_iter=4)
        watches = [guest.watch("race", orders.race(dataset, race)) for guest in guests]
        until(lambda: not any(watch.running for watch in watches))
        return len({watch.latest.value for watch in watches})

    (upload,) = Upload.of(WRITERS["npy"](mc.paper_tensor()), TableOptions()).datasets.values()
    assert results(Dataset.of_recipe("", mc.PaperTensor())) == 1
    assert results(upload) == 2


def test_results_outlast_a_brief_disconnect_and_go_after_a_long_one(guests, monkeypatch):
    guest = guests[0]
    guest.upload = Upload.of(WRITERS["npy"](mc.paper_tensor()), TableOptions())
    (dataset,) = guest.upload.datasets.values()
    order = orders.race(dataset, mc.Race(dataset.data, trials=2, max_iter=4))
    until(lambda: not guest.watch("race", order).running)
    result = weakref.ref(guest.watch("race", order).latest.value)
    guest.disconnect()
    guest.connect()
    assert guest.watch("race", order).latest.value is result()

    tensor = weakref.ref(dataset.data)
    dataset = order = None
    monkeypatch.setattr(visitor, "GRACE_SECONDS", 0)
    guest.disconnect()
    until(lambda: tensor() is None and result() is None)


def test_a_job_without_room_is_refused_and_the_others_go_on(guests, monkeypatch):
    gc.collect()
    monkeypatch.setattr(MEMORY, "limit", MEMORY.used + 2**30)
    first = Counting(peak_bytes=2**30 - 2**20)
    running = guests[0].watch("race", first.order)
    until(lambda: first.done)
    refused = guests[1].watch("race", Counting(1, peak_bytes=2**29).order)
    until(lambda: refused.error)
    assert "more than this server has free" in refused.error
    upload = Upload.of(WRITERS["npy"](np.ones((200, 200, 200))), TableOptions())
    assert "more than this server has free" in upload.refusal
    assert running.running
    guests[0].drop("race")
    later = guests[1].watch("race", Counting(1, peak_bytes=2**29).order)
    until(lambda: later.latest.value == "result")


def test_the_hosts_thread_count_is_not_raised():
    with threadpool_limits(1):
        pool = Pool()
        seen = pool.join(Order("", lambda: (yield from ()) or threadpool_info(), 0, heavy=True))
        until(seen.ended.is_set)
    assert {lib["num_threads"] for lib in seen.latest.value if lib["user_api"] == "blas"} == {1}


def test_shared_results_go_with_the_last_visitor():
    pool, orders = Pool(), [Counting(1, public=True).order for _ in range(2)]
    first, second = map(pool.join, orders)
    until(lambda: first.ended.is_set() and second.ended.is_set())
    for job, is_kept in (second, True), (first, False):
        pool.leave(job)
        pool.forget_if_deserted()
        pool.leave(again := pool.join(orders[1]))
        assert (again is second) == is_kept


def test_a_newcomer_with_nothing_to_show_goes_before_those_that_have(guests):
    crowd = [Counting() for _ in range(10)]
    watches = [guests[0].watch(str(slot), job.order) for slot, job in enumerate(crowd)]
    until(lambda: all(watch.latest.value for watch in watches))

    def newcomer():
        before = [job.done for job in crowd]
        for _ in range(8):
            time.sleep(TURN)
            yield
        return sum(job.done > done for job, done in zip(crowd, before, strict=True))

    watch = guests[1].watch("race", Order("", newcomer, 0))
    until(lambda: not watch.running)
    assert 1 <= watch.latest.value <= 3


def test_landscapes_at_the_foot_of_pages_do_not_go_before_a_first_curve(guests):
    data, started = Dataset.of_recipe("", mc.PaperTensor()), set()
    landscape = orders.close_up(data, mc.Race(data.data), 0, follow=False)

    def silent(number):
        while True:
            started.add(number)
            time.sleep(0.001)
            yield

    def first_curve():
        for slot in range(10):
            order = replace(landscape, key=slot, start=partial(silent, slot))
            guests[0].watch(str(slot), order)
        for _ in range(4):
            time.sleep(TURN)
            yield
        return len(started)

    watch = guests[1].watch("race", Order("", first_curve, 0))
    until(lambda: not watch.running)
    assert watch.latest.value <= 2


def test_a_large_run_gives_way_to_small_ones_that_queue_to_begin(guests):
    large, small_steps = Counting(heavy=True), []
    watch = guests[0].watch("race", large.order)
    until(lambda: watch.latest.value)

    def beginning():
        for _ in range(300):
            time.sleep(0.001)
            small_steps.append(large.done)
            yield

    small = [guests[1].watch(str(slot), Order(slot, beginning, 0)) for slot in range(4)]
    until(lambda: not any(each.running for each in small))
    assert 0 < small_steps[-1] - small_steps[0] < len(small_steps) / 2


def test_a_users_method_that_exits_is_a_message(guests):
    exiting = mc.Contender(mc.plain_method(lambda X, factors: sys.exit("singular")))
    order = orders.race(Dataset.of_recipe("", mc.PaperTensor()), mc.Race(challenger=exiting))
    watch = guests[0].watch("race", order)
    until(lambda: watch.error)
    assert "SystemExit: singular" in watch.error

"""Tasks in other processes: the same results, and nothing left behind."""

import os
import threading
import time

import psutil
import pytest

import mals_core as mc
from mals_app import offered
from mals_app.work import assistants
from mals_app.work.assistants import Assistants
from mals_app.work.memory import MEMORY
from tests.app.test_work import until

pytestmark = pytest.mark.skipif(not assistants.MOST, reason="One core leaves none to spare.")


def alive():
    children = psutil.process_iter(["ppid", "cmdline"])
    own = [each.info["cmdline"] or [] for each in children if each.info["ppid"] == os.getpid()]
    return [words for words in own if "assistant_main.py" in " ".join(words)]


def started(executor):
    """Gives the process's number, once one has answered."""
    return [executor.submit(eval, "__import__('os').getpid()") for _ in "ab"][1].result(60)


def test_an_arena_is_the_same_with_them_also_for_a_method_that_cannot_be_sent():
    methods = ["als", *offered.own_methods("examples/my_methods.py").values(), "lm"]
    arguments, small = (["paper", "swamp", "gaps"], methods), {"trials": 6, "max_iter": 20}
    with Assistants(0) as executor:
        assert started(executor) != os.getpid()
        shared = mc.arena(*arguments, executor=executor, **small)
        assert started(executor) != os.getpid()
    for name, heat in mc.arena(*arguments, **small).heats.items():
        for label, runs in heat.runs.items():
            assert shared.heats[name].runs[label].costs == pytest.approx(runs.costs, rel=1e-6)
    until(lambda: not alive())


def test_the_end_of_a_job_ends_a_task_under_way_and_a_waiting_job_gets_the_core(monkeypatch):
    monkeypatch.setattr(assistants, "_places", threading.Semaphore(1))
    with Assistants(0) as second:
        with Assistants(0) as first:
            started(first)
            until(first.submit(time.sleep, 10**6).running)
            waiting = [second.submit(abs, -1) for _ in "ab"]
            time.sleep(0.3)
            assert len(alive()) == 1
        assert waiting[1].result(60) == 1
    until(lambda: not alive())


def test_without_room_or_after_a_crash_the_job_does_it_all(monkeypatch):
    def rates(executor):
        return mc.arena(["paper"], ["als", "lm"], trials=9, executor=executor).rates

    with Assistants(0) as executor:
        os.kill(started(executor), 9)
        assert rates(executor) == rates(None)
    until(lambda: not alive())
    monkeypatch.setattr(MEMORY, "limit", 0)
    with Assistants(0) as executor:
        assert rates(executor) == rates(None)
        time.sleep(0.3)
        assert not alive()

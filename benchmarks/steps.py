"""The longest step between two yields of each kind of job, which is how long Stop can take."""

import time
from dataclasses import replace

import mals_core as mc
from benchmarks.common import figure, row, table
from mals_app.datasets import Dataset
from mals_app.work import batches, orders

SECONDS = 2.5


def longest_step(order):
    work, longest = order.start(), 0
    began = last = time.perf_counter()
    for _ in work:
        longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
        if last - began > SECONDS:
            break
    work.close()
    return longest


def main():
    large = Dataset.of_recipe("", mc.RandomTensor((100, 100, 100)))
    paper = Dataset.of_recipe("", mc.PaperTensor())
    many = mc.Race(trials=10_000, max_iter=3000)
    wide = mc.Race(large.data, 100, trials=20)

    def of(method, race=wide):
        return replace(race, baseline=mc.Contender(method), challenger=mc.Contender(method))

    jobs = {
        "Race: 10,000 trials": orders.race(paper, many),
        "Race: 100³, best of 1,000": orders.race(
            large, of(mc.BestOfN(1000), replace(wide, rank=1, trials=1000))
        ),
        "Race: 100³, rank 100": orders.race(large, wide),
        "Race: the same, LM with 500 inner steps": orders.race(large, of(mc.LM(1e-9, 500))),
        "Replay: 100³, rank 100": orders.close_up(large, wide, 0, True),
        "Model: 100³, rank 100": orders.best_model(large, wide, 10),
        "Scan: 100³": orders.rank_scan(large, wide, 12, 10),
        "Study: 10,000 trials": batches.study(paper, many, {"rank": (3,)}, None),
        "Tuner: 10,000 trials": batches.tuner(paper, replace(many, max_iter=500), "success", None),
        "Arena: LM, 10,000 trials": batches.arena(
            ["strassen"], [mc.Contender(mc.LM())], {"trials": 10_000}, paper
        ),
    }
    table(f"The longest step in a job's first {SECONDS} s", "Job", "Seconds")
    for name, order in jobs.items():
        row(name, figure(longest_step(order)))

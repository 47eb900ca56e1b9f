from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from distributed import Client, LocalCluster

import mals_core as mc

RACE = mc.Race(mc.RandomTensor((4, 4, 4), noise=0.05), trials=30, max_iter=60)
GRID = {"theta": [0.5, 1.0], "search.radius": [0.05, 0.1, 0.4]}


def numbers(found):
    cells = [*found.cells, found.confirmed["rate"]]
    return [[c.comparison.threshold, *c.comparison.challenger.costs] for c in cells]


def test_a_cell_is_the_plain_comparison():
    cell = mc.study(
        mc.Race(trials=100, max_iter=80), {"theta": [0.1], "search.patience": [3]}
    ).cells[0]
    als, mals = (
        mc.fit(mc.paper_tensor(0.1), 3, search=search, trials=100, max_iter=80)
        for search in (None, mc.Search(patience=3))
    )
    assert cell.comparison.verdict == mc.compare(als, mals).verdict
    np.testing.assert_array_equal(cell.comparison.challenger.costs, mals.costs)


def test_cells_share_their_baseline_and_their_threshold():
    tasks = []

    class Counting(ThreadPoolExecutor):
        def submit(self, function, task):
            tasks.append(task)
            return super().submit(function, task)

    with Counting(1) as executor:
        found = mc.study(RACE, GRID, executor)
    assert sum(t.contender == mc.Contender() and t.race.seed == 0 for t in tasks) == 2
    assert len({cell.comparison.threshold for cell in found.cells}) == 2


def test_the_best_cell_is_run_again_on_a_fresh_seed():
    found = mc.study(RACE, GRID)
    best, again = found.best("rate"), found.confirmed["rate"]
    assert best.comparison.challenger.rate == max(c.comparison.challenger.rate for c in found.cells)
    assert again.values == best.values
    assert again.race.seed != best.race.seed
    assert not np.allclose(again.comparison.challenger.costs, best.comparison.challenger.costs)


def test_dask_gives_the_same_results():
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        spread = mc.study(RACE, GRID, client.get_executor())
    np.testing.assert_allclose(numbers(spread), numbers(mc.study(RACE, GRID)), rtol=1e-9)


@pytest.mark.parametrize("grid", [{}, {"rank": []}, {"lm.damping": [1]}, {"search.radius": [-1]}])
def test_a_bad_grid_is_refused(grid):
    with pytest.raises(mc.InputError):
        mc.study(RACE, grid)

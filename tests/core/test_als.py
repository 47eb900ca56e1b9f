import copy
from itertools import permutations

import numpy as np
import pytest

import mals_core as mc
from mals_core.fitting import Problem
from mals_core.kernels import contraction, residual
from mals_core.kernels.folding import Folding
from tests import naive

MORE_WAYS = [
    (3, 4, 5, 4), (13, 4, 12, 8), (70, 3, 4, 5), (3, 70, 5, 4), (4, 3, 5, 3, 4), (3, 2, 3, 4, 2, 3),
]  # fmt: skip
SHAPES = [(4, 5, 6), (12, 11, 13), *permutations((3, 40, 9)), *MORE_WAYS]


def assert_matches_naive(tensor, rank, trials, sweeps=4):
    starts = mc.fit(tensor, rank, trials=trials, max_iter=0)
    runs = mc.fit(tensor, rank, trials=trials, max_iter=sweeps, tol=0)
    for row in {0, trials - 1}:
        factors = naive.trial(starts, row)
        costs = [naive.cost(tensor, factors)]
        for _ in range(sweeps):
            factors = naive.sweep(tensor, factors)
            costs.append(naive.cost(tensor, factors))
        np.testing.assert_allclose(runs.history[row], costs, rtol=1e-7)
        for ours, theirs in zip(naive.trial(runs, row), factors, strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("trials", [1, 20, 100])
@pytest.mark.parametrize("missing", [0, 0.15])
def test_the_batch_is_textbook_als(shape, order, trials, missing):
    tensor = np.asarray(naive.low_rank(shape, 3, noise=0.1, missing=missing), order=order)
    assert_matches_naive(tensor, 3, trials)


@pytest.mark.parametrize(
    "shape", [*permutations((1, 2, 5)), (1, 1, 3), (60, 1, 70), (1, 3, 1, 2), (2, 1, 1, 1, 3)]
)
@pytest.mark.parametrize("trials", [3, 100])
def test_single_rows_and_components_fit_either_memory_layout(shape, trials):
    tensor = naive.low_rank(shape, 2, noise=0.1)
    runs = mc.fit(tensor, 1, trials=trials, max_iter=3, tol=0)
    factors = naive.trial(mc.fit(tensor, 1, trials=trials, max_iter=0), -1)
    for _ in range(3):
        factors = naive.sweep(tensor, factors)
    np.testing.assert_allclose(naive.full(naive.trial(runs, -1)), naive.full(factors))


@pytest.mark.parametrize("shape", [(12, 11, 13), (3, 40, 9), (5, 6, 4, 7)])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_tiny_buffers_and_chunks_change_nothing(monkeypatch, shape, missing):
    monkeypatch.setattr(contraction, "BUFFER_ENTRIES", 60)
    monkeypatch.setattr(contraction, "SMALL_ENTRIES", 0)
    monkeypatch.setattr(residual, "TILE_ENTRIES", 50)
    monkeypatch.setattr(Problem, "batch_size", lambda *_: 2)
    assert_matches_naive(naive.low_rank(shape, 3, noise=0.1, missing=missing), 3, trials=5)


@pytest.mark.parametrize("method", ["mals", *mc.METHODS])
def test_a_trial_is_the_same_whatever_the_trial_count(method):
    def run(trials):
        return mc.fit(mc.paper_tensor(), 3, method=method, trials=trials, seed=4, max_iter=4)

    many, few = run(2500), run([2499, 3, 300])
    np.testing.assert_allclose(few.history, many.history[[2499, 3, 300]], rtol=1e-5)


def test_given_starts_are_returned_and_never_modified():
    tensor = naive.low_rank((4, 5, 6), 2) * 1e30
    init = [np.random.default_rng(n).standard_normal((3, n, 2)) for n in tensor.shape]
    copies = [factor.copy() for factor in init]
    mc.fit(tensor, 2, init=init, method="mals")
    returned = mc.fit(tensor, 2, init=init, max_iter=0).factors
    for given, kept, start in zip(init, copies, returned, strict=True):
        np.testing.assert_array_equal(given, kept)
        np.testing.assert_array_equal(start, kept)


def test_the_plateau_is_out_of_budget_and_each_stop_is_true():
    runs = mc.fit(mc.paper_tensor(), 3, trials=300, max_iter=300)
    on_plateau = (runs.costs > 2e-3) & (runs.costs < 3e-3)
    assert (runs.stop[on_plateau] == "out of budget").mean() > 0.95
    assert (runs.iterations[runs.stop == "out of budget"] == 300).all()
    easy = mc.fit(naive.low_rank((6, 6, 6), 2), 2, trials=70)
    assert 0 < easy.costs[easy.stop == "exact"].max() < 1e-26 * easy.norm2
    noisy = mc.fit(naive.low_rank((6, 6, 6), 1, noise=0.1), 1, trials=5)
    assert set(noisy.stop) == {"no longer improving"}


def test_zero_tolerance_never_stops_early():
    runs = mc.fit(np.ones((2, 3, 4)), 1, trials=3, tol=0, max_iter=50)
    assert runs.iterations.tolist() == [50] * 3
    assert runs.history.shape == (3, 51)


def test_a_run_looked_at_on_the_way_is_a_prefix_of_the_whole():
    settings = {"method": "mals", "trials": 3000, "max_iter": 120}
    run = mc.Fit(mc.paper_tensor(), 3, **settings)
    # Copied, since a history is a view of the log that the run goes on writing.
    partial = [copy.deepcopy(run.runs()) for _ in run.steps() if run.reached in (0, 7, 90)]
    whole = mc.fit(mc.paper_tensor(), 3, **settings)
    np.testing.assert_array_equal(run.runs().history, whole.history)
    assert len(partial) >= 2
    for runs in partial:
        assert not runs.finished
        np.testing.assert_allclose(runs.history, whole.history[:, : runs.reached + 1], atol=1e-20)


def test_the_best_model_is_in_standard_form():
    tensor = naive.low_rank((5, 6, 7), 3)
    runs = mc.fit(tensor, 3, trials=10)
    weights, factors = runs.best
    assert weights.tolist() == sorted(weights, reverse=True)
    for factor in factors:
        np.testing.assert_allclose(np.linalg.norm(factor, axis=0), 1)
    np.testing.assert_allclose(runs.best.to_tensor(), tensor, atol=1e-9)


@pytest.mark.parametrize("start", ["normal", "uniform", "svd"])
def test_starts_have_the_norm_of_the_data(start):
    tensor = naive.low_rank((4, 5, 6), 2, missing=0.2)
    model = naive.full(naive.trial(mc.fit(tensor, 2, start=start, max_iter=0), 0))
    assert np.sum(model[~np.isnan(tensor)] ** 2) == pytest.approx(np.nansum(tensor**2))


@pytest.mark.parametrize(
    "groups", [((0,), (1, 2), (3, 4)), ((3, 2, 1), (0,), (4,)), ((4, 0), (1, 2), (3,))]
)
@pytest.mark.parametrize("rotates", [False, True])
def test_any_folding_gives_the_same_sweeps(monkeypatch, groups, rotates):
    folding = Folding(groups, shape := (4, 5, 3, 6, 4))
    folding.rotates = rotates
    monkeypatch.setattr("mals_core.fitting.problem.best_folding", lambda *_: folding)
    assert_matches_naive(naive.low_rank(shape, 3, noise=0.1), 3, trials=3)

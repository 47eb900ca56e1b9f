import numpy as np
import pytest
import tensorly as tl
from scipy.optimize import linear_sum_assignment
from tlviz import factor_tools, model_evaluation, outliers

import mals_core as mc
from mals_core.modelling import preprocessing
from mals_core.modelling.matching import best_pairing
from tests import naive


def weak(weight, noise, seed):
    rng = np.random.default_rng(seed)
    a, b, c = (rng.standard_normal((length, 4)) for length in (30, 25, 35))
    tensor = naive.full((a * [1, 1, 1, weight], b, c))
    return tensor + noise * rng.standard_normal(tensor.shape)


CASES = {
    **{f"weak near the noise {seed}": (weak(0.01, 0.1, seed), 4) for seed in range(4)},
    "weak and exact": (weak(1e-5, 0, 0), 4),
    "rank above an axis": (naive.low_rank((3, 30, 25), 5, noise=0.05), 5),
    "long axis": (naive.low_rank((6, 500, 9), 3, noise=0.3), 3),
    "rank too low": (naive.low_rank((20, 20, 20), 8, noise=0.1), 2),
    "missing": (naive.low_rank((15, 14, 13), 3, noise=0.1, missing=0.3), 3),
    "four ways": (naive.low_rank((12, 11, 13, 10), 3, noise=0.1), 3),
    "five ways, missing": (naive.low_rank((6, 5, 4, 5, 6), 2, noise=0.1, missing=0.3), 2),
    "huge unit": (naive.low_rank((20, 20, 20), 2, noise=0.1) * 1e100, 2),
    "constant": (np.ones((20, 20, 20)), 2),
}


@pytest.mark.parametrize(("tensor", "rank"), CASES.values(), ids=CASES)
def test_compression_costs_no_accuracy(tensor, rank):
    model = mc.decompose(tensor, rank)
    direct = mc.fit(tensor, rank, method="els", trials=10, max_iter=400)
    assert model.cost <= direct.costs.min() * (1 + 1e-6) + 1e-22 * direct.norm2
    true_cost = np.nansum((tensor - tl.cp_to_tensor(model)) ** 2)
    assert model.cost == pytest.approx(true_cost, rel=1e-10, abs=1e-20 * direct.norm2)


def test_starts_agree_only_at_the_right_rank():
    recipe = mc.Fluorescence(noise=0.01)
    right = mc.decompose(recipe.tensor(), 3, nonnegative=True)
    assert right.agreed >= 8
    assert mc.factor_match(right, recipe.truth()) > 0.98
    assert min(factor.min() for factor in right.factors) >= 0
    assert mc.decompose(recipe.tensor(), 5).agreed < 8


def test_order_and_signs_do_not_depend_on_the_seed():
    tensor = naive.low_rank((9, 8, 7), 3, noise=0.05)
    first, second = (mc.decompose(tensor, 3, seed=seed) for seed in (0, 1))
    np.testing.assert_allclose(np.vstack(first.factors), np.vstack(second.factors), atol=1e-4)


@pytest.mark.parametrize("rank", [2, 3, 4])
@pytest.mark.parametrize("shape", [(9, 8, 7), (5, 6, 4, 7)])
def test_diagnostics_are_tlvizs(rank, shape):
    tensor = naive.low_rank(shape, 3, noise=0.3)
    model, other = mc.decompose(tensor, rank), mc.fit(tensor, rank, max_iter=2).best
    cp, other_cp = ((m.weights, list(m.factors)) for m in (model, other))
    consistency = model_evaluation.core_consistency(cp, tensor)
    assert mc.core_consistency(tensor, model) == pytest.approx(consistency, rel=1e-6)
    assert mc.factor_match(model, other) == pytest.approx(
        factor_tools.factor_match_score(cp, other_cp)
    )
    assert mc.degeneracy(model) == pytest.approx(factor_tools.degeneracy_score(cp))
    for mode, influence in enumerate(mc.slice_influence(tensor, model)):
        shares = outliers.compute_slabwise_sse(model.to_tensor(), tensor, mode=mode)
        np.testing.assert_allclose(influence.residual / model.cost, shares)
        np.testing.assert_allclose(
            influence.leverage, outliers.compute_leverage(model.factors[mode])
        )


@pytest.mark.parametrize("shape", [(1, 1), (6, 6), (4, 9), (30, 30)])
def test_the_pairing_is_optimal(shape):
    scores = np.random.default_rng(0).random(shape)
    assert best_pairing(scores).tolist() == linear_sum_assignment(-scores)[1].tolist()


def test_the_scan_finds_the_true_rank_9_times_in_10():
    right = 0
    for seed, rank in enumerate([2, 3, 4, 5, 6] * 2):
        tensor = naive.low_rank((14, 13, 12), rank, noise=0.1, seed=seed)
        right += mc.scan_ranks(tensor, range(1, 8), trials=4).suggested == rank
    assert right >= 9


@pytest.mark.parametrize(
    ("tensor", "reason"),
    [(mc.paper_tensor(), "too few"), (np.random.default_rng(0).normal(size=(12,) * 3), "zero")],
)
def test_the_scan_says_when_it_is_unclear(tensor, reason):
    scan = mc.scan_ranks(tensor, [1, 2])
    assert scan.suggested is None
    assert reason in scan.reason


def test_random_components_meet_at_the_angle():
    for factor in mc.RandomTensor((5, 6, 7), 4, theta=0.3).factors():
        np.testing.assert_allclose((factor.T @ factor)[np.triu_indices(4, 1)], np.cos(0.3))


def test_centring_and_scaling_leave_out_missing_entries():
    tensor = naive.low_rank((5, 6, 7), 2, missing=0.1) + 3
    np.testing.assert_allclose(
        np.nanmean(tensor - preprocessing.offsets(tensor, 1), axis=1), 0, atol=1e-12
    )
    scaled = tensor / preprocessing.scales(tensor, 1)
    np.testing.assert_allclose(np.nanmean(scaled**2, axis=(0, 2)), 1)
    np.testing.assert_array_equal(np.isnan(scaled), np.isnan(tensor))


def test_scatter_bands_lie_on_their_lines():
    emission = np.arange(300.0, 720)
    bands = preprocessing.scatter_bands(emission, np.array([350.0]), first=1, second=1, raman=0.5)
    assert emission[bands[:, 0]].tolist() == [349, 350, 351, 397, 699, 700, 701]


@pytest.mark.parametrize("seed", range(4))
def test_weak_components_are_found_with_entries_missing(seed):
    rng = np.random.default_rng(seed)
    truth = mc.Model(np.array([1, 0.1, 0.01]), tuple(rng.standard_normal((3, 20, 3))))
    tensor = truth.to_tensor() + 1e-3 * rng.standard_normal((20, 20, 20))
    tensor[rng.random(tensor.shape) < 0.1] = np.nan
    assert mc.decompose(tensor, 3).cost < 1.001 * mc.fit(tensor, 3, init=truth).costs[0]

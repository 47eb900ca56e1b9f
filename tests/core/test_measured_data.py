"""Shared gaps, few entries, the rank, the halves and new samples."""

import numpy as np
import pytest
from scipy.optimize import nnls

import mals_core as mc
from mals_core.fitting import Problem
from mals_core.modelling.preprocessing import scatter_bands
from tests import naive
from tests.core.test_als import assert_matches_naive


def spectra(rank, seed, noise=0.02, shape=(30, 40, 20)):
    recipe = mc.Fluorescence(shape, rank, noise, seed)
    return np.where(
        scatter_bands(*recipe.wavelengths(), first=10, below=True), np.nan, recipe.tensor()
    )


@pytest.mark.parametrize("shape", [(12, 7, 6), (6, 12, 7), (4, 5, 12, 3)])
@pytest.mark.parametrize("odd", [0, 2])
@pytest.mark.parametrize("trials", [3, 70])
def test_gaps_that_slices_share_give_textbook_sweeps(shape, odd, trials):
    rng, mode = np.random.default_rng(0), shape.index(12)
    gaps = np.broadcast_to((rng.random(shape) < 0.2).take([0], mode), shape).copy()
    np.moveaxis(gaps, mode, 0)[:odd] |= np.moveaxis(rng.random(shape) < 0.1, mode, 0)[:odd]
    tensor = np.where(gaps, np.nan, naive.low_rank(shape, 2, noise=0.1))
    assert Problem(tensor).mask.contraction.stored.size == tensor.size // 12 * (1 + odd)
    assert_matches_naive(tensor, 2, trials)


@pytest.mark.parametrize("odd", [0, 3])
def test_compressed_samples_cost_no_accuracy(odd):
    tensor = spectra(3, 0)
    tensor[:odd, 20:25, :5] = np.nan
    model = mc.decompose(tensor, 3, nonnegative=True)
    direct = mc.fit(tensor, 3, method="extrapolated", trials=4, max_iter=2000, nonnegative=True)
    assert model.cost <= direct.costs.min() * (1 + 1e-7)
    assert model.cost == pytest.approx(naive.cost(tensor, model.balanced_factors()))


def test_the_best_model_is_found_with_nine_entries_in_ten_missing():
    found = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        truth = [rng.standard_normal((length, 4)) for length in (20, 18, 16)]
        tensor = naive.full(truth) + 0.05 * rng.standard_normal((20, 18, 16))
        tensor[rng.random(tensor.shape) < 0.9] = np.nan
        found += mc.decompose(tensor, 4).cost < 1.01 * mc.fit(tensor, 4, init=truth).costs[0]
    assert found >= 8


def simulated(seed):
    """A tensor, its rank, and whether its factors are non-negative."""
    rank, kind = 2 + seed // 3 % 3, seed % 3
    if kind == 0:
        return spectra(rank, seed, noise=(0.02, 0.2, 0.5)[seed // 9 % 3]), rank, True
    if kind == 1:
        return mc.RandomTensor((15, 16, 17), rank, 0.05, seed, theta=0.6).tensor(), rank, False
    rng = np.random.default_rng(seed)
    rates = naive.full([rng.gamma(1, 1, (length, rank)) for length in (18, 15, 16)])
    return rng.poisson(2 * rates), rank, True


def test_the_suggested_rank_is_right_nine_times_in_ten():
    right = 0
    for tensor, rank, nonnegative in map(simulated, range(27)):
        scan = mc.scan_ranks(tensor, range(1, rank + 3), nonnegative=nonnegative)
        right += scan.suggested == rank
        assert scan.plausible[0] == scan.suggested
    assert right >= 25


def test_heavy_noise_loses_no_component():
    assert mc.scan_ranks(mc.Fluorescence(rank=4, noise=0.5).tensor()).suggested == 4


def test_halves_agree_at_the_true_rank_and_not_above_it():
    tensor = mc.Fluorescence((30, 40, 20), 3, noise=0.05).tensor()
    right, over = (mc.split_half(tensor, rank, nonnegative=True) for rank in (3, 4))
    assert (right.validated, over.validated, len(right.models)) == (True, False, 6)
    assert over.congruence.shape == (4,)
    assert "Not validated" in over.verdict


def test_too_few_samples_are_named():
    halves = mc.split_half(spectra(2, 0, shape=(30, 5, 20)), 2, mode=1)
    assert not halves.validated
    assert "There are 5 samples" in halves.verdict


def test_new_samples_get_their_least_squares_scores():
    tensor, model = spectra(3, 0), mc.Fluorescence((30, 40, 20), 3).truth()
    expected = naive.sweep(tensor[:4], [model.factors[0][:4], *model.factors[1:]])[0]
    np.testing.assert_allclose(mc.score(tensor[:4], model).factors[0], expected, rtol=1e-8)


@pytest.mark.parametrize("missing", [0, 0.2])
@pytest.mark.parametrize("noise", [0, 0.3])
def test_nonnegative_scores_are_exact_under_nearly_parallel_loadings(missing, noise):
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 40)
    bands = np.exp(-(((x[:, None] - 0.5 - 0.02 * np.arange(4)) / 0.15) ** 2))
    model = mc.Model(np.ones(4), (bands, rng.random((9, 4)), bands))
    tensor = model.to_tensor() + noise * rng.standard_normal(model.shape)
    tensor[rng.random(tensor.shape) < missing] = np.nan
    design = np.einsum("ir,kr->ikr", bands, bands)
    expected = [nnls(design[x == x], x[x == x])[0] for x in tensor.swapaxes(0, 1)]
    scores = mc.score(tensor, model, mode=1, nonnegative=True).factors[1]
    np.testing.assert_allclose(scores, expected, atol=1e-6)


def test_components_of_weight_zero_are_not_validated():
    assert not mc.split_half(-1 - spectra(2, 0) ** 2, 2, nonnegative=True).validated


def test_a_scan_from_one_start_claims_no_agreement():
    assert "the one start finds" in mc.scan_ranks(spectra(2, 0), [1, 2], trials=1).reason

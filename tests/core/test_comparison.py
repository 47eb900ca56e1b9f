import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import mals_core as mc
from mals_core.racing import RaceRun, cost_histogram, statistics
from tests import naive


def pair(tensor, rank, methods=("als", "mals"), **settings):
    return [mc.fit(tensor, rank, method=method, **settings) for method in methods]


@pytest.mark.parametrize(("wins", "losses"), [(0, 1), (3, 9), (50, 50), (5100, 4900), (400, 2)])
def test_the_test_and_the_interval_are_scipys(wins, losses):
    theirs = stats.binomtest(wins, wins + losses)
    assert statistics.sign_test(wins, losses) == pytest.approx(theirs.pvalue, rel=1e-7)
    ours = statistics.rate(np.arange(wins + losses) < wins)
    assert ours[1:] == pytest.approx(tuple(theirs.proportion_ci(method="wilson")))


def test_intervals_cover_the_truth_19_times_in_20():
    rng = np.random.default_rng(0)
    differences, efforts = [], []
    for _ in range(1000):
        gained, lost, _ = rng.multinomial(200, [0.2, 0.1, 0.7])
        differences.append(statistics.paired_difference(gained, lost, 200))
        success = rng.random(200) < 0.25
        efforts.append(statistics.effort_per_success(np.where(success, 20.0, 100.0), success))
    assert 0.93 < np.mean([e.low < 0.1 < e.high for e in differences]) < 0.97
    assert 0.93 < np.mean([e.low < 320 < e.high for e in efforts]) < 0.97


@pytest.mark.parametrize(
    ("degrees", "threshold"), [(3, 1e-3), (30, 1e-3), (1.5, 2.5017e-4), (0, 1e-12)]
)
def test_the_threshold_sinks_with_the_plateau(degrees, threshold):
    runs = pair(mc.paper_tensor(math.radians(degrees)), 3, trials=2, max_iter=2)
    assert mc.compare(*runs).threshold == pytest.approx(threshold, rel=1e-4)


def test_elsewhere_the_threshold_is_just_above_the_best_known_cost():
    runs = pair(naive.low_rank((5, 5, 5), 2, noise=0.1), 2, trials=5)
    margin = 1e-8 * runs[0].norm2
    best = min(r.costs.min() for r in runs)
    assert mc.compare(*runs).threshold == pytest.approx(1.001 * best + margin)
    assert mc.compare(*runs, reference=best / 2).threshold == pytest.approx(
        1.001 * best / 2 + margin
    )


def test_the_winner_is_named_whichever_side_it_is_on():
    als, mals = pair(mc.paper_tensor(), 3, trials=1000, max_iter=200)
    assert mc.compare(mals, als).verdict == mc.compare(als, mals).verdict
    assert mc.compare(als, mals).verdict.startswith("MALS got below 1e-3 in ")
    assert "no clear difference" in mc.compare(als, als).verdict


def test_where_both_succeed_the_verdict_rests_on_iterations():
    result = mc.compare(*pair(naive.low_rank((8, 8, 8), 1, noise=0.1), 1, trials=100))
    assert (result.basis, result.winner) == ("iterations", "ALS")
    assert f"median iterations {result.baseline.median_iterations:g} and" in result.verdict


@pytest.mark.parametrize("rank", [2, 3])
def test_from_a_shared_start_only_a_method_that_draws_has_a_rate(rank):
    result = mc.compare(*pair(mc.paper_tensor(), rank, trials=200, start="svd", max_iter=30))
    assert result.baseline.rate is result.p_value is result.winner is None
    assert f"in {result.challenger.successes.mean():.0%} of 200 trials and ALS" in result.verdict


def test_a_stopped_run_is_compared_where_both_have_been():
    whole = mc.fit(mc.paper_tensor(), 3, trials=200)
    run = mc.Fit(mc.paper_tensor(), 3, trials=200)
    next(_ for _ in run.steps() if run.reached == 40)
    result = mc.compare(whole, run.runs())
    assert result.verdict.startswith("By iteration 40, ")
    assert result.baseline.rate == result.challenger.rate != mc.compare(whole, whole).baseline.rate


def test_unpaired_runs_are_refused():
    with pytest.raises(mc.InputError, match="same tensor"):
        mc.compare(*(mc.fit(mc.paper_tensor(), 3, trials=5, seed=seed) for seed in (0, 1)))


def test_the_histogram_counts_zeros_and_splits_at_the_threshold():
    costs = [np.array([0, 1e-40, 9.9e-4, 1.1e-3, 5]), np.zeros(3)]
    edges, counts = cost_histogram(costs, 1e-3, 12)
    assert [c.sum() for c in counts] == [5, 3]
    assert counts[0][edges[:-1] < -3 - 1e-9].sum() == 3


def test_two_settings_of_one_method_are_told_apart():
    slow, usual = (
        mc.fit(mc.paper_tensor(), 3, method=mc.LM(damping), trials=100, max_iter=25)
        for damping in (1e6, 1.0)
    )
    result = mc.compare(slow, usual)
    assert result.verdict.startswith("LM (challenger) got below")
    assert (result.winner, len(result.outcomes)) == ("LM (challenger)", 4)


def test_a_larger_budget_wins_nothing():
    short, long = (mc.fit(mc.paper_tensor(), 3, trials=200, max_iter=n) for n in (20, 400))
    result = mc.compare(short, long)
    assert (result.iteration, result.winner) == (20, None)


def test_a_little_noise_leaves_the_papers_result_as_it_is():
    clean, noisy = (
        mc.compare(*pair(mc.PaperTensor(noise=noise).tensor(), 3, trials=500))
        for noise in (0, 0.001)
    )
    assert noisy.threshold == pytest.approx(1e-3, rel=0.05)
    assert noisy.challenger.rate.value == pytest.approx(clean.challenger.rate.value, abs=0.05)
    assert "MALS wins, by McNemar's exact test" in noisy.verdict


def test_on_a_large_baseline_a_fit_that_misses_the_signal_fails():
    signal = naive.low_rank((10, 10, 10), 2)
    tensor = (
        1e4
        + signal / np.linalg.norm(signal)
        + 1e-3 * np.random.default_rng(0).normal(size=signal.shape)
    )
    standing = mc.drain(RaceRun(mc.Race(mc.Given(tensor), trials=20)).steps())
    assert standing.compare().threshold < 0.002
    assert mc.compare(*standing.runs).threshold < mc.decompose(tensor, 1).cost


def test_missing_a_weak_component_is_no_success():
    truth = mc.Model(np.array([1, 1e-5]), mc.RandomTensor(rank=2).truth().factors)
    race = mc.Race(mc.Given(truth.to_tensor()), 2, trials=5, max_iter=20)
    assert mc.drain(RaceRun(race).steps()).compare().threshold < 1e-12


def test_where_neither_succeeds_the_verdict_rests_on_final_costs():
    tensor = np.zeros((2, 2, 2))
    tensor[0, 0, 1] = tensor[0, 1, 0] = tensor[1, 0, 0] = 1
    race = mc.Race(mc.Given(tensor), 2, challenger=mc.Contender(mc.ELS()), trials=100)
    result = mc.drain(RaceRun(race).steps()).compare()
    assert (result.basis, result.winner) == ("cost", "ELS")
    assert "ELS wins on final cost" in result.verdict


def test_costs_that_differ_by_rounding_name_no_winner():
    runs = pair(naive.low_rank((5, 5, 5), 1, noise=0.3), 1, ("als", "lm"), trials=100)
    assert (mc.compare(*runs, threshold=0).basis, mc.compare(*runs, threshold=0).winner) == (
        "cost",
        None,
    )


def test_holms_correction_is_statsmodels():
    p_values = [0.04, 0.001, 0.3, 0.02, 0.9]
    assert statistics.holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_the_interval_of_a_ratio_of_efforts_covers_19_times_in_20():
    rng, covered = np.random.default_rng(0), []
    for _ in range(1000):
        luck = rng.random(300)
        sides = [(np.where(luck < rate, 20.0, 100.0), luck < rate) for rate in (0.5, 0.25)]
        ratio, _ = statistics.effort_ratio(*sides)
        covered.append(ratio.low < 120 / 320 < ratio.high)
    assert 0.93 < np.mean(covered) < 0.97

"""Every method against every problem, the awkward ones too."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mals_core as mc
from tests import naive

METHODS = ["mals", *mc.METHODS]
NONNEGATIVE = ["mals", *(name for name, m in mc.METHODS.items() if m.honours_constraints)]
every_method = pytest.mark.parametrize("method", METHODS)


def with_slice(value):
    tensor = naive.low_rank((5, 4, 6), 2)
    tensor[:, 1] = value
    return tensor


def diverging():
    """Of rank 3, but a limit of tensors of rank 2."""
    tensor = np.zeros((2, 2, 2))
    tensor[1, 0, 0] = tensor[0, 1, 0] = tensor[0, 0, 1] = 1
    return tensor


# The tensor, the rank, and the share of ‖X‖² that the best trial must get below.
PROBLEMS = {
    "exact": (naive.low_rank((6, 7, 8), 2), 2, 1e-12),
    "noisy": (naive.low_rank((12, 11, 13), 3, noise=0.1), 3, 0.01),
    "missing": (naive.low_rank((6, 7, 8), 2, missing=0.2), 2, 1e-12),
    "four ways": (naive.low_rank((4, 5, 3, 6), 2), 2, 1e-12),
    "five ways, missing": (naive.low_rank((3, 4, 3, 2, 4), 2, missing=0.2), 2, 1e-12),
    "six ways": (naive.low_rank((3, 4, 3, 2, 4, 3), 2, noise=0.1), 2, 0.01),
    "constant": (np.ones((2, 3, 4)), 2, 1e-20),
    "rank above every axis": (naive.low_rank((2, 3, 2), 4), 5, 1e-12),
    "rank far above the truth": (naive.low_rank((6, 5, 7), 1), 10, 1e-7),
    "zero slice": (with_slice(0), 2, 1e-12),
    "missing slice": (with_slice(np.nan), 2, 1e-12),
    "axis of one": (naive.low_rank((1, 5, 6), 2), 2, 1e-12),
    "one entry": (np.full((1, 1, 1), -3.0), 2, 1e-20),
    "diverging": (diverging(), 2, 1e-2),
}
every_problem = pytest.mark.parametrize(("tensor", "rank", "goal"), PROBLEMS.values(), ids=PROBLEMS)


@every_method
@every_problem
@pytest.mark.parametrize("trials", [6, 70])
def test_it_fits_and_the_cost_never_rises(method, tensor, rank, goal, trials):
    runs = mc.fit(
        tensor, rank, method=method, trials=trials, max_iter=60 if method == "lm" else 300
    )
    naive.assert_sound(tensor, runs)
    assert runs.costs.min() < goal * runs.norm2


@pytest.mark.parametrize("method", NONNEGATIVE)
@every_problem
def test_nonnegative_factors_stay_so(method, tensor, rank, goal):
    runs = mc.fit(tensor, rank, method=method, trials=6, max_iter=60, nonnegative=True)
    naive.assert_sound(tensor, runs)
    assert min(factor.min() for factor in runs.factors) >= 0


@pytest.mark.parametrize("missing", [0, 0.2])
def test_nonnegative_als_reaches_the_constrained_optimum(missing):
    tensor = naive.low_rank((7, 8, 6), 3, missing=missing) + 0.5
    runs = mc.fit(tensor, 2, nonnegative=True, trials=4, max_iter=2000, tol=1e-15)
    a, b, c = naive.trial(runs, runs.costs.argmin())
    gradient = np.einsum("ijk,jr,kr->ir", np.nan_to_num(naive.full((a, b, c)) - tensor), b, c)
    assert (a == 0).any()
    np.testing.assert_allclose(gradient[a > 0], 0, atol=1e-4)
    assert (gradient[a == 0] > 0).all()


@pytest.mark.parametrize("method", sorted(set(METHODS) - set(NONNEGATIVE)))
def test_a_method_that_cannot_honour_the_constraint_says_so(method):
    with pytest.raises(mc.InputError, match="non-negative"):
        mc.fit(mc.paper_tensor(), 3, method=method, nonnegative=True)


@every_method
@pytest.mark.parametrize("unit", [1e-100, 1e-9, 1e9, 1e100])
@pytest.mark.parametrize("shape", [(4, 5, 6), (3, 4, 3, 2, 4)])
def test_the_unit_of_the_data_does_not_matter(method, unit, shape):
    tensor = naive.low_rank(shape, 3, noise=0.1)
    plain, scaled = (mc.fit(tensor * u, 3, method=method, trials=4, max_iter=6) for u in (1, unit))
    np.testing.assert_allclose(scaled.history / unit**2, plain.history, rtol=1e-6)
    naive.assert_sound(tensor * unit, scaled)


@pytest.mark.parametrize("dtype", [np.int64, np.float32, np.uint8])
def test_the_type_of_the_data_does_not_matter(dtype):
    tensor = np.arange(24.0).reshape(3, 4, 2)
    np.testing.assert_array_equal(
        mc.fit(tensor.astype(dtype), 2).history, mc.fit(tensor, 2).history
    )


@every_method
def test_half_of_an_exact_tensor_is_recovered(method):
    whole = naive.low_rank((20, 20, 20), 3)
    holed = naive.low_rank((20, 20, 20), 3, missing=0.5)
    model = mc.fit(holed, 3, method=method, trials=4, max_iter=60 if method == "lm" else 300).best
    np.testing.assert_allclose(model.to_tensor(), whole, atol=1e-6)


@every_method
def test_costs_are_true_when_components_cancel(method):
    large = 1e4
    e, f = np.eye(2)
    start = [np.stack([e + f / large, e], axis=1) for _ in range(3)]
    start[0] = start[0] * [large, -large]
    runs = mc.fit(diverging(), 2, method=method, init=start, max_iter=20, tol=0)
    assert runs.history[0, 0] == pytest.approx(3 / large**2, rel=1e-3)
    naive.assert_sound(diverging(), runs)


@pytest.mark.parametrize("method", mc.METHODS)
def test_the_search_can_go_before_any_method(method):
    tensor = naive.low_rank((5, 6, 7), 2)
    runs = mc.fit(tensor, 2, method=method, search=mc.Search(radius=0.2), trials=5)
    naive.assert_sound(tensor, runs)
    assert runs.rounds.min() >= 1
    assert runs.costs.min() < 1e-12


def test_a_slice_with_no_data_gets_no_loading():
    runs = mc.fit(with_slice(np.nan), 2, method="mals", trials=3)
    assert not runs.factors[1][:, 1].any()


def test_one_trials_trouble_leaves_the_others_alone():
    tensor = naive.low_rank((4, 5, 6), 2, noise=0.1)
    init = mc.fit(tensor, 2, trials=3, max_iter=0).factors
    healthy = mc.fit(tensor, 2, init=init, max_iter=9, tol=0)
    init[1][0] = 0
    runs = mc.fit(tensor, 2, init=init, max_iter=9, tol=0)
    np.testing.assert_allclose(runs.history[1:], healthy.history[1:])
    naive.assert_sound(tensor, runs)


@given(
    shape=st.tuples(*[st.integers(1, 6)] * 3) | st.lists(st.integers(1, 3), min_size=4, max_size=6),
    ranks=st.tuples(st.integers(1, 3), st.integers(1, 5)),
    method=st.sampled_from(METHODS),
    noise=st.sampled_from([0, 1e-6, 0.3]),
    seed=st.integers(0, 99),
)
def test_any_small_problem_is_sound(shape, ranks, method, noise, seed):
    tensor = naive.low_rank(shape, ranks[0], noise=noise, seed=seed)
    naive.assert_sound(
        tensor, mc.fit(tensor, ranks[1], method=method, trials=3, max_iter=30, tol=0)
    )


def test_best_of_n_starts_lower_unless_its_own_start_is_best():
    als, best, one = (
        mc.fit(mc.paper_tensor(), 3, method=method, trials=400, max_iter=0).costs
        for method in ("als", mc.BestOfN(4), mc.BestOfN(1))
    )
    np.testing.assert_array_equal(one, als)
    assert (best <= als).all()
    assert np.isclose(best, als).mean() == pytest.approx(1 / 4, abs=0.07)


def test_lm_solves_the_papers_tensor():
    runs = mc.fit(mc.paper_tensor(), 3, method="lm", trials=400, max_iter=200)
    assert (runs.costs < 1e-4).mean() >= 0.95


def test_lm_forms_no_dense_system():
    tensor = naive.low_rank((5, 201, 61), 3, noise=0.02)
    tracemalloc.start()
    mc.fit(tensor, 3, method="lm", trials=20, max_iter=5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * (3 * 267) ** 2 * 8 / 4


@pytest.mark.parametrize("missing", [0.3, 0.6])
@pytest.mark.parametrize("seed", range(4))
def test_dying_nonnegative_components_stay_finite(missing, seed):
    rng = np.random.default_rng(seed)
    counts = np.where(rng.random((6, 5, 4)) < missing, np.nan, rng.poisson(0.15, (6, 5, 4)))
    runs = mc.fit(counts, 5, nonnegative=True, trials=300, max_iter=100)
    assert np.isfinite(runs.history).all()
    error = np.nansum((counts - runs.best.to_tensor()) ** 2)
    assert error == pytest.approx(runs.costs.min(), abs=1e-9)

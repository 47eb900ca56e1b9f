import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mals_core as mc
from mals_core.fitting import CONSTRAINTS, Problem
from mals_core.kernels.isotonic import nearest_unimodal
from tests import naive

SHAPES = [(6, 9, 5), (4, 8, 3, 5), (3, 7, 2, 3, 4)]
HOLDS = {"nonnegative": lambda factor: factor.min() >= 0, "unimodal": naive.is_unimodal}
CHOICES = [*([name] for name in CONSTRAINTS), list(CONSTRAINTS)]


def on_modes(names, ways, modes=(0, 1)):
    return {name: [mode in modes for mode in range(ways)] for name in names}


@given(
    length=st.integers(1, 40),
    seed=st.integers(0, 999),
    floor=st.sampled_from([0, -np.inf]),
    peak=st.sampled_from([-5, 0, 5, 100]),
    digits=st.sampled_from([0, 9]),
)
def test_the_unimodal_projection_is_the_best_of_all_splits(length, seed, floor, peak, digits):
    rng = np.random.default_rng(seed)
    values = (rng.standard_normal((4, length)) + peak * np.hanning(length)).round(digits)
    weights = 10 ** rng.uniform(-3, 1, values.shape)
    fitted = nearest_unimodal(values, weights, floor)
    assert naive.is_unimodal(fitted.T)
    assert fitted.min() >= floor
    for ours, y, w in zip(fitted, values, weights, strict=True):
        best = w @ (naive.unimodal(y, w, floor) - y) ** 2
        assert w @ (ours - y) ** 2 == pytest.approx(best, rel=1e-9, abs=1e-20)
    np.testing.assert_array_equal(nearest_unimodal(fitted, weights, floor), fitted)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("names", CHOICES, ids=str)
@pytest.mark.parametrize("missing", [0, 0.2])
@pytest.mark.parametrize("trials", [2, 70])
def test_a_constrained_sweep_is_textbook_hals(shape, names, missing, trials):
    tensor = np.abs(naive.low_rank(shape, 3, noise=0.1, missing=missing))
    settings = {"trials": trials, "start": "uniform", **on_modes(names, len(shape), [1])}
    factors = naive.trial(mc.fit(tensor, 2, max_iter=0, **settings), -1)
    floor = 0 if "nonnegative" in names else -np.inf

    def project(values, weights):
        is_peaked = "unimodal" in names
        return naive.unimodal(values, weights, floor) if is_peaked else np.maximum(values, floor)

    factors[0] = naive.sweep(tensor, factors)[0]
    factors[1] = naive.hals_update(tensor, factors, 1, project, CONSTRAINTS[names[-1]].passes)
    swept = naive.trial(mc.fit(tensor, 2, max_iter=1, **settings), -1)
    np.testing.assert_allclose(swept[1], factors[1], rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("method", ["mals", *mc.METHODS])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("names", CHOICES, ids=str)
def test_each_method_keeps_each_constraint_on_its_modes_alone(method, shape, names):
    tensor = naive.low_rank(shape, 3, noise=0.1, missing=0.1)
    tensor[:, 3] = np.nan
    settings = {"method": method, "trials": 5, "max_iter": 16, **on_modes(names, len(shape))}
    if method in ("cg", "lm"):
        with pytest.raises(
            mc.InputError, match=f"cannot keep factors {CONSTRAINTS[names[-1]].label}"
        ):
            mc.fit(tensor, 2, **settings)
        return
    runs = mc.fit(tensor, 2, **settings)
    naive.assert_sound(tensor, runs)
    for name in names:
        assert all(map(HOLDS[name], (*runs.factors[:2], *runs.best.factors[:2])))
        assert not HOLDS[name](runs.factors[-1])
    assert naive.cost(tensor, runs.best.balanced_factors()) == pytest.approx(runs.costs.min())


def test_no_mode_is_no_constraint():
    tensor = naive.low_rank((4, 5, 6), 2)
    free = mc.fit(tensor, 2, nonnegative=(False, False, False), method="lm")
    np.testing.assert_array_equal(free.costs, mc.fit(tensor, 2, method="lm").costs)


def test_a_prepared_problem_takes_a_constraint():
    runs = mc.fit(Problem(naive.low_rank((4, 5, 6), 2)), 2, nonnegative=True)
    assert min(factor.min() for factor in runs.factors) >= 0


def test_the_best_model_of_spectra_has_one_peak_in_each():
    recipe = mc.Fluorescence(noise=0.2)
    model = mc.decompose(recipe.tensor(), 3, nonnegative=True, unimodal=(False, True, True))
    assert all(map(naive.is_unimodal, model.factors[1:]))
    free = mc.decompose(recipe.tensor(), 3)
    assert mc.factor_match(model, recipe.truth()) > mc.factor_match(free, recipe.truth()) > 0.9


def test_a_race_with_listed_modes_is_a_value():
    race = mc.Race(trials=4, max_iter=5, unimodal=[False, True, False])
    assert hash(race) == hash(mc.Race(trials=4, max_iter=5, unimodal=(False, True, False)))
    assert mc.study(race, {"rank": [2]}).cells[0].comparison.iteration <= 5

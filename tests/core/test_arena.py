"""The gallery, the arena, users' own methods and the tuner."""

import math
import pickle
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mals_core as mc
from mals_app.offered import own_methods
from mals_core.racing import RaceRun
from mals_core.replaying import Valley

RELAXED = own_methods(str(Path(__file__).parents[2] / "examples/my_methods.py"))["relaxed_als"]
SMALL = {"trials": 20, "max_iter": 40}


@pytest.mark.parametrize("name", [name for name in mc.GALLERY if name != "easy"])
def test_a_margin_is_reached_at_the_rank_and_not_below_it(name):
    problem = mc.GALLERY[name]
    at, below = (
        mc.fit(problem.tensor(), rank, method="lm", trials=12, max_iter=150).costs.min()
        for rank in (problem.rank, problem.rank - 1)
    )
    assert at < problem.margin < below


@pytest.mark.parametrize(
    "name", [k for k, each in mc.GALLERY.items() if hasattr(each.data, "theta")]
)
def test_the_gallerys_angles_are_those_that_the_sidebar_gives(name):
    theta = mc.GALLERY[name].data.theta
    assert math.radians(round(math.degrees(theta), 9)) == theta


def test_strassens_tensor_multiplies_matrices():
    a, b = np.random.default_rng(0).standard_normal((2, 2, 2))
    product = np.einsum("ijk,i,j", mc.GALLERY["strassen"].tensor(), a.ravel(), b.ravel())
    np.testing.assert_allclose(product, (a @ b).ravel())


def test_a_cell_has_the_numbers_of_the_same_race():
    found = mc.arena(["strassen"], ["als", "els"], **SMALL)
    race = mc.Race(mc.GALLERY["strassen"].data, 7, challenger=mc.Contender(mc.ELS()), **SMALL)
    raced = mc.drain(RaceRun(race).steps()).compare()
    assert found.rates["strassen"] == {"ALS": raced.baseline.rate, "ELS": raced.challenger.rate}
    assert raced.challenger.rate.value > 0


def test_own_problems_twins_and_methods_that_do_not_apply():
    own = mc.Challenge("mine", mc.Given(mc.Fluorescence((4, 8, 6)).tensor()), 2, nonnegative=True)
    found = mc.arena([own], ["rals", mc.RALS(decay=0.5), "lm"], **SMALL)
    assert list(found.entrants) == ["RALS", "RALS (decay 0.5)", "LM"]
    assert found.rates["mine"]["LM"] is None
    assert found.rates["mine"]["RALS (decay 0.5)"].value > 0
    assert found.progress == 1


def test_nobody_leads_with_successes_that_cannot_be_told_from_none():
    found = mc.arena(["paper"], ["als", "lm"], trials=20, max_iter=100)
    heat = found.heats["paper"]
    assert heat.leaders == ["LM"]
    rare = replace(heat, threshold=np.sort(heat.runs["LM"].costs)[2])
    assert [score.successes.any() for score in rare.scores.values()] == [False, True]
    assert rare.leaders == []
    assert replace(found, heats={"paper": rare}).advice.startswith("Too few trials")


class Breaking(ThreadPoolExecutor):
    count = 0

    def submit(self, *arguments):
        self.count += 1
        if self.count < 3:
            return super().submit(*arguments)
        (broken := Future()).set_exception(BrokenExecutor())
        return broken


def test_an_executor_that_breaks_changes_no_result():
    arguments = ["paper", "easy"], ["als", "els"]
    with Breaking(1) as executor:
        spread = mc.arena(*arguments, executor=executor, **SMALL)
    assert spread.rates == mc.arena(*arguments, **SMALL).rates


@pytest.mark.parametrize("scale", [1, 1e30])
def test_the_example_without_relaxation_is_als(scale):
    tensor = scale * mc.RandomTensor((4, 5, 6), noise=0.1).tensor()
    own, als = (
        mc.fit(tensor, 3, method=method, trials=40, max_iter=8)
        for method in (RELAXED(relaxation=1.0), "als")
    )
    np.testing.assert_allclose(own.history, als.history, rtol=1e-7)


def swing(X, factors, by=3.0):
    assert np.isnan(X[0, 1, 2])
    assert not X.flags.writeable
    return [factors[0] * by, *factors[1:]]


def test_a_plain_methods_cost_is_the_true_one_even_where_it_rises():
    tensor = mc.paper_tensor()
    tensor[0, 1, 2] = np.nan
    method = pickle.loads(pickle.dumps(mc.plain_method(swing)(by=10.0)))
    assert method == mc.plain_method(swing)(by=10.0)
    runs = mc.fit(tensor, 3, method=method, trials=3, max_iter=4)
    assert runs.rises == 3
    assert (runs.iterations == 4).all()
    assert runs.costs[0] == pytest.approx(np.nansum((tensor - runs.model(0).to_tensor()) ** 2))


def test_nan_ends_that_trial_alone():
    method = mc.plain_method(lambda X, f: [f[0] * (2 if f[0][0, 0] > 0 else np.nan), *f[1:]])
    runs = mc.fit(mc.paper_tensor(), 3, method=method, trials=20, max_iter=5)
    failed = runs.factors[0][:, 0, 0] < 0
    assert 0 < failed.sum() < 20
    assert ((runs.stop == mc.Stop.NOT_FINITE) == failed).all()
    np.testing.assert_allclose(runs.costs[failed], runs.start_costs[failed])


def test_an_exception_names_the_users_line():
    def faulty(X, factors):
        return np.linalg.inv(factors[0])

    with pytest.raises(mc.InputError, match=r"line \d+ of test_arena.py, “return np.linalg.inv"):
        mc.fit(mc.paper_tensor(), 3, method=mc.plain_method(faulty))


def test_the_tuner_frees_no_round_and_confirms_on_another_seed():
    race = mc.Race(challenger=mc.Contender(search=mc.Search(free=True)), trials=30, max_iter=20)
    tuned = mc.autotune(race, threshold=0.01)
    assert not any(attempt.contender.search.free for attempt in tuned.attempts)
    again = mc.fit(mc.paper_tensor(), 3, search=tuned.best.search, trials=30, max_iter=20, seed=1)
    np.testing.assert_allclose(tuned.confirmed.challenger.costs, again.costs)


def test_the_tuner_says_when_it_finds_nothing_better():
    tuned = mc.autotune(mc.Race(challenger=mc.Contender(mc.RALS()), trials=20, max_iter=3))
    assert not tuned.is_better
    assert "is better" not in tuned.verdict
    with pytest.raises(mc.InputError, match="no options"):
        mc.autotune(mc.Race(challenger=mc.Contender()))


def test_alternating_steps_slow_down_as_the_valley_closes():
    for theta in (0.1, 0.5):
        slow, searched, newton = (count for _, count in Valley(theta).paths((0.2, 1)).values())
        # After the first sweep the cost is sin²θ·cos²θ, and each further one multiplies by cos⁴θ.
        first = (math.sin(theta) * math.cos(theta)) ** 2
        assert slow == 1 + math.ceil(math.log(1e-6 / first) / math.log(math.cos(theta) ** 4))
        assert (searched, newton) == (2, 1)

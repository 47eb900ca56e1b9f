import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import Polynomial

import mals_core as mc
from mals_core.kernels.roots import real_roots
from tests import naive

TENSORS = {
    "paper": mc.paper_tensor(),
    "larger": naive.low_rank((14, 9, 11), 3, noise=0.1),
    "missing": naive.low_rank((7, 9, 5), 3, noise=0.1, missing=0.2),
    "four ways": naive.low_rank((7, 9, 5, 6), 3, noise=0.1),
    "five ways, missing": naive.low_rank((3, 4, 3, 2, 4), 3, noise=0.1, missing=0.2),
}
every_tensor = pytest.mark.parametrize("tensor", TENSORS.values(), ids=TENSORS)


def random_point(shape, seed):
    rng = np.random.default_rng(seed)
    return [rng.standard_normal((length, 3)) for length in shape]


@every_tensor
@given(seed=st.integers(0, 10**6))
def test_the_polynomial_is_the_cost_and_the_step_its_global_minimum(tensor, seed):
    point, direction = random_point(tensor.shape, seed), random_point(tensor.shape, seed + 1)
    line = mc.line_search(tensor, point, direction)
    grid = np.linspace(-3, 3, 61)
    costs = [naive.cost(tensor, naive.along(point, direction, t)) for t in grid]
    np.testing.assert_allclose(line.polynomial(grid), costs, rtol=1e-9)
    assert line.polynomial.degree() == 2 * tensor.ndim
    assert line.step in line.roots
    assert line.cost == pytest.approx(line.polynomial(line.step))
    assert line.cost <= min(costs)


@pytest.mark.parametrize(("still", "degree"), [(1, 4), (2, 2), (3, 0)])
def test_leading_coefficients_may_vanish(still, degree):
    tensor = mc.paper_tensor()
    point, direction = random_point(tensor.shape, 0), random_point(tensor.shape, 1)
    direction[:still] = [0 * factor for factor in direction[:still]]
    line = mc.line_search(tensor, point, direction)
    assert line.polynomial.trim().degree() == degree
    assert line.cost <= line.polynomial(np.linspace(-9, 9, 999)).min() * (1 + 1e-12)
    assert len(line.roots) <= max(0, degree - 1)


@pytest.mark.parametrize("spread", [0, 3, 12])
def test_every_real_root_is_found_at_any_scale(spread):
    rng = np.random.default_rng(0)
    values = rng.standard_normal((600, 5)) * 10 ** rng.uniform(-spread, spread, (600, 5))
    quintics, expected = [], []
    for row, roots in enumerate(values):
        real = 1 + 2 * (row % 3)
        pairs = [
            a + sign * 1j * (abs(a) + abs(b))
            for a, b in roots[real:].reshape(-1, 2)
            for sign in (1, -1)
        ]
        quintics.append(Polynomial.fromroots([*roots[:real], *pairs]).coef.real)
        expected.append(np.sort([*roots[:real], *[np.nan] * (5 - real)]))
    found = np.sort(real_roots(np.array(quintics).T).T)
    np.testing.assert_allclose(found, expected, rtol=1e-6)


@every_tensor
@pytest.mark.parametrize("direction", ["toward", "along"])
def test_each_round_is_the_naive_round(tensor, direction):
    search = mc.Search(direction=direction, patience=5, max_rounds=4)
    batch = mc.fit(tensor, 3, search=search, trials=100, max_iter=8)
    point = naive.trial(mc.fit(tensor, 3, trials=[17], max_iter=0), 0)
    rounds = mc.replay(tensor, 3, trial=17, search=search)
    assert len(rounds) == 4
    for number, seen in enumerate(rounds, 1):
        three = [seen.point, *seen.probes]
        three.sort(key=lambda visit: np.abs(visit.factors[0] - point[0]).max())
        # A minimum near the zero model is flat, so its place is known to the factor's size only.
        assert np.abs(three[0].factors[1] - point[1]).max() < 1e-5 * np.abs(point[1]).max()
        point = naive.search_round(
            tensor, point, [v.factors for v in three[1:]], direction == "toward"
        )
        assert batch.history[17, number] == pytest.approx(naive.cost(tensor, point), rel=1e-8)
        for visit in (*three, *seen.candidates, seen.end):
            assert visit.cost == pytest.approx(naive.cost(tensor, visit.factors))


def test_probes_lie_at_the_radius():
    tensor = naive.low_rank((40, 40, 40), 2)
    start = naive.trial(mc.fit(tensor, 5, max_iter=0), 0)[0]
    first = mc.replay(tensor, 5, search=mc.Search(radius=0.3))[0]
    distances = [np.linalg.norm(v.factors[0] - start) for v in (first.point, *first.probes)]
    np.testing.assert_allclose(sorted(distances) / np.linalg.norm(start), [0, 0.3, 0.3], atol=0.05)


@every_tensor
def test_the_plane_gives_the_true_cost_of_the_points_on_it(tensor):
    seen = mc.replay(tensor, 3, trial=2)[0]
    assert [v.on_plane for v in (seen.point, seen.y, seen.end, *seen.probes)] == [1, 1, 1, 0, 0]
    for (t, s), cost in [(seen.plane.zero, np.nansum(tensor**2)), (seen.y.place, seen.y.cost)]:
        assert seen.plane.costs(np.array([t]), np.array([s])).item() == pytest.approx(cost)


def test_the_search_ends_after_patience_idle_rounds_or_half_the_budget():
    runs = mc.fit(mc.paper_tensor(), 3, search=mc.Search(patience=2), trials=100, max_iter=60)
    for history, rounds in zip(runs.history, runs.rounds, strict=True):
        idle = -np.diff(history[: rounds + 1]) <= 1e-3 * history[:rounds]
        twice = np.flatnonzero(idle[1:] & idle[:-1])
        assert rounds == (twice[0] + 2 if twice.size else 30)
    assert runs.rounds.min() < runs.rounds.max() == 30


def test_free_rounds_come_before_the_history():
    runs = mc.fit(mc.paper_tensor(), 3, search=mc.Search(free=True), trials=50, max_iter=4)
    assert (runs.iterations == 4).all()
    assert runs.rounds.max() > 4
    np.testing.assert_array_equal(runs.history[:, 0], runs.searched_costs)


def test_a_nonnegative_search_stays_in_the_feasible_interval():
    rounds = [
        r for i in range(20) for r in mc.replay(mc.paper_tensor(), 3, trial=i, nonnegative=True)
    ]
    assert all(factor.min() >= 0 for seen in rounds for factor in seen.end.factors)
    assert any(seen.line.step in seen.line.feasible for seen in rounds)
    for line in (seen.line for seen in rounds):
        grid = np.linspace(*np.clip(line.feasible, -50, 50), 200)
        assert line.cost <= line.polynomial(grid).min() + 1e-9


@pytest.mark.parametrize("seed", range(3))
def test_mals_is_ahead_of_als_on_the_papers_tensor(seed):
    als, mals = (
        mc.fit(mc.paper_tensor(), 3, method=method, trials=2000, max_iter=200, seed=seed)
        for method in ("als", "mals")
    )
    np.testing.assert_array_equal(als.history[:, 0], mals.history[:, 0])
    result = mc.compare(als, mals)
    assert result.winner == "MALS"
    assert 1.4 < result.challenger.rate.value / result.baseline.rate.value < 2.3


@pytest.mark.parametrize("length", [1e-100, 1e40])
def test_the_step_does_not_depend_on_the_directions_length(length):
    first = mc.replay(mc.paper_tensor(), 3)[0]
    line = mc.line_search(
        mc.paper_tensor(), first.point.factors, [length * d for d in first.direction]
    )
    assert (line.step * length, line.cost) == pytest.approx((first.line.step, first.line.cost))

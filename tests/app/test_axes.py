"""Whatever its labels, an axis is drawn so that no slice is hidden."""

import numpy as np
import pytest

import mals_core as mc
from mals_app.axes import Axis
from mals_app.datasets import example_dataset
from mals_app.figures.loadings import loadings, overlaid
from mals_app.figures.style import labelled_axis
from mals_app.figures.tensor import heatmaps

SHORT = Axis("short", np.arange(1, 3))
SCALES = {
    "frequencies": np.geomspace(1, 1e6, 40),
    "ever rarer times": np.r_[0:30, 40, 60, 120, 240],
    "lone points": np.r_[0, 50:80, 150, 220:250, 400],
}


def figures_of(column, labels):
    model = mc.Model(np.ones(1), (np.ones((2, 1)), column[:, None], np.ones((2, 1))))
    axes = SHORT, Axis("long", labels), SHORT
    return loadings(model, axes, 0)["data"][1], overlaid({"a": model}, axes, ["1"], 0)["data"][0]


@pytest.mark.parametrize("labels", SCALES.values(), ids=SCALES)
def test_every_point_of_an_uneven_scale_is_on_a_line(labels):
    for trace in figures_of(np.linspace(1, 2, len(labels)), labels):
        is_drawn = np.pad(np.isfinite(trace["y"]), 1)
        assert (is_drawn[1:-1] & (is_drawn[:-2] | is_drawn[2:])).sum() == len(labels)


def test_a_geometric_scale_is_spread_evenly():
    axes = Axis("Hz", SCALES["frequencies"]), SHORT
    figure = heatmaps({"": np.ones((40, 2))}, axes)
    np.testing.assert_array_equal(figure["data"][0]["y"], range(40))
    assert figure["layout"]["yaxis"]["ticktext"][:2] == ["1", "2.894"]


@pytest.mark.parametrize(
    "labels", [[2019.5, 2022.5, 2025.5], [12345.5, 22345.5], [1.00000001, 1.00000002]]
)
def test_ticks_are_labels_of_the_data(labels):
    assert labelled_axis(Axis("", np.array(labels)))["ticktext"] == list(map(str, labels))


@pytest.mark.parametrize("first", [0, 1], ids=["a scale", "running numbers"])
def test_a_narrow_peak_on_a_long_axis_shows(first):
    column = np.zeros(30_001)
    column[[12_347, 30_000]] = 1, -1
    for trace in figures_of(column, np.arange(30_001) + first):
        assert len(trace["y"]) <= 2000
        assert (trace["y"].min(), trace["y"].max()) == (-1, 1)
        assert trace["x"][trace["y"].argmax()] == 12_347 + first


def test_il2_has_lines_for_times_and_doses_and_a_name_for_every_bar():
    data = example_dataset("IL-2 (4-way)")
    figure = loadings(mc.decompose(data.values, 1), data.axes, 0)
    assert [trace["type"] for trace in figure["data"]] == ["bar", "scatter", "scatter", "bar"]
    assert figure["layout"]["xaxis"]["ticktext"] == data.axes[0].labels.tolist()
    assert example_dataset("IL-2").axes[1].is_ordered

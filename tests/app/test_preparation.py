import json

import numpy as np
import pytest
import xarray as xr

import mals_core as mc
from mals_app.axes import Axis
from mals_app.datasets import Dataset, example_dataset
from mals_app.figures.tensor import heatmaps
from mals_app.files import TableOptions
from mals_app.preparation import Bands, Preparation
from mals_app.preparation_link import from_link, to_link
from mals_app.text import snippets
from mals_app.upload import Upload
from tests.files.writers import WRITERS

COORDINATES = {"s": list("abc"), "day": [1, 2], "em": [250, 300, 500, 600], "ex": [250, 300]}
VALUES = np.arange(48.0).reshape(3, 2, 4, 2)
ARRAY = xr.DataArray(VALUES, COORDINATES, list(COORDINATES))
AXES = Dataset.of_array("", ARRAY, "").axes
SUMMED = ((1, "sum"),)


def test_reducing_cropping_and_dropping_keep_the_labels():
    result = Preparation(((1, 1),), crop=((1, 1, 3),), drop=((0, 1), (1, 2))).apply(ARRAY)
    assert result.equals(ARRAY.sel(day=2, drop=True).sel(s=["a", "c"], em=[300, 600]))


def test_bands_and_high_values_become_missing():
    result = Preparation(SUMMED, above=80, bands=Bands(1, 2, first=5, second=5)).apply(ARRAY)
    on_a_line = np.array([[1, 0], [0, 1], [1, 0], [0, 1]], dtype=bool)
    np.testing.assert_array_equal(result.isnull(), on_a_line | (VALUES.sum(axis=1) > 80))


def test_centring_and_scaling_leave_out_missing_entries():
    holed = Preparation(SUMMED, above=80).apply(ARRAY)
    np.testing.assert_allclose(Preparation(centre=(0,)).apply(holed), holed - holed.mean("s"))
    root_mean_square = (holed**2).mean(["s", "ex"]) ** 0.5
    np.testing.assert_allclose(Preparation(scale=(1,)).apply(holed), holed / root_mean_square)


def test_a_link_carries_the_whole_preparation_for_its_own_shape_only():
    wanted = Preparation(
        SUMMED, ((1, 1, 3),), ((0, 1),), 7.5, Bands(1, 2, 5, 0, 3, True), (0,), (2,)
    )
    assert from_link(to_link(wanted, VALUES.shape), AXES) == wanted
    assert from_link(to_link(wanted, (3, 2, 4, 3)), AXES) == Preparation()


@pytest.mark.parametrize(
    "edit",
    [{"crop": [[1, 0, 4]]}, {"drop": [[3, 0]]}, {"bands": [0, 1, 5, 0, 0, 0]}, {"above": "x"}],
)
def test_a_link_that_asks_for_what_is_not_there_does_nothing(edit):
    link = json.dumps({"shape": VALUES.shape, "reduce": SUMMED} | edit)
    assert from_link(link, AXES) == Preparation()


@pytest.mark.parametrize(
    ("label", "shape"),
    [("COVID-19", (438, 6, 11)), ("IL-2", (13, 12, 8)), ("IL-2 (4-way)", (13, 4, 12, 8))],
)
def test_the_examples_load(label, shape):
    assert example_dataset(label).shape == shape


def test_the_python_lines_rebuild_a_prepared_upload(tmp_path, monkeypatch):
    files = WRITERS["slices"](mc.RandomTensor((4, 5, 6)).tensor())
    monkeypatch.chdir(tmp_path)
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    (source,) = Upload.of(files, TableOptions(decimal=".")).datasets.values()
    dataset = source.prepared(Preparation(drop=((0, 1),), bands=Bands(1, 2, first=40)))
    race = mc.Race(dataset.data, 2, trials=3, max_iter=5)
    exec(snippets.comparison(dataset, race, 1.0), names := {})
    np.testing.assert_array_equal(names["X"], dataset.values)


def test_the_whole_il2_tensor_is_fitted_as_well_as_tensorly_does():
    whole = example_dataset("IL-2 (4-way)")
    assert [axis.name for axis in whole.axes] == ["ligand", "time", "dose", "cell"]
    assert mc.decompose(whole.values, 3, nonnegative=True).explained >= 0.93760


def test_a_preparation_may_keep_every_way():
    wanted = Preparation(bands=Bands(2, 3, first=5), centre=(1,))
    assert from_link(to_link(wanted, VALUES.shape), AXES) == wanted
    assert wanted.apply(ARRAY).isnull().sum(["s", "day"]).values.tolist()[:3] == [
        [6, 0],
        [0, 6],
        [0, 0],
    ]


def test_a_long_axis_hides_no_spike_and_no_gap():
    matrix = np.ones((1001, 3))
    matrix[7], matrix[333], matrix[998] = 50, -50, np.nan
    (trace,) = heatmaps({"": matrix}, [Axis("a", np.arange(1001)), Axis("b", np.arange(3))])["data"]
    assert (np.nanmax(trace["z"]), np.nanmin(trace["z"]), np.isnan(trace["z"]).sum()) == (
        50,
        -50,
        3,
    )


EVERYTHING = Preparation(
    SUMMED, ((1, 1, 3),), ((0, 1),), 90.0, Bands(1, 2, 5, 0, 3, False, 4, True), (0,), (2,),
    "mask", 0.0, 3.0, (0, 2), (((0, 0), (1, 2), (0, 1)),),
)  # fmt: skip


def test_each_step_is_listed_in_the_link_and_can_be_removed_by_itself():
    assert from_link(to_link(EVERYTHING, VALUES.shape), AXES) == EVERYTHING
    texts = [text for text, _ in EVERYTHING.steps(AXES)]
    assert len(texts) == 15
    for text, without in EVERYTHING.steps(AXES):
        left = [other for other, _ in without.steps(AXES)]
        # A region is drawn on the axes that reducing leaves.
        gone = {text} | {
            other for other in texts if text == "sum over day" and "missing at" in other
        }
        assert left == [other for other in texts if other not in gone]


def test_codes_masks_regions_and_blanks():
    three = ARRAY.isel(day=0, drop=True)
    wanted = Preparation(
        mask="m", code_for_missing=17, below=1, regions=(((2, 2), (0, 1), (1, 1)),)
    )
    missing = three.values[wanted.apply(three, {"m": three != 5}).isnull()]
    assert missing.tolist() == [0, 5, 17, 33, 35]
    assert Preparation(blank=(0, 0)).apply(three).equals((three - three[0].values)[1:])
    assert Preparation(blank="b").apply(three, {"b": three[:1]}).equals(three - three[0].values)


def test_below_the_first_order_line_can_be_zero():
    result = Preparation(SUMMED, bands=Bands(1, 2, first=5, zero_below=True)).apply(ARRAY)
    np.testing.assert_array_equal(result[0, :2], [[np.nan, 0], [VALUES[0, :, 1, 0].sum(), np.nan]])


def test_the_python_lines_take_a_mask_and_a_blank_from_the_upload(tmp_path, monkeypatch):
    tensor = mc.RandomTensor((4, 5, 6)).tensor()
    np.savez(tmp_path / "a.npz", X=tensor, mask=tensor > -0.1)
    np.save(tmp_path / "b.npy", tensor[0] / 2)
    monkeypatch.chdir(tmp_path)
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    source = Upload.of(files, TableOptions()).datasets["a.npz: X"]
    dataset = source.prepared(Preparation(mask="a.npz: mask", blank="b.npy"))
    exec(
        snippets.comparison(dataset, mc.Race(dataset.data, 2, trials=3, max_iter=5), 1.0),
        names := {},
    )
    np.testing.assert_array_equal(
        names["X"], np.where(tensor > -0.1, tensor - tensor[0] / 2, np.nan)
    )


def test_a_marked_region_of_the_blank_is_not_subtracted():
    wanted = Preparation(blank=(0, 0), regions=(((0, 0), (1, 1), (1, 1)),))
    result = wanted.apply(ARRAY.isel(day=0, drop=True))
    assert result[:, 1, 1].isnull().all()
    assert result.isnull().sum() == len(result)


@pytest.mark.parametrize("way", [1, -1])
def test_a_heatmap_leaves_dropped_wavelengths_empty(way):
    kept = np.r_[300:330, 380:400][::way]
    axes = [Axis("em", kept), Axis("ex", np.arange(3))]
    (trace,) = heatmaps({"": np.ones((50, 3))}, axes)["data"]
    is_empty = np.isnan(trace["z"]).all(axis=1)
    assert sorted(trace["y"][is_empty]) == [330, 379]
    np.testing.assert_array_equal(trace["y"][~is_empty], kept)

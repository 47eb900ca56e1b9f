"""What is saved opens in other tools."""

import io
import json
import tempfile

import numpy as np
import openpyxl
import pytest
import pyttb
import scipy.io
import tensorly as tl
import xarray as xr

import mals_core as mc
from mals_app import reuse
from mals_app.datasets import Dataset
from mals_app.files import read
from mals_app.files.downloads import reports
from mals_app.files.downloads.model_files import MODEL_FORMATS, Saved, tensor_file
from mals_app.files.downloads.templates import TEMPLATES
from mals_app.files.saved_models import open_model
from mals_app.preparation import Bands, Preparation

LABELS = {"=sample": ["=1+1", "+a", "@b", "é\n"], "nm": [300.5, 301, 302], "t": range(5)}
ARRAY = xr.DataArray(mc.RandomTensor((4, 3, 5)).tensor(), LABELS, list(LABELS))
DATASET = Dataset.of_array("=cmd()", ARRAY, "").prepared(Preparation(centre=(0,)))


def from_npz(data):
    saved = np.load(io.BytesIO(data))
    assert saved["labels_A"].tolist() == LABELS["=sample"]
    tensor = tl.cp_to_tensor((saved["weights"], [saved[letter] for letter in "ABC"]))
    return tensor, json.loads(saved["record"].item())


def from_mat(data):
    saved = scipy.io.loadmat(io.BytesIO(data), squeeze_me=True)
    assert saved["labels_A"].tolist() == LABELS["=sample"]
    tensor = tl.cp_to_tensor((saved["weights"], [saved[letter] for letter in "ABC"]))
    return tensor, json.loads(saved["record"])


def from_ktensor(data):
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        tensor = pyttb.import_data(file.name).full().data
    (ours,) = read({"model.tns": data}).values()
    np.testing.assert_allclose(ours, tensor)
    return tensor, json.loads(data.splitlines()[-1].removeprefix(b"%"))


def from_workbook(data):
    book = openpyxl.load_workbook(io.BytesIO(data))
    assert "f" not in {cell.data_type for sheet in book for row in sheet for cell in row}
    assert [cell.value for cell in book["A"]["A"]] == ["=sample", *LABELS["=sample"]]
    weights = np.array(list(book["weights"].values)[1])
    factors = [np.array([row[1:] for row in list(book[letter].values)[1:]]) for letter in "ABC"]
    record = {key: [v for v in values if v is not None] for key, *values in book["record"].values}
    single = {key: values[0] for key, values in record.items() if key != "preprocessing"}
    return tl.cp_to_tensor((weights, factors)), record | single


LOADERS = {
    "model.npz": from_npz,
    "model.mat": from_mat,
    "model.tns": from_ktensor,
    "model.xlsx": from_workbook,
}


@pytest.mark.parametrize(("name", "write"), MODEL_FORMATS.values())
def test_a_saved_model_gives_the_same_tensor_elsewhere(name, write):
    model = mc.decompose(DATASET.values, 2)
    tensor, record = LOADERS[name](
        write(Saved(model, DATASET.axes, reports.record(DATASET, rank=2)))
    )
    np.testing.assert_allclose(tensor, tl.cp_to_tensor(tuple(model)), atol=1e-12)
    expected = {"format": 2, "version": mc.__version__, "tensor": "=cmd()", "rank": 2}
    assert record.items() >= expected.items()
    assert record["preprocessing"] == ["centred across =sample"]


def test_the_templates_hold_one_tensor():
    first, *others = (next(iter(read({n: write()}).values())) for n, write in TEMPLATES.values())
    assert first.shape == (2, 3, 2)
    for other in others:
        np.testing.assert_array_equal(other, first)
        for ours, theirs in zip(other.dims, first.dims, strict=True):
            assert other[ours].values.tolist() == first[theirs].values.tolist()


def test_a_model_of_more_ways_is_saved_whole():
    dataset = Dataset.of_recipe("", mc.RandomTensor((3, 4, 2, 5)))
    model = mc.decompose(dataset.values, 3)
    record = reports.record(dataset, unimodal=(False, True, False, False))
    saved = {
        name: write(Saved(model, dataset.axes, record)) for name, write in MODEL_FORMATS.values()
    }
    np.testing.assert_array_equal(np.load(io.BytesIO(saved["model.npz"]))["D"], model.factors[3])
    np.testing.assert_allclose(from_ktensor(saved["model.tns"])[0], dataset.values, atol=1e-9)
    assert openpyxl.load_workbook(io.BytesIO(saved["model.xlsx"]))["D"].max_row == 6


@pytest.mark.parametrize(("name", "write"), MODEL_FORMATS.values())
def test_a_saved_model_opens_whole_and_leads_back_to_the_datas_units(name, write):
    source = Dataset.of_array("a", ARRAY, "")
    dataset = source.prepared(Preparation(scale=(1,), centre=(0,)))
    fitted, units = mc.decompose(dataset.values, 3), dataset.units
    record = reports.record(dataset, nonnegative=False)
    saved = open_model(name, write(Saved(units.model(fitted), dataset.axes, record, units)))
    assert saved.record == record
    assert [axis.labels.tolist() for axis in saved.axes] == [list(own) for own in LABELS.values()]
    offsets = saved.units.values(np.zeros(ARRAY.shape))
    np.testing.assert_allclose(saved.model.to_tensor() + offsets, ARRAY, atol=1e-8)
    scores, explained = reuse.scored(saved, source.prepared(Preparation(drop=((0, 0),))))
    np.testing.assert_allclose(
        scores, (saved.model.factors[0] * saved.model.weights)[1:], atol=1e-6
    )
    np.testing.assert_allclose(explained, 1)


def test_scores_of_scaled_samples_follow_the_amounts():
    source = Dataset.of_recipe("", mc.Fluorescence(noise=0.001))
    dataset = source.prepared(Preparation(scale=(0,)))
    assert (
        mc.factor_match(dataset.units.model(mc.decompose(dataset.values, 3)), source.truth) > 0.999
    )


def test_the_completed_tensor_and_the_residuals_have_the_datas_labels_and_units():
    holed = ARRAY.copy()
    holed[1, 1, 1] = np.nan
    dataset = Dataset.of_array("a", holed, "").prepared(Preparation(scale=(0,)))
    model = mc.decompose(dataset.values, 3)
    saved = Saved(dataset.units.model(model), dataset.axes, {}, dataset.units)
    for name, expected in ("completed", ARRAY), ("residuals", holed - ARRAY):
        (array,) = read({"a.nc": tensor_file(name, dataset.values, model, saved)}).values()
        xr.testing.assert_allclose(array, expected, atol=1e-6)


@pytest.mark.parametrize(("name", "write"), MODEL_FORMATS.values())
def test_scores_follow_the_samples_mode_and_a_mean_that_is_missing_stays_so(name, write):
    holed = ARRAY.copy()
    holed[1, 1] = np.nan
    dataset = Dataset.of_array("a", holed, "").prepared(Preparation(centre=(2,)))
    model, record = mc.decompose(dataset.values, 1), reports.record(dataset, sample_mode=2)
    saved = open_model(name, write(Saved(model, dataset.axes, record, dataset.units)))
    new = Dataset.of_array("b", ARRAY[..., :2], "")
    reuse.check_axes(saved, new)
    expected = (model.factors[2] * model.weights)[:2]
    np.testing.assert_allclose(reuse.scored(saved, new)[0], expected, rtol=1e-3)


def test_samples_are_not_scored_without_the_blank_that_the_models_had():
    source = Dataset.of_array("a", ARRAY, "")
    dataset = source.prepared(Preparation(blank=(0, 0)))
    saved = Saved(mc.decompose(dataset.values, 1), dataset.axes, reports.record(dataset))
    assert reuse.scored(saved, dataset)[0].shape == (3, 1)
    with pytest.raises(mc.InputError, match="had a blank subtracted, and these have not"):
        reuse.scored(saved, source)


@pytest.mark.parametrize(
    ("masks", "named"),
    [
        ({"bands": Bands(1, 2, raman=15)}, "Raman ±15"),
        ({"bands": Bands(1, 2, below=True)}, "emission below excitation"),
        ({"above": 0.5}, "values above 0.5"),
    ],
)
def test_samples_are_not_scored_without_the_masks_that_the_models_had(masks, named):
    source = Dataset.of_recipe("", mc.Fluorescence((4, 20, 10)))
    dataset = source.prepared(Preparation(drop=((0, 1),), **masks))
    saved = Saved(mc.decompose(dataset.values, 1), dataset.axes, reports.record(dataset))
    assert reuse.scored(saved, source.prepared(Preparation(**masks)))[0].shape == (4, 1)
    with pytest.raises(mc.InputError, match=f"had {named} missing, and these have not"):
        reuse.scored(saved, source)

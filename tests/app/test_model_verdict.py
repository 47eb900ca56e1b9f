from dataclasses import replace

import numpy as np
import pytest

import mals_core as mc
from mals_app.axes import Axis
from mals_app.datasets import EXAMPLES, Dataset, example_dataset
from mals_app.figures.loadings import loadings
from mals_app.preparation import Preparation
from mals_app.spectra import Fluorophores
from mals_app.text.model import model_verdict, outliers, peak_note
from mals_app.work import orders


def verdict(dataset, rank, suggested=None, nonnegative=False):
    race = mc.Race(dataset.data, rank, nonnegative=nonnegative)
    fitted = mc.drain(orders.best_model(dataset, race, starts=6).start())
    samples = Axis("sample", np.arange(1, 1 + dataset.shape[0]))
    return " ".join(model_verdict(fitted, bool(nonnegative), samples, suggested))


def given(values):
    return Dataset("", mc.Given(values), (), "")


@pytest.mark.parametrize("rank", [1, 2])
def test_pure_noise_is_never_praised(rank):
    noise = np.random.default_rng(0).standard_normal((15, 15, 15))
    assert verdict(given(noise), rank).startswith("Do not use")


def test_clean_spectra_are_validated_at_their_rank_alone():
    spectra = given(mc.Fluorescence((24, 30, 20)).tensor())
    assert verdict(spectra, 3).startswith("A validated model")
    assert "non-negative factors" in verdict(spectra, 5)


def test_data_that_are_half_negative_get_no_advice_to_constrain_them():
    assert "non-negative" not in verdict(example_dataset("COVID-19"), 3)


def test_a_constraint_that_the_signs_of_the_data_defeat_is_named():
    spectra = mc.Fluorescence((12, 30, 20)).tensor()
    centred = given(spectra - spectra.mean(axis=0))
    assert "it cannot be negative" in verdict(centred, 3, nonnegative=True)
    assert "validated model" in verdict(centred, 3, nonnegative=(False, True, True))
    noisy = given(mc.Fluorescence((12, 30, 20), noise=1.5).tensor())
    assert "cannot be negative" not in verdict(noisy, 3, nonnegative=True)


def test_the_sample_whose_gaps_hold_a_component_is_named():
    amounts, peak = np.ones(10), np.exp(-(np.linspace(-3, 3, 20) ** 2))
    amounts[6] = 30
    values = np.einsum("i,j,k->ijk", amounts, peak, peak)
    values[values > 3] = np.nan  # as a detector saturates
    share = (amounts[6] * np.outer(peak, peak))[np.isnan(values[6])] ** 2
    share = share.sum() / (amounts @ amounts * (peak @ peak) ** 2)
    assert f"The gaps of sample 7 hold {share:.0%} of it." in verdict(given(values), 1)


def test_the_covid_example_opens_at_the_suggested_rank_and_has_groups():
    covid = example_dataset("COVID-19")
    assert mc.scan_ranks(covid.values, range(1, 5)).suggested == covid.rank
    assert "Negative" in covid.axes[0].grouping


def test_fmax_is_each_components_highest_intensity():
    dataset = Dataset.of_recipe("", mc.Fluorescence(rank=1, noise=0))
    dyes = Fluorophores.of(dataset.truth, dataset.axes)
    np.testing.assert_allclose(dyes.fmax[:, 0], dataset.values.max(axis=(1, 2)))
    assert dyes.peaks[0][0] > dyes.peaks[0][1]
    assert not peak_note(dyes)
    assert "component 2 does not" in peak_note(dyes._replace(peaks=[(400, 300), (324, 340)]))


@pytest.mark.parametrize(
    ("rank", "suggested", "advice"),
    [(2, 2, "another preparation"), (3, 2, "ry rank 2."), (3, None, "ry a lower rank.")],
)
def test_the_advice_agrees_with_the_scan(rank, suggested, advice):
    assert advice in verdict(example_dataset("COVID-19"), rank, suggested)


@pytest.mark.parametrize("label", EXAMPLES)
def test_an_example_opens_at_a_rank_whose_model_is_repeatable(label):
    example = example_dataset(label)
    assert "starts agree" in verdict(example, example.rank)


def test_the_peaks_of_a_scale_are_no_outliers_and_a_gap_in_it_has_no_line():
    recipe = mc.Fluorescence((6, 120, 30), 1, noise=0)
    source = Dataset.of_recipe("", recipe)
    noisy = source.values * np.random.default_rng(0).normal(1, 0.05, recipe.shape)
    data = replace(source, data=mc.Given(noisy))
    fitted = mc.drain(orders.best_model(data, mc.Race(data.data, 1), 2).start())
    assert fitted.influence[1].outliers.size
    assert not {1, 2} & set(outliers(fitted, data.axes, 0))

    cut = data.prepared(Preparation(drop=tuple((1, place) for place in range(40, 60))))
    assert len(cut.changes) == 1
    figure = loadings(mc.decompose(cut.values, 1), cut.axes, 0)
    assert [np.isnan(trace["y"]).sum() for trace in figure["data"]] == [0, 2, 0]


def test_numbers_written_as_names_are_not_grouped_by_their_first_digits():
    doses = ["84", "28", "9.33", "0.346", "0.115", "0.0384", "0.0128", "4.7e-04"]
    assert Axis("dose", np.array(doses)).grouping is None
    names = ["mild 1", "mild 2", "severe_1", "severe_2"]
    assert Axis("", np.array(names)).grouping.tolist() == ["mild", "mild", "severe", "severe"]

import io
import re
import struct

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import mals_core as mc
from mals_app.files.reading import read
from tests.files.writers import WRITERS, long_frame

FIRST_CHARTS = {
    "": "Convergence",
    "line-search": "The plane",
    "method": "A slice as a sum",
    "tune": "Study",
    "model": "Loadings",
    "data": "A slice of the data",
}


@pytest.mark.parametrize(("path", "title"), FIRST_CHARTS.items())
def test_each_page_opens_on_a_figure_at_the_lowest_settings_on_a_phone(new_tab, path, title):
    lowest = "theta=0&rank=1&trials=1&budget=2&cell_trials=1&starts=1"
    tab = new_tab(f"{path}?{lowest}", size=(390, 844), color_scheme="dark")
    tab.wait_for(title)
    assert tab.page.get_by_test_id("stMain").evaluate("e => e.scrollWidth <= e.clientWidth")
    expect(tab.page.get_by_role("alert")).to_have_count(0)


def test_line_search_steps_through_the_rounds_that_fit_made(new_tab):
    rounds = mc.fit(mc.paper_tensor(), 3, method="mals", trials=[17]).rounds[0]
    tab = new_tab("line-search?trial=17")
    tab.see(f"Round 1 of {rounds}")
    tab.wait_for("What follows")
    for button, number in ("Step", 2), ("Step", 3), ("Back", 2):
        tab.press(button)
        tab.see(f"Round {number} of")
    line = tab.run_python_lines()["line"]
    tab.see(f"which is {line.polynomial(0) - line.cost:.3g} above that at t*")
    tab.press("Reset")
    tab.see("Round 1 of")
    tab.press("Play")
    tab.see(re.compile(r"Round ([3-9]|\d\d) of"))
    tab.press("Pause")
    tab.select("Outcome", "Only ALS")
    tab.see("Round 1 of")


def test_method_measures_table_one_under_each_reading(new_tab):
    tab = new_tab("method")
    tab.see("With these switches the ratio reproduces")
    tab.see("The direction is a guess")
    for title in "The first solves", "The stall's length", "Degeneracy", "A first round":
        tab.wait_for(title)
    tab.choose("along")
    tab.see("With these switches the ratio does not reproduce")
    tab.see(f"Ours is {tab.run_python_lines()['result'].ratio.value:.2f}")


def test_tune_fills_a_grid_whose_cells_open_on_compare(new_tab):
    tab = new_tab("tune?budget=100&values_theta=3,+8&values_search_radius=0.05,0.2&cell_trials=60")
    tab.see("run again on a fresh seed")
    table = pd.read_csv(io.BytesIO(tab.download("Download CSV")))
    cells = tab.run_python_lines()["study"].cells
    np.testing.assert_allclose(
        table.challenger_rate, [cell.comparison.challenger.rate.value for cell in cells]
    )
    address = tab.page.url
    tab.click_point("Study", 1, 1)
    expect(tab.headline).to_have_text(cells[3].comparison.verdict)
    for come_back in tab.page.go_back, lambda: tab.go("Tune"):
        come_back()
        tab.see("run again on a fresh seed")
        # With the very seconds that it took, so it was not run again.
        pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(tab.download("Download CSV"))), table)
        assert come_back != tab.page.go_back or tab.page.url == address
        tab.click_point("Study", 0, 1)
        expect(tab.headline).to_have_text(cells[1].comparison.verdict)


def test_model_finds_the_dyes_and_their_number_and_opens_what_it_saved(new_tab):
    tab = new_tab("model?tensor=Fluorescence&nonnegative=true&scan=4&rank=2&tab=Rank")
    tab.see("Suggested rank: 3")
    tab.press("Take rank 3")
    expect(tab.headline).to_contain_text("A validated model")
    for name, title in {
        "Components": "Loadings",
        "Spectra": "Spectra of the components",
        "Fit": "Residual and leverage",
        "Halves": "Halves",
    }.items():
        tab.choose(name)
        tab.wait_for(title)
    model = tab.run_python_lines()["model"]
    tab.see(f"{model.explained:.3%}")
    saved = tab.download("NumPy")
    np.testing.assert_allclose(np.load(io.BytesIO(saved))["B"], model.factors[1])
    (residuals,) = read({"r.nc": tab.download("Residuals")}).values()
    assert float((residuals**2).sum()) == pytest.approx(model.cost)
    tab.choose("Saved model")
    tab.see("A saved model, to compare")
    file = {"name": "model.npz", "mimeType": "text/plain", "buffer": saved}
    tab.page.locator("input[type=file]").last.set_input_files(file)
    tab.wait_for("This model and the saved one")
    tab.see("With its loadings held fixed, a median 99.9")


def test_an_outlier_is_named_and_dropped_with_one_click(new_tab):
    tensor = mc.Fluorescence((20, 30, 20), 2).tensor()
    tensor[6] = 4 * tensor[6] + np.random.default_rng(0).random((30, 20)) / 4
    tab = new_tab("model?tensor=Upload&rank=2&tab=Fit&scan=2")
    tab.see("Upload a tensor of your own")
    tab.upload(WRITERS["npy"](tensor))
    tab.see("These stand out in both residual and leverage: in mode 1, 7")
    tab.press("Drop 1 from mode 1")
    tab.see("19×30×20")


def test_a_preparation_holds_on_other_pages_and_in_the_link(new_tab):
    tab = new_tab("data?tensor=Fluorescence&trials=3&budget=20")
    tab.see("0.0% missing")
    tab.enter("Rayleigh", 20)
    tab.see("first-order Rayleigh ±20 missing")
    tab.go("Compare")
    tab.see("The same in Python")
    other = new_tab(tab.page.url.split("/", 3)[3])
    other.see("The same in Python")
    names = other.run_python_lines()
    assert np.isnan(names["X"]).any()
    assert names["result"].verdict == tab.headline.inner_text()


@pytest.mark.parametrize(("path", "title"), FIRST_CHARTS.items())
def test_each_page_takes_four_ways_and_constraints_by_mode(new_tab, path, title):
    tab = new_tab(f"{path}?tensor=IL-2+(4-way)&trials=4&budget=20&nonnegative=true&unimodal=3")
    tab.wait_for(title)
    expect(tab.page.get_by_role("alert")).to_have_count(0)
    if path not in ("method", "data"):
        assert "unimodal=(False, False, True, False)" in tab.python_lines()
        assert "uintic" not in tab.page.get_by_test_id("stMain").inner_text()


def test_on_a_phone_no_column_of_a_table_is_out_of_sight(new_tab):
    tab = new_tab("?trials=9", size=(390, 844), color_scheme="dark")
    tab.see("The same in Python")
    assert tab.page.locator(".mals-table").evaluate("e => e.scrollWidth <= e.clientWidth")
    # A hover label's name stands on the paper's colour, which must not be the ink's.
    assert tab.wait_for("Convergence", "plot.layout.paper_bgcolor") < "#3"


@pytest.mark.parametrize("form", ["SVG", "PNG"])
def test_a_chart_downloads_on_white_with_its_legend(new_tab, form):
    tab = new_tab("?trials=9", color_scheme="dark")
    tab.settled()
    tab.chart("Convergence").hover()
    image = tab.download(f"Download as {form}")
    if form == "SVG":
        assert all(
            part in image for part in (b">MALS<", b"fill: rgb(255, 255, 255)", b"rgb(49, 51, 62)")
        )
    else:
        assert struct.unpack(">I", image[16:20])[0] >= 2880


def test_the_samples_are_found_in_any_mode_and_can_be_chosen(new_tab):
    recipe = mc.Fluorescence((5, 30, 20), 2)
    frame = long_frame(recipe.tensor()).assign(ex=lambda f: 250 + 5 * f.ex)
    tab = new_tab("model?tensor=Upload&rank=2&scan=2&tab=Halves")
    tab.see("Upload a tensor of your own")
    tab.upload({"a.csv": frame[["em", "ex", "sample", "signal"]].to_csv(index=False).encode()})
    tab.see("There are 5 samples")
    tab.select("Samples", "ex")
    tab.see("three splits along ex")
    assert "mc.split_half(X, 2, mode=1," in tab.python_lines()

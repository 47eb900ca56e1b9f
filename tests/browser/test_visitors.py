"""Uploads, links and users' text."""

import io
import re

import numpy as np
import pytest
import xarray as xr
from playwright.sync_api import expect

import mals_core as mc
from mals_app.files.tables.options import TableOptions
from mals_app.upload import Upload
from tests.files.writers import WRITERS, long_frame, saved_to_path

TENSOR = mc.RandomTensor((6, 7, 5), rank=3, noise=0).tensor()


def uploaded(new_tab, files, path=""):
    tab = new_tab(f"{path}?budget=100")
    tab.page.locator(".mals-chart").first.wait_for()
    tab.upload(files)
    tab.see("6×7×5")
    return tab


def final_verdict(tab):
    """Neither that of the paper's tensor, which was there first, nor one from on the way."""
    expect(tab.headline).to_have_text(re.compile(r"^M?ALS got below \S+e-8 "))
    tab.see("The same in Python")
    return tab.headline.inner_text()


def test_an_upload_is_raced_and_outlives_a_damaged_one(new_tab):
    files = WRITERS["mat v5"](TENSOR)
    tab = uploaded(new_tab, files)
    verdict = final_verdict(tab)
    tab.see("The best trial explains 100.000%")
    tab.upload({"cut.mat": files["a.mat"][:300]})
    expect(tab.page.get_by_role("alert")).to_contain_text("cut.mat")
    tab.see("a.mat · 6×7×5")
    expect(tab.headline).to_have_text(verdict)


@pytest.mark.parametrize(
    ("value", "cause"), [(np.inf, "Inf"), (np.nan, "missing"), (0, "zeros"), (1e200, "unit")]
)
def test_a_file_that_cannot_be_fitted_replaces_nothing(value, cause):
    refused = Upload.of(WRITERS["npy"](np.full((2, 3, 4), value)), TableOptions())
    assert not refused.datasets
    assert cause in refused.refusal


def test_a_refusal_is_in_view_and_the_previous_upload_comes_back(new_tab):
    tab = new_tab("data", size=(1366, 625))
    tab.select("Tensor", "Upload")
    tab.see("Upload a tensor of your own")
    expect(tab.page.get_by_role("alert")).to_have_count(0)
    for tensor, shape in (TENSOR, "6×7×5"), (TENSOR[1:], "5×7×5"):
        tab.upload(WRITERS["npy"](tensor))
        expect(tab.headline).to_contain_text(shape)
    tab.upload(WRITERS["npy"](0 * TENSOR))
    expect(tab.page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(tab.headline).to_contain_text("5×7×5")
    tab.press("Bring back")
    expect(tab.headline).to_contain_text("6×7×5")


def test_an_unclear_table_opens_with_its_question_and_the_answer_is_its_own(new_tab):
    frame = long_frame(np.arange(990.0, 1200).reshape(TENSOR.shape))
    files = {
        "a.tsv": frame.astype({"em": int}).to_csv(sep="\t", float_format="{:,.0f}".format).encode()
    }
    tab = new_tab("?budget=20")
    tab.see("Done")
    tab.upload(files)
    expect(tab.page.get_by_role("alert")).to_contain_text("“1,000” could be 1000")
    tab.select("Decimal mark", "point")
    tab.see("Values from 990 to 1199")
    expect(tab.page.locator(".mals-grid td.value").first).to_have_text("990")
    tab.go("Compare")
    assert "TableOptions(decimal='.')" in tab.python_lines()
    assert "decimal='.'" in tab.handed_in().read("settings.json").decode()
    tab.upload(files)
    expect(tab.page.get_by_role("alert")).to_contain_text("“1,000” could be 1000")


def test_a_reading_follows_the_address_and_holds_for_its_own_file_alone(new_tab):
    def table(first):
        frame = long_frame((first + np.arange(TENSOR.size).reshape(TENSOR.shape)) / 1000)
        text = frame.astype({"em": int, "ex": int}).to_csv(index=False, float_format="%.3f")
        return {"a.csv": text.encode()}

    tab = uploaded(new_tab, table(1000), "data")
    tab.choose("How it was read")
    tab.select("Decimal mark", "comma")
    tab.see("Values from 1000 to 1209")
    tab.page.wait_for_url(re.compile("reading="))
    link = tab.page.url.removeprefix(f"{tab.url}/")
    tab.go("Model")
    tab.wait_for("Loadings")
    tab.go("Data")
    tab.select("Decimal mark", "point")
    tab.see("Values from 1 to 1.209")
    tab.settled()
    tab.page.go_back()
    tab.wait_for("Loadings")
    tab.page.go_back()
    tab.see("Values from 1000 to 1209")
    for first, expected in (1000, "1000 to 1209"), (2000, "2 to 2.209"):
        other = new_tab(link)
        other.see("a link does not carry the file")
        other.upload(table(first))
        other.see(f"Values from {expected}")


def test_an_upload_is_brought_back_with_the_array_that_was_chosen(new_tab):
    def arrays(**named):
        np.savez(file := io.BytesIO(), **named)
        return {"a.npz": file.getvalue()}

    tab = uploaded(new_tab, arrays(N=TENSOR, P=TENSOR[1:]), "data")
    tab.select("Array or value column", "P")
    expect(tab.headline).to_contain_text("5×7×5")
    tab.upload(arrays(P=TENSOR[2:], K=TENSOR[3:]))
    expect(tab.headline).to_contain_text("4×7×5")
    tab.select("Array or value column", "K")
    expect(tab.headline).to_contain_text("3×7×5")
    tab.press("Bring back")
    expect(tab.headline).to_contain_text("5×7×5")


def test_labels_that_are_not_unicode_show_their_encoding(new_tab):
    text = long_frame(TENSOR).replace({"s5": "Łódź"}).to_csv(index=False)
    tab = uploaded(new_tab, {"a.csv": text.encode("cp1250")}, "data")
    tab.see("£ódŸ")
    tab.select("The labels are read as", "Central European")
    tab.see("Łódź")


def test_a_link_made_on_an_upload_asks_for_the_file(new_tab):
    owner = uploaded(new_tab, WRITERS["npy"](TENSOR))
    verdict = final_verdict(owner)
    other = new_tab(owner.page.url.split("/", 3)[3])
    other.see("a link does not carry the file")
    expect(other.page.locator(".mals-chart")).to_have_count(0)
    other.upload(WRITERS["npy"](TENSOR))
    expect(other.headline).to_have_text(verdict)


@pytest.mark.parametrize(("query", "count"), [("", "200"), ("&trials=1000", "1,000")])
def test_a_large_file_that_was_asked_for_gets_fewer_trials_or_the_links(new_tab, query, count):
    tab = new_tab(f"?tensor=Upload&budget=5{query}")
    tab.see("a link does not carry the file")
    tab.upload(WRITERS["npy"](mc.Fluorescence().tensor()))
    expect(tab.headline).to_contain_text(f"of {count} trials")


def test_a_european_table_keeps_its_labels(new_tab):
    text = long_frame(TENSOR).to_csv(sep=";", decimal=",", index=False)
    tab = uploaded(new_tab, {"eem.csv": f"Messung März\n\n{text}".encode("cp1252")}, "data")
    assert tab.wait_for("A slice of the data", "plot.layout.yaxis.title.text == 'em'")
    tab.see(f"Values from {TENSOR.min():.5g} to {TENSOR.max():.5g}")


def test_a_fourth_way_is_kept_until_the_user_reduces_it(new_tab):
    tab = new_tab("data")
    tab.wait_for("A slice of the data")
    tab.upload(WRITERS["npy"](np.stack([TENSOR, 3 * TENSOR], axis=3)))
    expect(tab.headline).to_contain_text("6×7×5×2")
    tab.see(f"Values from {3 * TENSOR.min():.5g}")
    tab.expand("Keep or reduce the 4 ways")
    tab.select("From mode 4 take", "the mean")
    tab.see(f"Values from {2 * TENSOR.min():.5g}")


def test_names_and_labels_stay_text(new_tab):
    marked = "<a href='x'>a</a> ![i](x.png) **b** $c$ :red[d]"
    labels = [f"{number}{marked}" for number in range(6)]
    array = xr.DataArray(TENSOR, {"<a href='y'>n<br>": labels}, ["<a href='y'>n<br>", "*j*", "k"])
    (data,) = saved_to_path("a.nc", lambda p: array.to_netcdf(p, engine="h5netcdf")).values()
    name = "![i](x.png) <img src=x> **b**.nc"
    tab = uploaded(new_tab, {name: data}, "data")
    for page, title in ("Data", "A slice of the data"), ("Model", "Residual and leverage"):
        tab.go(page)
        if page == "Model":
            tab.choose("Fit")
        tab.wait_for(title)
        expect(tab.page.get_by_test_id("stMain")).to_contain_text(name)
        tab.see(labels[0])
        assert not tab.page.locator(
            "img[src^=x], .mals-chart a[href], .mals-chart a[*|href]"
        ).count()
        assert not tab.page.locator("strong:text-is('b'), em:text-is('j'), .katex").count()


@pytest.mark.parametrize(
    "query",
    [
        "trials=99999999&rank=101&budget=1000000000&theta=720",
        "trials=-1&rank=0&theta=nan&tol=inf&threshold=nan&seed=-3&search_radius=nan",
        "tensor=Nope&baseline=<b>&start=x&prep=[[[&search_patience=1e99&noise=nan",
    ],
)
def test_hand_edited_links_fall_back_to_the_defaults(new_tab, query):
    usual, edited = new_tab(), new_tab(f"?{query}")
    usual.see("The same in Python")
    edited.see("The same in Python")
    assert edited.python_lines() == usual.python_lines()


def test_settings_past_the_memory_limit_are_refused(new_tab):
    tab = new_tab("?trials=10000&budget=10000")
    expect(tab.page.get_by_role("alert")).to_contain_text("GB")

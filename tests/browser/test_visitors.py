"""Uploads, links and users' text."""

import re

import numpy as np
import pytest
import xarray as xr
from playwright.sync_api import expect

import mals_core as mc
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
        tab.wait_for(title)
        expect(tab.headline).to_contain_text(name)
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

"""The Arena page, and users' own methods."""

import io
import re

import pandas as pd
import pytest

from tests.browser.harness import LAUNCHER, server

SMALL = "problems=swamp,gaps&arena_trials=20&arena_budget=60"


def test_an_entrant_of_ones_own_through_link_table_python_and_compare(new_tab):
    tab = new_tab(f"arena?{SMALL}&methods=ALS,LM&challenger=LM&search_first=true&lm_damping=3")
    tab.see("The same in Python")
    tab.expand("Problems, methods and trials")
    tab.press("Enter the sidebar's challenger")
    tab.page.wait_for_url(lambda url: "entrants=" in url)
    tab = new_tab(tab.page.url.removeprefix(f"{tab.url}/").replace("lm_damping=3", "lm_damping=9"))
    tab.see("The same in Python")
    table = pd.read_csv(io.BytesIO(tab.download("Download CSV"))).set_index(["problem", "method"])
    entrant = "Search + LM (damping 3)"
    assert table.state["Spectra with gaps", entrant] == "not applicable"
    rate = table.rate["Swamp", entrant]
    assert rate > 0
    assert tab.run_python_lines()["found"].rates["swamp"][entrant].value == rate
    tab.click_point("Success rates", 2, 0)
    tab.see(f"Search + LM got below 1e-6 in {rate:.0%} of 20 trials")


def test_another_angle_is_offered_as_a_row_of_its_own(new_tab):
    tab = new_tab("arena?problems=paper&methods=ALS,MALS&arena_trials=5&arena_budget=9&theta=10")
    tab.press("Add it as a row")
    tab.page.wait_for_url(re.compile("own=true"))
    tab.settled()
    assert "PaperTensor(theta=0.1745" in tab.python_lines()
    assert not tab.page.get_by_text("Add it as a row").count()


def test_opening_a_cell_keeps_the_preparation_of_the_tensor_that_is_left(new_tab):
    tab = new_tab("data?tensor=IL-2&problems=swamp&methods=ALS&arena_trials=5&arena_budget=9")
    tab.enter("Values above", 0.5)
    tab.see("values above 0.5 missing")
    tab.go("Arena")
    tab.see("The same in Python")
    tab.press("Open on Compare")
    tab.page.wait_for_url(re.compile("tensor=Swamp"))
    tab.settled()
    tab.select("Tensor", "IL-2")
    tab.see("values above 0.5 missing")


def test_a_cells_threshold_holds_for_its_race_alone(new_tab):
    tab = new_tab(
        "arena?problems=paper&methods=ALS,LM&arena_trials=5&arena_budget=9"
        "&own=true&tensor=Fluorescence&problem=Yours:+Synthetic+fluorescence"
    )
    tab.see("The same in Python")
    table = pd.read_csv(io.BytesIO(tab.download("Download CSV")))
    tab.press("Open on Compare")
    tab.see("The threshold is the Arena's")
    tab = new_tab(tab.settled()["address"].removeprefix(f"{tab.url}/"))
    assert tab.run_python_lines()["result"].threshold == pytest.approx(table.threshold.iloc[-1])
    tab.enter("Rank", 4)
    tab.page.wait_for_url(re.compile("rank=4"))
    assert "threshold" not in tab.settled()["address"]
    assert not tab.page.get_by_text("The threshold is the Arena's").count()


def test_a_file_of_methods_is_offered_on_every_page(new_tab):
    command = (*LAUNCHER[:-1], "--methods", "examples/my_methods.py", "--port")
    with server(command) as (url, _):
        own = "challenger=Relaxed als&trials=10&budget=20&relaxed_als_relaxation=2.5"
        tab = new_tab(f"?{own}", url)
        tab.see("The cost of Relaxed als rose in 10 of its trials")
        tab.see("its seconds are not comparable")
        tab.open(f"tune?{own}&cell_trials=5&vary=Relaxed als relaxation").see("The same in Python")
        tab.open("arena?problems=paper&arena_trials=5&arena_budget=9").see("The same in Python")
        assert "own['relaxed_als']()" in tab.python_lines()
        tab.page.goto("about:blank")


def test_on_a_phone_a_swipe_scrolls_the_grid_and_a_tap_opens_a_cell(new_tab):
    tab = new_tab(
        "arena?problems=paper,easy&arena_trials=3&arena_budget=5", size=(390, 844), has_touch=True
    )
    tab.settled()
    tab.see("more →")
    box, browser = (
        tab.chart("Success rates").bounding_box(),
        tab.page.context.new_cdp_session(tab.page),
    )
    y = box["y"] + 85
    for kind, x in ("Start", 300), *(("Move", x) for x in range(280, 100, -20)), ("End", None):
        points = [{"x": x, "y": y}] if x else []
        browser.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    assert "/arena" in tab.settled()["address"]
    assert tab.chart("Success rates").bounding_box()["x"] < box["x"] - 100
    tab.page.touchscreen.tap(200, y)
    tab.wait_for("Convergence")

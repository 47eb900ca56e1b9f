import json
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import mals_core as mc
from tests.browser.harness import LONG_RUN
from tests.files.writers import WRITERS

MEDIAN_END = "plot._fullData.at(-1).x.at(-1)"


def test_opens_running_with_verdict_and_curves_in_view(new_tab):
    tab = new_tab()
    tab.see("Done")
    expect(tab.headline).to_have_text(re.compile("MALS got below 1e-3 in .* 1,000 .* MALS wins"))
    for title in "Convergence", "Final costs", "Step landscape":
        tab.wait_for(title)
    expect(tab.headline).to_be_in_viewport(ratio=1)
    expect(tab.chart("Convergence")).to_be_in_viewport(ratio=1)
    assert tab.run_python_lines()["result"].verdict == tab.headline.inner_text()


def test_curves_grow_in_place_and_stop_keeps_them(new_tab):
    tab = new_tab(LONG_RUN)
    first = tab.wait_for("Convergence", MEDIAN_END)
    tab.wait_for("Convergence", "plot.marked = true")
    tab.zoom("Convergence")
    zoom = tab.wait_for(
        "Convergence", "plot.layout.xaxis.range[1] < 2500 && plot.layout.xaxis.range"
    )
    later = tab.wait_for("Convergence", MEDIAN_END)
    tab.wait_for("Convergence", f"{MEDIAN_END} > {max(first, later)}")
    assert tab.wait_for("Convergence", "plot.marked && plot.layout.xaxis.range") == zoom

    tab.press("Stop")
    tab.see("Stopped")
    expect(tab.offered("Download all")).to_be_visible()
    kept = tab.headline.inner_text()
    tab.page.wait_for_timeout(700)
    assert tab.headline.inner_text() == kept
    settings = json.loads(tab.handed_in().read("settings.json"))
    assert not settings["finished"]
    assert f"By iteration {settings['compared_at_iteration']:,}," in kept
    exec(tab.handed_in().read("reproduce.py"), names := {})
    assert names["result"].verdict == kept
    tab.go("Line search")
    tab.see(f"Outcome by iteration {settings['compared_at_iteration']:,} (stopped)")


def test_moving_theta_cancels_the_run_and_reaches_the_url(new_tab):
    tab = new_tab(LONG_RUN)
    expect(tab.headline).to_contain_text("below 1e-3")
    tab.nudge("Angle θ", "ArrowLeft")
    expect(tab.headline).to_contain_text("below 8.404e-4")
    expect(tab.page).to_have_url(re.compile("theta=2.75"))
    tab.page.reload()
    expect(tab.headline).to_contain_text("below 8.404e-4")


def test_an_upload_during_a_run_takes_over(new_tab):
    tab = new_tab(LONG_RUN)
    tab.wait_for("Convergence", f"{MEDIAN_END} > 50")
    tab.upload(WRITERS["npy"](mc.RandomTensor().tensor()))
    expect(tab.headline).to_contain_text(re.compile(r"below \S+e-8 "))
    expect(tab.page).to_have_url(re.compile("tensor=Upload"))


def test_a_change_of_view_or_page_recomputes_nothing(new_tab):
    tab = new_tab()
    tab.upload(WRITERS["npy"](mc.RandomTensor().tensor()))  # no other visitor shares this run
    expect(tab.headline).to_have_text(re.compile(r"^M?ALS got below \S+e-8 "))
    tab.settled()
    table = tab.page.locator(".mals-table")
    with_its_seconds = table.inner_text()
    tab.choose("Share below threshold")
    tab.wait_for("Convergence", "plot.layout.yaxis.title.text.startsWith('Trials below')")
    tab.go("Data")
    tab.wait_for("A slice of the data")
    tab.go("Compare")
    tab.see("Done")
    expect(table).to_have_text(with_its_seconds, use_inner_text=True)


def test_the_download_holds_the_run(new_tab):
    tab = new_tab("?trials=40&budget=60&seed=5")
    archive = tab.handed_in()
    runs = mc.fit(mc.paper_tensor(), 3, method="mals", trials=40, max_iter=60, seed=5)
    trials = pd.read_csv(archive.open("trials.csv")).query("method == 'MALS'")
    history = pd.read_csv(archive.open("history_challenger.csv"), index_col="trial")
    np.testing.assert_allclose(trials.cost, runs.costs)
    np.testing.assert_allclose(history.ffill(axis=1), runs.history)
    settings = json.loads(archive.read("settings.json"))
    assert (settings["seed"], settings["version"]) == (5, mc.__version__)
    assert archive.read("verdict.txt").decode().startswith(tab.headline.inner_text())
    assert archive.read("figures.html").count(b"<h2>") == 4


def test_a_pin_stays_beside_the_next_result(new_tab):
    tab = new_tab("?trials=100")
    tab.see("Done")
    tab.press("Pin")
    tab.wait_for("Pinned from Compare")
    tab.enter("Trials", 150)
    expect(tab.headline).to_contain_text("of 150 trials")
    tab.see(re.compile("Pinned: .* of 100 trials"))
    tab.press("Unpin")
    expect(tab.chart("Pinned from Compare")).to_have_count(0)


def test_a_click_on_a_curve_replays_its_trial(new_tab):
    tab = new_tab("?trials=30")
    tab.see("The same in Python")
    tab.wait_for("Convergence", "plot.on('plotly_hover', e => window.under = e.points[0]) && 1")
    lowest = """(({x, y}) => {
        const at = y.reduce((at, cost, i) => x[i] < 400 && cost < y[at] ? i : at, 0);
        return [x[at], y[at]];
    })(plot._fullData[3])"""
    tab.click_point("Convergence", *tab.wait_for("Convergence", lowest))
    tab.wait_for("The plane")
    assert f"trial={tab.page.evaluate('window.under.customdata'):g}," in tab.python_lines()


def test_the_url_keeps_hidden_settings_and_back_leaves_the_page(new_tab):
    tab = new_tab("data?budget=80&trials=30")
    tab.wait_for("A slice of the data")
    tab.go("Compare")
    tab.see("The same in Python")
    expect(tab.page).to_have_url(re.compile(r"/\?.*budget=80"))
    tab.select("Tensor", "Fluorescence")
    tab.see("Shape, true rank and noise")
    tab.page.go_back()
    expect(tab.headline).to_contain_text("The paper's tensor · 2×3×3")
    expect(tab.page).to_have_url(re.compile("budget=80"))


def test_folded_settings_are_not_sent_and_still_hold(new_tab):
    tab = new_tab("?trials=9&budget=33")
    tab.settled()
    expect(tab.page.get_by_label("Budget", exact=True)).to_have_count(0)
    expect(tab.page.get_by_test_id("stCode")).to_have_count(0)
    tab.expand("Run settings")
    expect(tab.page.get_by_label("Budget", exact=True)).to_have_value("33")
    tab.page.get_by_label("Seed", exact=True).fill("4")
    tab.expand("Run settings", to_open=False)
    expect(tab.page).to_have_url(re.compile("budget=33&seed=4"))
    tab.settled()
    lines = tab.python_lines()
    assert all(part in lines for part in ("max_iter=33", "seed=4"))
    assert tab.python_lines() == lines


def test_the_keyboards_focus_stays_where_a_button_was(new_tab):
    tab = new_tab(LONG_RUN)
    tab.wait_for("Convergence", MEDIAN_END)
    for pressed, focused in ("Stop", "Run again"), ("Pin", re.compile("Pin|Unpin")):
        tab.page.get_by_role("button", name=pressed).first.press("Enter")
        tab.settled()
        expect(tab.page.locator(":focus")).to_contain_text(focused)


def test_a_chart_out_of_sight_is_drawn_when_it_is_reached_or_the_run_ends(new_tab):
    tab = new_tab(LONG_RUN, size=(390, 600))
    is_current = "plot.shown.endsWith(plot.wanted.figure)"
    tab.see("Running")
    tab.chart("Final costs").scroll_into_view_if_needed()
    tab.wait_for("Final costs", f"plot.data.length && {is_current}")
    tab.page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    tab.wait_for("Final costs", "plot.isOutOfSight && (window.seen = new Set())")
    tab.wait_for("Final costs", "window.seen.add(plot.wanted.figure).size > 4")
    drawn = "[...window.seen].slice(2).map((figure) => plot.shown.endsWith(figure))"
    assert not any(tab.wait_for("Final costs", drawn))
    tab.press("Stop")
    tab.see("Stopped")
    tab.wait_for("Final costs", f"plot.isOutOfSight && {is_current}")

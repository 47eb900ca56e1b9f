"""Each exercise's link is opened, and its answer checked against what that page hands in."""

import re

import pandas as pd
import pytest

from mals_app.lesson.exercises import EXERCISES


def outcome(new_tab, query):
    tab = new_tab(f"?{query}")
    archive = tab.handed_in()
    trials = pd.read_csv(archive.open("trials.csv")).groupby("method")
    return trials.success.mean(), archive.read("verdict.txt").decode(), trials


def the_medians_hide_it(new_tab, query):
    rates, _, trials = outcome(new_tab, query)
    medians = trials.cost.median()
    assert 1 / 1.2 < medians["MALS"] / medians["ALS"] < 1.2
    assert rates.max() < 0.5
    assert 1.7 < rates["MALS"] / rates["ALS"] < 2.4


def one_reading_decides(new_tab, query):
    along, verdict, _ = outcome(new_tab, query)
    assert "along Y" in verdict
    assert abs(along["MALS"] - along["ALS"]) < 0.05
    toward, *_ = outcome(new_tab, query.replace("along", "toward"))
    assert toward["MALS"] - toward["ALS"] > 0.1


def where_mals_does_not_help(new_tab, query):
    rates, verdict, _ = outcome(new_tab, query)
    assert rates.min() > 0.9
    assert "; ALS gets there sooner" in verdict
    assert float(verdict.split("alone explained ")[1].split("%")[0]) < 10


def the_control(new_tab, query):
    rates, verdict, _ = outcome(new_tab, query)
    assert set(rates.index) == {"Best-of-n", "MALS"}
    assert "MALS wins" in verdict


def the_real_rival(new_tab, query):
    rates, *_ = outcome(new_tab, query)
    assert rates["LM"] > 0.95
    assert rates["MALS"] < 0.35


def one_tensor_is_not_the_field(new_tab, query):
    tab = new_tab(f"arena?{query}")
    tab.see("The same in Python")
    assert tab.headline.inner_text().startswith("LM is among the best on 2 of 2 problems")
    assert "MALS beats ALS on Paper, and" in tab.headline.inner_text()


def defaults_are_a_choice(new_tab, query):
    tab = new_tab(f"tune?{query}")
    verdict = tab.page.get_by_text("On the fresh seed 1").inner_text()
    tuned, untuned = map(int, re.findall(r"(\d+)%", verdict))
    assert tuned > 40
    assert 25 < untuned < 35
    tab.press("Apply to the sidebar")
    tab.page.wait_for_url(lambda url: "search_radius=" in url and "find=" not in url)


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.title)
def test_the_answer_is_true(new_tab, exercise):
    check = globals()[exercise.title.lower().replace(" ", "_")]
    check(new_tab, exercise.query)

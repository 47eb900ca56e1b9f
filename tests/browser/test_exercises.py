"""Each exercise's link is opened, and its answer checked against what that page hands in."""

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


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.title)
def test_the_answer_is_true(new_tab, exercise):
    check = globals()[exercise.title.lower().replace(" ", "_")]
    check(new_tab, exercise.query)

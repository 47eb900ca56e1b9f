"""Tune's page, hover, recommendation and CSV tell one story."""

import io
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

import mals_core as mc
from mals_app.datasets import Dataset
from mals_app.figures import search
from mals_app.figures import study as figures
from mals_app.figures.scales import on_same_scales
from mals_app.figures.style import colour, faded
from mals_app.files.downloads.study_table import study_table
from mals_app.text import snippets
from mals_app.text import study as words
from mals_app.text.dials import dials_of
from mals_app.work import DASK_VARIABLE, batches, cluster
from mals_core.computation import drain
from mals_core.racing import METRICS, studying

EASY = Dataset.of_recipe("=easy", mc.RandomTensor(rank=1, noise=0.1))
RACE = mc.Race(EASY.data, 1, trials=60, max_iter=50)
GRID = {"theta": [0.5, 1.0], "search.radius": [0.1, 0.3]}
DIALS = [dial for dial in dials_of(RACE) if dial.name in GRID]
FOUND = mc.study(RACE, GRID)


@pytest.mark.parametrize("metric", METRICS)
def test_the_csv_names_the_winners_that_the_page_counts(metric):
    table = pd.read_csv(io.StringIO(study_table(EASY, FOUND, metric, is_partial=False)))
    assert table.winner.value_counts().to_dict() == FOUND.wins(metric)
    assert table.confirming_seed.dropna().tolist() == [1]
    assert (table.tensor[0], table.partial[0]) == ("'=easy", False)


def test_the_page_points_to_the_measure_with_a_difference():
    text = words.recommendation(FOUND, DIALS, "difference", "done")
    assert "no cell has a clear difference. But under **Iterations** ALS wins in 4 of 4" in text


def test_where_the_challenger_is_slower_the_map_has_the_baselines_colour_and_no_best_cell():
    maps = [t for t in figures.study(FOUND, DIALS, "iterations")["data"] if t["type"] == "heatmap"]
    (filled,) = [trace for trace in maps if np.isfinite(trace["z"]).any()]
    assert filled["colorscale"][1][1] == faded(colour("ALS"), 0.75)
    assert "Best cell" not in words.recommendation(FOUND, DIALS, "iterations", "done")


@pytest.mark.parametrize("found", [FOUND, replace(FOUND, cells=FOUND.cells[:3], confirmed={})])
def test_the_script_prints_the_cells_of_a_finished_or_stopped_study(found, capsys):
    exec(snippets.study(EASY, RACE, found, None, "iterations"), {})
    shown = [*found.cells, *([found.confirmed["iterations"]] if found.confirmed else [])]
    expected = [f"{cell.values} {cell.judgements['iterations'].sentence}" for cell in shown]
    assert capsys.readouterr().out.splitlines() == expected


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("max_iter", "500, 1,500", None),
        ("theta", "2,5", None),
        ("max_iter", "50,100;200", (50, 100, 200)),
        ("rank", "2,5", (2, 5)),
        ("noise", "0.05,0.2, 1", (0.05, 0.2, 1)),
    ],
)
def test_values_are_understood_or_refused_as_ambiguous(name, text, values):
    (dial,) = [dial for dial in dials_of(mc.Race()) if dial.name == name]
    if values:
        assert dial.parse(text) == values
    else:
        with pytest.raises(mc.InputError, match="could be"):
            dial.parse(text)


def test_a_method_that_cannot_take_the_constraint_is_refused_at_once():
    with pytest.raises(mc.InputError, match="LM cannot keep"):
        next(studying(mc.Race(challenger=mc.Contender(mc.LM()), nonnegative=True), {"rank": [2]}))


def test_pinned_and_live_figures_share_their_scales():
    pinned, live = on_same_scales(
        *(search.landscape(mc.replay(unit * mc.paper_tensor(), 3)[0].line) for unit in (1, 2))
    )
    assert pinned["layout"]["yaxis"]["range"] == live["layout"]["yaxis"]["range"]


def test_the_step_slider_has_round_ends():
    for seen in mc.replay(mc.paper_tensor(), 3, trial=7):
        low, high, _, decimals = search.step_scale(seen.line)
        assert max(len(repr(end).partition(".")[2]) for end in (low, high)) <= max(1, decimals)


def test_a_dask_scheduler_without_workers_leaves_the_study_to_the_server(monkeypatch, caplog):
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as empty:
        monkeypatch.setenv(DASK_VARIABLE, empty.scheduler_address)
        looks = list(filter(None, batches.study(EASY, RACE, {"rank": (1,)}, None).start()))
        cluster._clients.pop().close()
    assert looks[-1]().note == cluster.LOST
    assert len(looks[-1]().value.cells) == 1
    assert "no workers" in caplog.text


def test_a_study_has_nothing_to_show_until_its_first_cell():
    steps = batches.study(EASY, RACE, {"rank": (1, 2)}, None).start()
    shown = [look().value for look in steps if look]
    assert shown[0] is None
    assert all(found.cells for found in shown if found)


def test_a_study_goes_on_when_its_last_worker_has_left(monkeypatch):
    monkeypatch.setattr(cluster, "LOOK_INTERVAL", 0.1)
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as local:
        monkeypatch.setenv(DASK_VARIABLE, local.scheduler_address)
        drain(cluster.connecting()).shutdown()
        nthreads = (client := cluster._clients[0]).nthreads

        def once_more():
            """The worker leaves just after the study has seen it."""
            del client.nthreads
            found = nthreads()
            local.scale(0)
            while nthreads():
                time.sleep(0.05)
            return found

        client.nthreads = once_more
        looks, until = [], time.monotonic() + 60
        for look in batches.study(EASY, RACE, {"rank": (1, 2)}, None).start():
            looks += [look] if look else []
            assert time.monotonic() < until
        cluster._clients.pop().close()
    assert (len(looks[-1]().value.cells), looks[-1]().note) == (2, cluster.LOST)

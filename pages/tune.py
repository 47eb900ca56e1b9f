"""Tune: the race over a grid of one or two parameters."""

from dataclasses import replace
from functools import partial

import streamlit as st

import mals_core as mc
from mals_app import readings, reports, snippets
from mals_app.figures import study as figures
from mals_app.figures import style
from mals_app.parameters import Parameter, parameters_of
from mals_app.ui import chart, frame, live, sidebar, widgets
from mals_app.ui.session import open_page
from mals_app.work import orders
from mals_core.tuning import METRICS

NOTHING = "Nothing"
VIEWS = {
    "Difference": "difference",
    "Success": "rate",
    "Iterations": "iterations",
    "Seconds": "seconds",
}

setup = frame.setup()
known = {parameter.label: parameter for parameter in parameters_of(setup.race)}


def pick_grid() -> tuple[list[Parameter], list[str], int]:
    of_methods = [label for label, parameter in known.items() if "." in parameter.name]
    has_angle = "Angle θ" in known
    default = "Angle θ" if has_angle else next(iter(of_methods), "Budget")
    picked, texts = [], []
    columns = st.columns([3, 4, 3, 4, 2])
    label = columns[0].selectbox(
        "Vary", known, list(known).index(default), **widgets.linked("vary")
    )
    others = [NOTHING, *(other for other in known if other != label)]
    second = next((other for other in of_methods if has_angle and other in others), NOTHING)
    also = columns[2].selectbox("And", others, others.index(second), **widgets.linked("and"))
    for chosen, column in ((label, columns[1]), (also, columns[3])):
        if parameter := known.get(chosen):
            picked.append(parameter)
            key = f"values_{parameter.key}"
            texts.append(
                column.text_input("Values", parameter.suggestion, 200, **widgets.linked(key))
            )
    with columns[4]:
        affordable = max(2, sidebar.affordable_trials(setup.dataset) // 5)
        trials = widgets.number(
            "Trials a cell",
            1,
            sidebar.MOST_TRIALS,
            affordable,
            f"cell_trials{'' if affordable == 200 else affordable}",
        )
    return picked, texts, trials


def recommendation(found: mc.Study, metric: str) -> str:
    best, again = found.best(metric), found.confirmed.get(metric)
    if not best or not again:
        return (
            "No cell has a value to recommend it by."
            if found.confirmed or (not watch.running and not watch.stopped)
            else "The best cell is named once it has been run again."
        )
    measure = METRICS[metric]
    where = ", ".join(
        f"{p.label} {p.text(value)}" for p, value in zip(picked, best.values, strict=True)
    )
    value, low, high = (figures.value_text(metric, v) for v in measure.estimate(again.comparison))
    first = figures.value_text(metric, measure.estimate(best.comparison).value)
    return (
        f"**Best cell: {where}**, with {first}. The best of many is partly luck, so it was run again "
        f"on a fresh seed: expect **{value}** ({low} to {high}). There, {again.comparison.verdict}"
    )


def the_study() -> None:
    found = watch.latest.value
    controls, progress = st.columns([3, 2], vertical_alignment="center")
    with controls:
        metric = VIEWS[widgets.switch("Measure", list(VIEWS), "measure")]
    with progress:
        live.status("study", watch)
    figure = None
    if found and found.cells:
        figure = (
            figures.heatmap(found, picked, metric)
            if len(picked) == 2
            else figures.lines(found, picked[0], metric)
        )
    with widgets.beside_pin("Tune", 400) or st.container():
        place = chart.show(
            figure or style.waiting("Computing…" if watch.running else "No results"),
            "Study",
            400,
            clickable=True,
        )
    if not found:
        return
    if place is not None:
        cell = found.cells[int(place)]
        values = {p.key: p.in_sidebar(value) for p, value in zip(picked, cell.values, strict=True)}
        open_page("compare", trials=race.trials, **values)

    challenger, baseline = race.challenger.label, race.baseline.label
    subject = (
        f"{challenger} minus {baseline}"
        if metric == "difference"
        else challenger
        if len(picked) == 2
        else "95% intervals"
    )
    failures = "" if METRICS[metric].higher_is_better else ", the failed trials' work included"
    unclear = "Grey cells in brackets" if len(picked) == 2 else "Open markers"
    title = f"{METRICS[metric].label} ({subject}{failures})"
    st.caption(
        f"{title}. {unclear} have no clear difference between the methods. Click one to open it on Compare."
    )
    st.markdown(recommendation(found, metric))
    with st.container(horizontal=True):
        widgets.pin_button(
            "Tune", f"{title}. {readings.settings_text(setup.dataset, race)}", figure
        )
        st.download_button(
            "Download CSV",
            partial(reports.study_table, found),
            "study.csv",
            icon=":material/download:",
            on_click="ignore",
            disabled=watch.running,
        )


picked, texts, trials = pick_grid()
grid = {
    parameter.name: parameter.parse(text) for parameter, text in zip(picked, texts, strict=True)
}
race = replace(setup.race, trials=trials)
watch = live.start("study", orders.study(setup.dataset, race, grid, setup.threshold), race.data)
live.follow(the_study, watch, interval=0.3)
widgets.python_lines(snippets.study(setup.dataset, race, grid, setup.threshold))

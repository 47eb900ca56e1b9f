"""Tune: the race over a grid of one or two settings."""

from dataclasses import replace
from functools import partial

import streamlit as st

from mals_app.figures import study as figures
from mals_app.figures import style
from mals_app.files.downloads import reports
from mals_app.text import snippets
from mals_app.text.dials import Dial, dials_of
from mals_app.text.race import settings_text
from mals_app.text.study import recommendation, study_title
from mals_app.ui import chart, controls, frame, live, sidebar, widgets
from mals_app.ui.address import open_page
from mals_app.work import orders

NOTHING = "Nothing"
VIEWS = {
    "Difference": "difference",
    "Success": "rate",
    "Iterations": "iterations",
    "Seconds": "seconds",
}

setup = frame.setup()
known = {dial.label: dial for dial in dials_of(setup.race)}


def pick_grid() -> tuple[dict[Dial, str], int]:
    """One or two dials with their values as they were typed, and the trials for a cell."""
    first, first_values, second, second_values, last = st.columns([4, 4, 4, 4, 3])
    of_methods = [label for label, dial in known.items() if "." in dial.name]
    has_angle = "Angle θ" in known
    default = "Angle θ" if has_angle else next(iter(of_methods), "Budget")
    with first:
        label = controls.select("Vary", list(known), "vary", default)
    others = [NOTHING, *(other for other in known if other != label)]
    default = next((other for other in of_methods if has_angle and other in others), NOTHING)
    with second:
        also = controls.select("And", others, "and", default)
    texts = {}
    for chosen, column in ((label, first_values), (also, second_values)):
        if dial := known.get(chosen):
            with column:
                texts[dial] = controls.text("Values", dial.suggestion, f"values_{dial.key}")
    affordable = max(2, setup.dataset.affordable_trials // 5)
    key = f"cell_trials{'' if affordable == 200 else affordable}"
    with last:
        return texts, controls.number("Trials a cell", 1, sidebar.MOST_TRIALS, affordable, key)


def the_study() -> None:
    found = watch.latest.value
    switches, progress = st.columns([3, 2], vertical_alignment="center")
    with switches:
        metric = VIEWS[controls.switch("Measure", list(VIEWS), "measure")]
    with progress:
        live.status("study", watch)
    figure = figures.study(found, picked, metric) if found and found.cells else None
    with widgets.beside_pin("Tune", 400) or st.container():
        place = chart.show(figure or style.waiting(watch.running), "Study", 400, clickable=True)
    if not found:
        return
    if place is not None:
        cell = found.cells[int(place)]
        values = {p.key: p.in_sidebar(value) for p, value in zip(picked, cell.values, strict=True)}
        open_page("compare", trials=race.trials, **values)

    title = study_title(race, metric, len(picked))
    unclear = "Grey cells in brackets" if len(picked) == 2 else "Open markers"
    st.caption(
        f"{title}. {unclear} have no clear difference between the methods. Click any to open it "
        "on Compare."
    )
    st.markdown(recommendation(found, picked, metric, watch.running or watch.stopped))
    with st.container(horizontal=True):
        caption = f"{title}. {settings_text(setup.dataset, race)}"
        widgets.pin_button("Tune", caption, figure)
        table = partial(reports.study_table, found)
        widgets.download("Download CSV", table, "study.csv", disabled=watch.running)


texts, trials = pick_grid()
picked = list(texts)
grid = {dial.name: dial.parse(text) for dial, text in texts.items()}
race = replace(setup.race, trials=trials)
watch = live.start("study", orders.study(setup.dataset, race, grid, setup.threshold), race.data)
live.follow("study", the_study, watch, interval=0.3)
widgets.python_lines(snippets.study(setup.dataset, race, grid, setup.threshold))

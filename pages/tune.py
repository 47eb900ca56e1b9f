"""Tune: the race over a grid of one or two settings."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mals_app.figures import study as figures
from mals_app.figures import style
from mals_app.files.downloads.study_table import study_table
from mals_app.text import snippets
from mals_app.text import study as words
from mals_app.text.dials import Dial, dials_of
from mals_app.text.race import settings_text
from mals_app.ui import controls, downloads, frame, live, sidebar, tuner, widgets
from mals_app.ui.address import open_page
from mals_app.work import batches
from mals_core.racing import Cell

NOTHING = "Nothing"

setup = frame.setup()
dataset = setup.dataset
known = {dial.label: dial for dial in dials_of(setup.race)}


def pick_grid() -> tuple[dict[Dial, str], int]:
    """One or two settings with their values as they were typed, and the trials for a cell."""
    first, first_values, second, second_values, last = st.columns([4, 4, 4, 4, 3])
    of_methods = [label for label, dial in known.items() if "." in dial.name]
    has_angle = "Angle θ" in known
    with first:
        default = "Angle θ" if has_angle else next(iter(of_methods), "Budget")
        label = controls.select("Vary", list(known), "vary", default)
    others = [NOTHING, *(other for other in known if other != label)]
    with second:
        default = next((other for other in of_methods if has_angle and other in others), NOTHING)
        also = controls.select("And", others, "and", default)
    texts = {}
    for chosen, column in ((label, first_values), (also, second_values)):
        if dial := known.get(chosen):
            with column:
                texts[dial] = controls.text("Values", dial.suggestion, f"values_{dial.key}")
    affordable = max(2, dataset.affordable_trials // 5)
    key = f"cell_trials{'' if affordable == 200 else affordable}"
    with last:
        return texts, controls.number("Trials a cell", 1, sidebar.MOST_TRIALS, affordable, key)


def open_cell(cell: Cell) -> None:
    values = {d.key: d.in_sidebar(value) for d, value in zip(dials, cell.values, strict=True)}
    seed: dict[str, Any] = {"seed": cell.race.seed} if cell.race.seed != race.seed else {}
    open_page("compare", trials=race.trials, **values, **seed)


def the_study() -> None:
    found = watch.latest.value
    switches, progress = st.columns([3, 2], vertical_alignment="center")
    with switches:
        metric = words.VIEWS[controls.switch("Measure", list(words.VIEWS), "measure")]
    with progress:
        live.status("study", watch)
    figure = figures.study(found, dials, metric) if found and found.cells else None
    place = widgets.beside_pin(
        "Tune", figure or style.waiting(watch.running), "Study", 380, clickable=True
    )
    if not found or not found.cells:
        return
    if place is not None:
        open_cell(found.cells[int(place)])

    title = words.study_title(race, metric)
    st.caption(f"{title}. Click a cell to open it on Compare.")
    state = "running" if watch.running else "stopped" if watch.stopped or watch.error else "done"
    st.markdown(words.recommendation(found, dials, metric, state))
    with st.container(horizontal=True):
        widgets.pin_button("Tune", f"{title}. {settings_text(dataset, race)}", figure)
        table = partial(study_table, dataset, found, metric, state != "done")
        downloads.button("Download CSV", table, "study.csv", disabled=watch.running)
        if words.is_recommended(found, metric):
            again = found.confirmed[metric]
            if st.button(f"Open the run on seed {again.race.seed}", icon=":material/open_in_new:"):
                open_cell(again)
    if not watch.running:
        widgets.python_lines(snippets.study(dataset, race, found, setup.threshold, metric))


texts, trials = pick_grid()
dials = list(texts)
grid = {dial.name: dial.parse(text) for dial, text in texts.items()}
st.caption(". ".join(f"{d.label}: {' · '.join(map(d.text, grid[d.name]))}" for d in dials))
race = replace(setup.race, trials=trials)
watch = live.start("study", batches.study(dataset, race, grid, setup.threshold))
live.follow("study", the_study, watch, interval=0.3)

tuner.draw(setup)

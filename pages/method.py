"""Method: a short lesson, and the paper's claims measured again."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

import mals_core as mc
from mals_app.datasets import Dataset
from mals_app.figures import lesson as figures
from mals_app.figures import search, style, tensor
from mals_app.figures.trajectories import trajectories
from mals_app.lesson import experiments, prose
from mals_app.lesson.exercises import EXERCISES
from mals_app.text import snippets
from mals_app.ui import chart, controls, frame, live, widgets
from mals_app.ui.address import address
from mals_app.work import orders
from mals_core.replaying import Valley

setup = frame.setup(any_ways=True)
seed = setup.race.seed
recipe = setup.source.data if isinstance(setup.source.data, mc.PaperTensor) else mc.PaperTensor()
theta = recipe.theta
paper = Dataset.of_recipe("The paper's tensor", mc.PaperTensor(theta))


def measured(
    title: str, draw: Callable[[Any], style.Figure], *order: Any, height: int = 320
) -> None:
    """A figure of one experiment, drawn when that is done."""
    watch = live.start(title, orders.experiment(*order), wait=False)
    watches.append(watch)
    value = watch.latest.value
    chart.show(style.waiting() if value is None else draw(value), title, height)


watches: list[Any] = []

st.markdown(prose.THE_PAPER)

st.subheader("A CP model is a sum of simple patterns", anchor=False)
spectra = Dataset.of_recipe("", mc.Fluorescence(noise=0))
picture = st.container()
text, control = st.columns([3, 1])
text.markdown(prose.CP_MODEL)
with control:
    sample = controls.slider("Sample", 1, spectra.shape[0], 1, "sample") - 1
with picture:
    chart.show(
        tensor.heatmaps(prose.slice_as_sum(spectra, sample), spectra.axes[1:]),
        "A slice as a sum",
        280,
    )

st.subheader("One ALS sweep", anchor=False)
text, picture = st.columns([2, 3])
text.markdown(prose.SWEEP)
with picture:
    measured("The first solves", figures.solves, experiments.first_solves, theta, seed)

st.subheader("Why nearly parallel columns stall it", anchor=False)
st.markdown(prose.STALL.format(degrees=math.degrees(theta)))
left, right = st.columns([2, 3])
with left:
    chart.show(figures.columns_of_a(theta), "The columns of A", 320)
with right:
    measured(
        "The stall's length",
        lambda found: figures.stall_lengths(found, experiments.STALL_BUDGET),
        experiments.stall_lengths,
        seed,
    )

st.subheader("The valley, with two unknowns", anchor=False)
text, picture = st.columns([2, 3])
with text:
    st.markdown(prose.VALLEY)
    degrees = controls.slider("Angle of the valley", 3, 90, 20, "valley_theta", format="%d°")
    x = controls.slider("Start x", -1.0, 1.0, 0.2, "valley_x", 0.1)
    y = controls.slider("Start y", -1.0, 1.0, 0.9, "valley_y", 0.1)
with picture:
    valley = figures.valley(Valley(math.radians(degrees)), (x, y))
    if clicked := chart.show(valley, "A narrow valley", 520, clickable=True):
        address().put(**dict(zip(("valley_x", "valley_y"), clicked.split(","), strict=True)))
        st.rerun()

st.subheader("Bottleneck, swamp and degeneracy", anchor=False)
st.markdown(prose.TROUBLES)
left, right = st.columns(2)
with left:
    st.caption("A swamp: a trial on the paper's tensor, chosen among 100 for its late escape")
    measured(
        "A bottleneck",
        lambda one: trajectories([one]),
        experiments.escaping,
        theta,
        seed,
        height=480,
    )
with right:
    st.caption("One trial at rank 2, on a tensor that has no best model of rank 2")
    measured("Degeneracy", lambda one: trajectories([one]), experiments.diverging, seed, height=480)

st.subheader("The idea of MALS", anchor=False)
text, picture = st.columns([2, 3])
text.markdown(prose.MALS)
with picture:
    measured("A first round", search.landscape, experiments.first_line, theta, seed, height=360)

st.subheader("The paper's Table 1 beside ours", anchor=False)
with st.container(horizontal=True, vertical_alignment="center"):
    direction = controls.switch("Direction", ["toward", "along"], "table_direction")
    free = controls.toggle("Free rounds, as in the paper", "table_free")
st.caption(prose.sidebar_note(setup.search, is_followed=True))
table_search = replace(setup.search, direction=direction, free=free)
table = live.start("table", orders.experiment(experiments.table_one, table_search, seed))
if ours := table.latest.value:
    widgets.table(prose.table_one_rows(ours))
    st.markdown(prose.table_one_reading(ours))
    at_three_degrees = Dataset.of_recipe("", mc.PaperTensor())
    widgets.python_lines(
        snippets.comparison(at_three_degrees, experiments.table_race(table_search, seed), 1e-3)
    )
else:
    st.info("Computing 2,000 trials of each method…")

st.subheader("What the paper leaves open", anchor=False)
st.markdown(prose.OPEN_POINTS)

st.subheader("What we find", anchor=False)
st.caption(prose.sidebar_note(setup.search, is_followed=False))
findings = live.start("findings", orders.experiment(experiments.findings, seed), wait=False)
if found := findings.latest.value:
    widgets.table(prose.finding_rows(found))
    st.markdown(prose.finding_notes(found))
else:
    st.info("Measuring…")

st.subheader("Exercises", anchor=False)
for number, exercise in enumerate(EXERCISES, 1):
    st.markdown(
        f"**{number}. [{exercise.title}](./{exercise.page}?{exercise.query}).** {exercise.task}"
    )
    with st.expander("Answer", type="compact"):
        st.markdown(exercise.answer)

live.follow("experiments", lambda: None, *watches, table, findings, interval=0.4)

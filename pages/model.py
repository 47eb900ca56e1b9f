"""Model: the best decomposition of the current tensor, and how far to trust it."""

from functools import partial

import streamlit as st

from mals_app.figures import model as figures
from mals_app.figures import style, tensor
from mals_app.files.downloads import reports
from mals_app.files.downloads.model_files import MODEL_FORMATS
from mals_app.text import snippets
from mals_app.text.model import model_findings, outlier_note
from mals_app.text.race import constraint_texts
from mals_app.ui import chart, controls, frame, live, widgets
from mals_app.work import orders
from mals_core.limits import MAX_RANK

setup = frame.setup()
dataset, race = setup.dataset, setup.race


def the_model(fitted: orders.Fitted) -> None:
    model = fitted.model
    loadings = figures.loadings(model, dataset.axes)
    widgets.beside_pin("Model", loadings, "Loadings", 340)
    findings = model_findings(model, fitted.core_consistency, dataset.truth)
    for column, (name, value, meaning) in zip(st.columns(len(findings)), findings, strict=True):
        with column, st.container(gap="xxsmall"):
            st.metric(name, value)
            st.caption(meaning)

    record = reports.record(
        dataset, rank=race.rank, starts=starts, seed=race.seed, **race.constraints,
        cost=model.cost, explained=model.explained,
    )  # fmt: skip
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.pin_button("Model", f"{title}: {model.explained:.3%} explained", loadings)
        for label, (name, write) in MODEL_FORMATS.items():
            widgets.download(label, partial(write, model, dataset.axes, record), name)
        st.caption(
            "Columns have length 1. Weights: "
            + ", ".join(f"{weight:.4g}" for weight in model.weights)
        )


def one_slice(fitted: orders.Fitted) -> None:
    at, shown = widgets.slice_picker(dataset.axes)
    data, model = dataset.slice(at), fitted.model.slice(at)
    matrices = {"Data": data, "Model": model, tensor.RESIDUAL: data - model}
    chart.show(tensor.heatmaps(matrices, shown), "Data, model and residual", 340)


def the_scan() -> None:
    found = scan.latest.value
    with progress:
        live.status("scan", scan)
    figure = figures.rank_scan(found, highest) if found else style.waiting(scan.running)
    chart.show(figure, "Rank scan", 300)
    if found and not scan.running:
        st.markdown(f"**Suggested rank: {found.suggested or 'unclear'}.** {found.reason}")


title = ", ".join([f"The best model of rank {race.rank}", *constraint_texts(race, dataset.axes)])
title += f" · {dataset.name}"
heading, settings = st.columns([5, 1], vertical_alignment="center")
with settings:
    starts = controls.number(
        "Starts",
        1,
        200,
        10,
        "starts",
        "More starts make it likelier that the best model is among them. This page picks its own "
        "method and budget.",
    )
with heading:
    widgets.headline(title)
best = live.start("model", orders.best_model(dataset, race, starts))

if fitted := best.latest.value:
    the_model(fitted)
    st.subheader("Data, model and residual", anchor=False)
    live.part("slice", partial(one_slice, fitted))
    st.subheader("Outliers", anchor=False)
    st.caption(outlier_note(fitted.model))
    chart.show(figures.influence(fitted.influence, dataset.axes), "Residual and leverage", 300)

    st.subheader("Which rank?", anchor=False)
    control, progress = st.columns([1, 3], vertical_alignment="bottom")
    progress.empty()
    with control:
        highest = controls.number(
            "Scan up to rank", 2, MAX_RANK, 6, "scan", "A tenth of the entries is held out."
        )
    scan = live.start("scan", orders.rank_scan(dataset, race, highest, starts), wait=False)
    live.follow("scan", the_scan, scan, interval=0.4)
    widgets.python_lines(snippets.model(dataset, race, starts, highest))
else:
    live.follow("waiting", lambda: live.status("model", best), best)
    chart.show(style.waiting(best.running), "Loadings", 340)

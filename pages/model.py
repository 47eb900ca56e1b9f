"""Model: the best decomposition of the current tensor, and how far to trust it."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from mals_app.axes import sample_mode
from mals_app.figures import loadings, style, tensor
from mals_app.figures import model as figures
from mals_app.files.downloads import reports
from mals_app.files.downloads.exports import workbook
from mals_app.files.downloads.model_files import MODEL_FORMATS, TENSORS, Saved, tensor_file
from mals_app.spectra import Fluorophores
from mals_app.text import model as words
from mals_app.text import snippets
from mals_app.text.escaping import for_label
from mals_app.text.race import constraint_texts
from mals_app.ui import chart, controls, downloads, frame, live, saved_model, widgets
from mals_app.ui.address import address
from mals_app.ui.tensor_picker import preparation_of, set_preparation
from mals_app.work import orders
from mals_core.limits import MAX_RANK
from mals_core.modelling import congruence_text

setup = frame.setup()
dataset, race = setup.dataset, setup.race
axes, units = dataset.axes, dataset.units
title = ", ".join([f"Rank {race.rank}", *constraint_texts(race, axes)]) + f" · {dataset.name}"


def the_verdict(fitted: orders.Fitted) -> None:
    suggested = scan.latest.value.suggested if scan and scan.latest.value else None
    verdict, advice = words.model_verdict(fitted, bool(race.nonnegative), axes[samples], suggested)
    with heading, st.container(gap="xsmall"):
        widgets.headline(verdict)
        is_unsaid = suggested is not None and f"rank {suggested}" not in advice
        widgets.plain(f"{title}. {advice}".rstrip() + f" Suggested rank: {suggested}." * is_unsaid)
    with st.container(horizontal=True):
        for name, value, meaning in words.model_figures(fitted, dataset.truth):
            st.metric(name, value, help=meaning, width="content")


def components(fitted: orders.Fitted) -> None:
    figure = loadings.loadings(model, axes, samples)
    widgets.beside_pin("Model", figure, "Loadings", loadings.height(race.rank))
    more = f" The first {loadings.MOST_ROWS} components are drawn." * (
        race.rank > loadings.MOST_ROWS
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.pin_button("Model", f"{title}: {fitted.model.explained:.3%} explained", figure)
        st.caption(
            f"Scores, along {for_label(axes[samples].name)}, are in the data's units; "
            f"loadings have length 1.{more}"
        )


def spectra(_: orders.Fitted) -> None:
    assert dyes
    if note := words.peak_note(dyes):
        st.warning(note)
    rows = 1 if race.rank <= 4 else -(-min(race.rank, loadings.MOST_ROWS) // 3)
    chart.show(loadings.fluorophore_maps(dyes), "Spectra of the components", 80 + 230 * rows)
    chart.show(loadings.fmax(dyes), "Fmax", loadings.height(race.rank))
    header = [dyes.samples.name, *(f"ex {ex:.0f}, em {em:.0f}" for em, ex in dyes.peaks)]
    body = zip(dyes.samples.labels.tolist(), dyes.fmax.tolist(), strict=True)
    table = [header, *([label, *own] for label, own in body)]
    downloads.button("Fmax", lambda: workbook({"Fmax": table}), "fmax.xlsx")


def the_fit(fitted: orders.Fitted) -> None:
    def one_slice() -> None:
        at, shown = widgets.slice_picker(axes)
        data, own = (units.values(each.slice(at), at) for each in (dataset, fitted.model))
        matrices = {"Data": data, "Model": own, tensor.RESIDUAL: data - own}
        chart.show(tensor.heatmaps(matrices, shown), "Data, model and residual", 320)

    live.part("slice", one_slice)
    outliers = words.outliers(fitted, axes, samples)
    chart.show(figures.influence(fitted.influence, axes, outliers), "Residual and leverage", 300)
    widgets.plain(words.outlier_note(fitted, axes, samples))
    before = preparation_of(setup.source)
    for mode, found in outliers.items():
        axis = before.modes(setup.source.axes)[mode]
        places = np.flatnonzero(before.kept(mode, len(axis.labels)))[found].tolist()
        if st.button(f"Drop {len(places)} from {for_label(axis.name)}", f"drop {mode}"):
            drop = tuple(sorted([*before.drop, *((mode, place) for place in places)]))
            set_preparation(setup.source, replace(before, drop=drop))


def the_rank(_: orders.Fitted) -> None:
    def the_scan() -> None:
        assert scan
        found = scan.latest.value
        with progress:
            live.status("scan", scan)
        if found and not scan.running:
            st.markdown(f"**Suggested rank: {found.suggested or 'unclear'}.** {found.reason}")
            with st.container(horizontal=True):
                for rank in found.plausible:
                    if st.button(f"Take rank {rank}", disabled=rank == race.rank):
                        address().put(rank=rank)
                        st.rerun()
        if found:
            widgets.table(words.rank_rows(found))
            st.caption(
                "The scan stops its fits sooner than the model above does, so fewer starts may "
                "agree, and it tries the halves only where the choice hangs on them."
            )
        chart.show(
            figures.rank_scan(found, highest) if found else style.waiting(scan.running),
            "Rank scan",
            280,
        )

    control, progress = st.columns([1, 3], vertical_alignment="bottom")
    progress.empty()
    with control:
        controls.number("Scan up to rank", 2, MAX_RANK, 6, "scan")
    if scan:
        live.follow("scan", the_scan, scan, interval=0.4)


def the_halves(fitted: orders.Fitted) -> None:
    if not (halves := fitted.halves):
        chart.show(style.waiting(best.running), "Halves", 300)
        return
    widgets.plain(halves.verdict)
    if halves.models:
        models = {f"split {n // 2 + 1}{'ab'[n % 2]}": each for n, each in enumerate(halves.models)}
        rows = [
            f"Component {n}<br>{congruence_text(value)}"
            for n, value in enumerate(halves.congruence, 1)
        ]
        chart.show(
            loadings.overlaid(models, axes, rows, samples), "Halves", loadings.height(race.rank)
        )
        st.caption(
            "Loadings of the prepared data, from each half of three splits along "
            f"{for_label(axes[samples].name)}."
        )


def saving(fitted: orders.Fitted) -> None:
    record = reports.record(
        dataset, rank=race.rank, starts=starts, sample_mode=samples, seed=race.seed,
        **race.constraints, cost=fitted.model.cost, explained=fitted.model.explained,
    )  # fmt: skip
    saved = Saved(model, axes, record, units)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Save**", width="content")
        for label, (name, write) in MODEL_FORMATS.items():
            downloads.button(label, partial(write, saved), name, saved.peak_bytes)
        for label, name in TENSORS.items():
            content = partial(tensor_file, name, dataset.values, fitted.model, saved)
            downloads.button(label, content, f"{name}.nc", saved.tensor_bytes)
    if any(np.isnan(offsets).any() for offsets in units.offsets.values()):
        st.caption("Gaps that run all across a centred axis stay empty: they have no mean to add.")


heading, which, settings = st.columns([5, 1.2, 1], vertical_alignment="center")
with which:
    names = {mode: axis.name for mode, axis in enumerate(axes, 1)}
    help_ = "The axis that is split into halves, and that holds the scores."
    samples = controls.select("Samples", names, "samples", sample_mode(axes) + 1, help_) - 1
with settings:
    help_ = "More starts make it likelier that the best model is among them."
    starts = controls.number("Starts", 1, 200, 10, "starts", help_)
highest = controls.number_at("scan", 2, MAX_RANK) or 6
best, scan = live.start("model", orders.best_model(dataset, race, starts, samples)), None

if fitted := best.latest.value:
    scan = live.start("scan", orders.rank_scan(dataset, race, highest, starts, samples), wait=False)
    model = units.model(fitted.model)
    dyes = Fluorophores.of(model, axes)
    the_verdict(fitted)
    tabs = {"Components": components} | ({"Spectra": spectra} if dyes else {})
    tabs |= {"Fit": the_fit, "Rank": the_rank, "Halves": the_halves}
    tabs |= {"Saved model": lambda _: saved_model.draw(dataset, model)}
    tab = controls.switch("Tab", list(tabs), "tab")
    with st.container(), frame.showing_errors():
        tabs[tab](fitted)
    if best.running or best.stopped or best.error:
        live.follow("checks", lambda: live.status("model", best), best, interval=0.4)
    saving(fitted)
    if tab != "Rank":
        live.follow("scanning", lambda: None, scan, interval=0.4)
    is_scanned = not (scan.running or scan.stopped or scan.error)
    widgets.python_lines(snippets.model(dataset, race, starts, highest * is_scanned, samples))
else:
    with heading:
        widgets.headline(title)
    live.follow(
        "waiting", lambda: st.rerun() if best.latest.value else live.status("model", best), best
    )
    chart.show(style.waiting(best.running), "Loadings", 340)

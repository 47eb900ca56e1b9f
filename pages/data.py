"""Data: what was read, and what to do to it before it is fitted."""

import streamlit as st

from mals_app.datasets import Dataset
from mals_app.figures.tensor import heatmaps
from mals_app.files.downloads.templates import TEMPLATES
from mals_app.ui import (
    chart,
    controls,
    downloads,
    frame,
    import_step,
    live,
    preparation_form,
    uploads,
    widgets,
)
from mals_app.ui.address import address
from mals_app.ui.session import visitor
from mals_app.upload import Upload
from mals_core.limits import shape_text

PREPARE, IMPORT = "Prepare", "How it was read"


def the_tensor(dataset: Dataset) -> None:
    def one_slice() -> None:
        at, shown = widgets.slice_picker(dataset.axes)
        chart.show(
            heatmaps({"": dataset.slice(at)}, shown, dataset.identity), "A slice of the data", 360
        )

    missing, low, high = dataset.overview
    widgets.headline(f"{dataset.name} · {shape_text(dataset.shape)}")
    values = f"Values from {low:.5g} to {high:.5g}." if missing < 1 else "No value is left."
    st.caption(f"{missing:.1%} missing. {values} {dataset.notes.get('layout', '')}")
    live.part("slice", one_slice)
    widgets.table(
        [
            {
                "Axis": axis.name,
                "Length": f"{len(axis.labels):,}",
                "First label": axis.text(0),
                "Last label": axis.text(-1),
            }
            for axis in dataset.axes
        ]
    )


def the_question(refused: Upload) -> None:
    address().put(step=IMPORT)  # so that the answer's result shows beside the table
    widgets.problem(refused.refusal)
    table, form = st.columns(2, gap="medium")
    with table:
        if preview := import_step.shown_table(refused):
            import_step.grid(preview)
        st.button("Give up this upload", on_click=uploads.dismiss)
    with form:
        import_step.form(refused, preview)


def the_import(upload: Upload, source: Dataset) -> None:
    table, picture = st.columns(2, gap="medium")
    with table:
        if preview := import_step.shown_table(upload):
            import_step.grid(preview)
        import_step.form(upload, preview)
    with picture:
        the_tensor(source)
        import_step.notes(source.notes.get("left_out", {}))


def the_preparation(upload: Upload | None, source: Dataset, dataset: Dataset) -> None:
    picture, form = st.columns([5, 3], gap="medium")
    with form:
        preparation_form.draw(source)
        with st.expander("Templates for tables"):
            for label, (name, write) in TEMPLATES.items():
                downloads.button(label, write, name)
    with picture:
        the_tensor(dataset)
        if upload:
            import_step.encoding_choice(upload)
            import_step.notes(source.notes.get("left_out", {}))


guest = visitor()
if guest.refused and guest.refused.files:
    the_question(guest.refused)
else:
    setup = frame.setup(any_ways=True)
    upload, step = None if setup.source.public else guest.upload, PREPARE
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if upload and upload.files:
            step = controls.switch("Step", [PREPARE, IMPORT], "step")
        if upload and len(upload.datasets) > 1:
            controls.select("Array or value column", list(upload.datasets), "array")
    if upload and step == IMPORT:
        the_import(upload, setup.source)
    else:
        the_preparation(upload, setup.source, setup.dataset)

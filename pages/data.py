"""Data: what was read, and what to do to it before it is fitted."""

import streamlit as st

from mals_app.figures.tensor import heatmaps
from mals_app.files.downloads.templates import TEMPLATES
from mals_app.text.escaping import for_markdown
from mals_app.ui import chart, controls, frame, live, preparation_form, uploads, widgets
from mals_app.ui.session import visitor
from mals_core.limits import shape_text

setup = frame.setup(any_ways=True)
source, dataset = setup.source, setup.dataset


def what_was_read() -> None:
    missing, low, high = dataset.overview
    widgets.headline(f"{dataset.name} · {shape_text(dataset.shape)}")
    layout = dataset.notes.get("layout", "")
    values = f"Values from {low:.5g} to {high:.5g}." if missing < 1 else "No value is left."
    st.caption(f"{missing:.1%} missing. {values} {layout}")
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


def one_slice() -> None:
    at, shown = widgets.slice_picker(dataset.axes)
    chart.show(heatmaps({"": dataset.slice(at)}, shown), "A slice of the data", 380)


def which_array() -> None:
    upload = visitor().upload
    if not upload or source.public:
        return
    if len(names := list(upload.datasets)) > 1:
        controls.select("Array or value column", names, "array")
    if label_columns := source.notes.get("label_columns"):
        st.caption("Label columns: " + ", ".join(map(for_markdown, label_columns)))
    if upload.tables:
        uploads.table_options(
            upload.tables, upload.options, source.notes.get("columns", []), "loaded"
        )


picture, form = st.columns([5, 3], gap="medium")
with form:
    which_array()
    preparation_form.draw(source)
    with st.expander("Templates for tables"):
        for label, (name, write) in TEMPLATES.items():
            widgets.download(label, write, name)
with picture:
    what_was_read()

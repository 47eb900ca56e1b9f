"""Taking in files. Each upload is read once; one that fails leaves all as it was."""

from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mals_core import InputError
from mals_core.limits import MAX_UPLOAD_BYTES

from ..datasets import Refusal, Upload
from ..files import ColumnsUnclear, TableOptions
from ..files.reading import BINARY_READERS
from ..work.visitor import collect_soon
from .address import address
from .session import visitor
from .widgets import problem

UPLOAD = "Upload"


def uploader() -> None:
    st.file_uploader(
        f"Your own data, up to {MAX_UPLOAD_BYTES // 2**20} MB",
        accept_multiple_files=True,
        key=_key(),
        help=".npy, .npz, .mat, NetCDF, .tns, a long table (CSV, TSV, XLSX), or a matrix for each "
        "slice: as files chosen together, a zip or a workbook. The Data page has templates.",
    )
    if refusal := visitor().refusal:
        problem(refusal.message)
        st.button("Dismiss", on_click=lambda: setattr(visitor(), "refusal", None))
        if refusal.tables:
            table_options(refusal.tables, refusal.options, refusal.columns, "refused")


def _key() -> str:
    return f"files {visitor().uploads}"


def take() -> None:
    """Read new files and empty the widget, so that the next upload stands alone.

    Streamlit can abandon a run at any use of the session state, and does not repeat a callback.
    So this is part of every run, and keeps its progress in the visitor.
    """
    guest, context = visitor(), get_script_run_ctx()
    with guest.reading:  # an abandoned run may still be at it
        if received := st.session_state.get(_key()):
            files: dict[str, bytes] = {}
            for file in received:
                name = f"{len(files)}/{file.name}" if file.name in files else file.name
                files[name] = file.getvalue()
            _load(files, TableOptions())
            guest.uploads += 1
            for file in received:
                context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[union-attr]
    if guest.upload and not guest.upload.was_shown:
        address().put(tensor=UPLOAD, array=None)
        guest.upload.was_shown = True


def _load(files: dict[str, bytes], options: TableOptions) -> None:
    guest = visitor()
    try:
        upload = Upload.of(files, options)
    except InputError as error:
        columns = error.columns if isinstance(error, ColumnsUnclear) else []
        is_table = not any(name.lower().endswith(tuple(BINARY_READERS)) for name in files)
        guest.refusal = Refusal(str(error), files if is_table else {}, options, columns)
        return
    guest.upload, guest.refusal = upload, None
    collect_soon()


def table_options(
    files: dict[str, bytes], options: TableOptions, columns: list[str], place: str
) -> None:
    """A form for reading tables again."""
    marks = {None: "Detect", ".": "Point (1.5)", ",": "Comma (1,5)"}
    answers = {None: "Detect", True: "Yes", False: "No"}

    def again() -> None:
        chosen: Any = {name: st.session_state.get(f"{place} {name}") for name in vars(options)}
        _load(files, TableOptions(**chosen | {"axes": tuple(chosen["axes"] or ())}))

    def select(label: str, name: str, choices: dict[Any, str]) -> None:
        index = list(choices).index(getattr(options, name))
        st.selectbox(label, choices, index, choices.__getitem__, key=f"{place} {name}")

    with st.expander("How to read the tables"), st.form(f"{place} tables", border=False):
        select("Decimal mark", "decimal", marks)
        if columns:
            default = [name for name in options.axes if name in columns]
            st.multiselect(
                "Label columns", columns, default, key=f"{place} axes", placeholder="Detect"
            )
        else:
            select("The first row holds labels", "column_labels", answers)
            select("The first column holds labels", "row_labels", answers)
        st.form_submit_button("Read again", on_click=again)

"""Taking in files. Each upload is read once; one that fails leaves all as it was."""

from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mals_core import InputError
from mals_core.limits import MAX_UPLOAD_BYTES

from ..datasets import Refusal, Upload
from ..files import ColumnsUnclear, TableOptions
from ..files.reading import BINARY_READERS
from .session import change, visitor
from .widgets import problem

UPLOAD = "Upload"


def uploader() -> None:
    key = _key()
    st.file_uploader(
        f"Your own data, up to {MAX_UPLOAD_BYTES // 2**20} MB",
        accept_multiple_files=True,
        key=key,
        on_change=_take,
        args=(key,),
        help=".npy, .npz, .mat, NetCDF, .tns, a long table (CSV, TSV, XLSX), or a matrix for each "
        "slice: as files chosen together, a zip or a workbook. The Data page has templates.",
    )
    if refusal := visitor().refusal:
        problem(refusal.message)
        st.button("Dismiss", on_click=lambda: setattr(visitor(), "refusal", None))
        if refusal.tables:
            table_options(refusal.tables, refusal.options, refusal.columns, "refused")


def _key() -> str:
    return f"files {st.session_state.setdefault('uploads', 0)}"


def _take(key: str) -> None:
    """Read the files and empty the widget, so that the next upload stands alone."""
    received = st.session_state[key]
    if not received or key != _key():  # a late message still names the files that were taken
        return
    files: dict[str, bytes] = {}
    for file in received:
        files[f"{len(files)}/{file.name}" if file.name in files else file.name] = file.getvalue()
        if context := get_script_run_ctx():
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    st.session_state.uploads += 1
    _load(files, TableOptions())


def _load(files: dict[str, bytes], options: TableOptions) -> None:
    guest = visitor()
    try:
        upload = Upload.of(files, options)
    except InputError as error:
        columns = error.columns if isinstance(error, ColumnsUnclear) else []
        is_table = not any(name.lower().endswith(tuple(BINARY_READERS)) for name in files)
        guest.refusal = Refusal(str(error), files if is_table else {}, options, columns)
        return
    # A link's preparation and trial count are meant for the first file that follows it.
    follows_link = guest.upload is None and st.session_state.get("tensor") == UPLOAD
    guest.upload, guest.refusal = upload, None
    st.session_state.follows_link = follows_link
    change(tensor=UPLOAD)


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

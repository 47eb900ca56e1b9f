"""Taking in files. Each upload is read once; one that fails leaves all as it was."""

from typing import Any

import streamlit as st

from mals_core import InputError
from mals_core.limits import MAX_UPLOAD_BYTES

from ..files import TableOptions
from ..text.escaping import for_markdown
from ..upload import Upload, checksum
from ..work.memory import NoRoom, give_back_soon
from ..work.visitor import GRACE_SECONDS
from .address import address, open_page
from .admission import content_of
from .private import release
from .session import visitor
from .widgets import headline, problem

UPLOAD = "Upload"
_PLACES = "sidebar", "page"
_KINDS = (
    "NumPy, MATLAB, R, NetCDF, TIFF and .tns files; a long table (CSV, a workbook, Parquet); or a "
    "matrix for each slice, as files chosen together, a zip or a workbook's sheets."
)


class NoUpload(InputError):
    """Upload is chosen, and there is none yet."""


def uploader(place: str = "sidebar") -> None:
    guest, label = visitor(), f"Your own data, up to {MAX_UPLOAD_BYTES // 2**20} MB"
    st.file_uploader(label, accept_multiple_files=True, key=_key(place), help=_KINDS)
    if place == "sidebar" and guest.previous:
        name = for_markdown(guest.previous.title[:24])
        st.button(f"Bring back {name}", icon=":material/undo:", on_click=_bring_back)


def _bring_back() -> None:
    guest, held = visitor(), address()
    if previous := guest.previous:
        array = guest.previous_array
        keep(previous)
        held.put(array=array)


def invite() -> None:
    headline("Upload a tensor of your own")
    expiry = f"when its tab has had no connection for {GRACE_SECONDS} s"
    if visitor().has_expired:
        st.markdown(f"Your upload expired, as one does {expiry}. Upload it again.")
    elif address().opened_with.get("tensor") == UPLOAD:
        st.markdown(
            "These settings are for an uploaded file, and a link does not carry the file. "
            f"An upload also expires on reloading, or {expiry}."
        )
    st.markdown(_KINDS)
    uploader("page")


def show_refusal() -> None:
    """Above the page. A question about tables is asked on the Data page instead."""
    if refused := visitor().refused:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            problem(refused.refusal)
            if refused.files and st.button("Answer"):
                open_page("data")
            st.button("Dismiss", on_click=dismiss)


def dismiss() -> None:
    visitor().refused = None


def _key(place: str) -> str:
    return f"files {place} {visitor().uploads}"


def take() -> bool:
    """Read new files and empty the widget, so that the next upload stands alone.

    Streamlit can abandon a run at any use of the session state, and does not repeat a callback.
    So this is part of every run, and keeps its progress in the visitor. True for a new question.
    """
    guest, held = visitor(), address()
    with guest.reading:  # an abandoned run may still be at it
        if received := [
            file for place in _PLACES for file in st.session_state.get(_key(place)) or ()
        ]:
            is_awaited = held.get("tensor") == UPLOAD and not guest.upload
            keep(_read(received, is_awaited))
            guest.uploads += 1
            release(received)
    arrival, guest.arrival = guest.arrival, None
    if arrival and arrival.datasets:
        held.put(tensor=UPLOAD)
    if upload := guest.upload:
        is_set = held.get("tensor") == UPLOAD and upload.options.chosen
        held.put(
            reading=upload.options.to_link() if is_set else None,
            reading_of=upload.checksum if is_set else None,
        )
    return bool(arrival and arrival.error and arrival.files)


def follow_the_address() -> None:
    """After Back, the upload is read as it was then, if it can be."""
    upload, held = visitor().upload, address()
    if not (upload and upload.files and held.get("tensor") == UPLOAD):
        return
    options = TableOptions.from_link(held.get("reading") or "")
    is_other = options != upload.options and held.get("reading_of") in (None, upload.checksum)
    if is_other and (then := upload.read_as(options)).datasets:
        keep(then)


def _read(received: list[Any], is_awaited: bool) -> Upload:
    """A link's reading holds only for the files that it was chosen for."""
    held = address()
    files: dict[str, bytes] = {}
    try:
        for file in received:
            name = f"{len(files)}/{file.name}" if file.name in files else file.name
            files[name] = content_of(file)
    except NoRoom as error:
        return Upload.refused(error)
    reading = is_awaited and held.get("reading")
    if reading and held.get("reading_of") == checksum(files):
        return Upload.of(files, TableOptions.from_link(reading))
    return Upload.of(files, TableOptions())


def keep(upload: Upload) -> None:
    guest, array = visitor(), address().get("array")
    guest.arrival, guest.refused = upload, upload if upload.error else None
    if upload.datasets:
        if guest.upload and guest.upload.identity != upload.identity:
            guest.previous, guest.previous_array = guest.upload, array
        guest.upload = upload
        give_back_soon()

"""All that relies on Streamlit's private parts, which is why only its tested version is allowed.

Beside this, .streamlit/config.toml sets `runner.postScriptGC` and `global.minCachedMessageSize`,
and style.css names test ids.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from starlette.types import Scope
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.runtime import forward_msg_queue, get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx

NO_FADING = """<style>[data-stale], [data-testid="stProgress"] div {
  opacity: 1 !important; transition: none !important; }</style>"""


def release(files: Iterable[Any]) -> None:
    """Free uploaded bytes now, and not when the tab closes."""
    if context := get_script_run_ctx():
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]


def keep_upload_addresses() -> None:
    """A new run drops unsent messages. Without the one that says where to put it, a file hangs."""
    forward_msg_queue._LIFECYCLE_MSG_TYPES |= {"file_urls_response"}


def is_upload(scope: Scope) -> bool:
    return scope.get("method") == "PUT" and "/_stcore/upload_file/" in scope["path"]


def uploaded_bytes() -> int:
    """Of the files that have arrived, and are not yet released."""
    stats = get_instance().uploaded_file_mgr.get_stats()
    return sum(stat.byte_length for family in stats.values() for stat in family)  # type: ignore[attr-defined]


def timed_part(message: bytes) -> str:
    """The fragment, if this message from a browser comes of its timer."""
    request = BackMsg.FromString(message).rerun_script
    return request.fragment_id if request.is_auto_rerun else ""


def forget_fragments() -> None:
    """Requests for them are then ignored."""
    if context := get_script_run_ctx():
        context.fragment_storage.clear()


def connection_test() -> Callable[[], bool]:
    """Tells, from any thread, whether the present tab is connected."""
    context = get_script_run_ctx()
    return partial(get_instance().is_active_session, context.session_id if context else "")

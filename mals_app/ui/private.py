"""All that relies on Streamlit's private parts, which is why only its tested version is allowed.

Beside this, .streamlit/config.toml sets `runner.postScriptGC`.
"""

from collections.abc import Iterable
from typing import Any

from streamlit.runtime.scriptrunner import get_script_run_ctx


def release(files: Iterable[Any]) -> None:
    """Free uploaded bytes now, and not when the tab closes."""
    if context := get_script_run_ctx():
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]

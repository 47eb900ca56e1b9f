"""The small scripts that run in the browser."""

from pathlib import Path
from typing import Any

import streamlit as st


@st.cache_resource(show_spinner=False)
def component(name: str) -> Any:
    script = Path(__file__).with_name(f"{name}.js").read_text(encoding="utf-8")
    return st.components.v2.component(f"mals_{name}", js=script, isolate_styles=False)

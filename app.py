"""The Streamlit entry: navigation."""

import streamlit as st
from starlette.middleware import Middleware

from mals_app.ui import chart, downloads, frame
from mals_app.ui.admission import Admission
from mals_app.ui.pacing import Pacing
from mals_app.ui.private import keep_upload_addresses

PAGES = {
    "compare": "Compare",
    "line_search": "Line search",
    "method": "Method",
    "tune": "Tune",
    "arena": "Arena",
    "model": "Model",
    "data": "Data",
}


def main() -> None:
    pages = [
        st.Page(f"pages/{name}.py", title=title, url_path=name.replace("_", "-"))
        for name, title in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    with frame.around(page.title):
        page.run()


keep_upload_addresses()

# As an App, a link straight to a page still passes through main().
app = st.App(
    main,
    routes=[chart.PLOTLY_ROUTE, downloads.ROUTE],
    middleware=[Middleware(Admission), Middleware(Pacing)],
)

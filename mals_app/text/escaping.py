"""Users' text stays text. Streamlit renders Markdown, images too, and Plotly renders links."""

import html
import re


def for_markdown(text: str) -> str:
    """As a code span, the one place where no link, emoji or directive is looked for."""
    text = " ".join(text.split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}"


def for_html(text: str) -> str:
    """Also for Plotly, which knows these three entities."""
    return html.escape(text, quote=False)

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


def for_label(text: str) -> str:
    """For Markdown too, but plain words stay plain."""
    is_plain = re.fullmatch(r"[^\W_]((?!www)[^\W_]|[ (),+%±]|-(?=[^\W_])|\.(?=\d))*", text)
    return text if is_plain else for_markdown(text)

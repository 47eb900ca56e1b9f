"""Files in and out. Nothing here imports Streamlit, and each parser is imported when needed."""

from .errors import Unclear
from .reading import examine, read
from .tables.options import TableOptions

__all__ = [
    "TableOptions", "Unclear", "examine", "read",
]  # fmt: skip

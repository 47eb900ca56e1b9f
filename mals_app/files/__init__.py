"""Files in and out. Nothing here imports Streamlit, and each parser is imported when needed."""

from .errors import ColumnsUnclear
from .options import TableOptions
from .reading import read

__all__ = ["ColumnsUnclear", "TableOptions", "read"]

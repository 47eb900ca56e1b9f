"""Numbers as people write them. One file has one decimal mark, which its own cells settle."""

from typing import Any

import numpy as np

from mals_core import Array, InputError


def _pattern(decimal: str, thousands: str) -> str:
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands} ][0-9]{{3}})+)"
    mantissa = f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return f"[-+]?(?:{mantissa}(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity))"


def parse(texts: Any, separator: str, decimal: str | None) -> Array:
    """The number in each text of a pandas Series, or NaN."""
    if texts.str.contains("[^ -&(-~]").any():  # typography, such as −1, 1'000 or full-width digits
        texts = texts.str.normalize("NFKC").str.replace("−", "-")
        texts = texts.str.replace("['’]", " ", regex=True).str.strip()
    with_point = texts.str.fullmatch(_pattern(".", ",")).to_numpy(dtype=bool)
    with_comma = texts.str.fullmatch(_pattern(",", ".")).to_numpy(dtype=bool)
    if decimal is None:
        point, comma = (with_point & ~with_comma).sum(), (with_comma & ~with_point).sum()
        either = texts[with_point & with_comma]
        decimal = (
            ("." if point > comma else ",") if point + comma else _by_custom(either, separator)
        )
    valid, thousands = (with_point, ",") if decimal == "." else (with_comma, ".")
    plain = texts[valid].str.replace(thousands, "").str.replace(" ", "").str.replace(",", ".")
    numbers = np.full(len(texts), np.nan)
    numbers[valid] = plain.astype("float64[pyarrow]").to_numpy(dtype=np.float64)
    return numbers


def _by_custom(texts: Any, separator: str) -> str:
    """For a file whose every mark has three digits after it, and so could group thousands."""
    customary, other = (",", ".") if separator == ";" else (".", ",")
    doubtful = texts[texts.str.contains(other, regex=False)]
    if len(doubtful):
        example = doubtful.iloc[0]
        raise InputError(
            f"“{example}” could be {example.replace(other, '')} or a decimal fraction, and no "
            "other number settles it. Set the decimal mark, or save it without grouped digits."
        )
    return customary

"""Outer rows or columns that only sum up the others: a total, or a mean with its deviation."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

MOST_SUMMARIES = 8
_MEAN = re.compile(r"mean|average|avg", re.IGNORECASE)
_CHECKED = re.compile(rf"(grand )?totals?|sum|{_MEAN.pattern}", re.IGNORECASE)
_BESIDE_THEM = re.compile(
    r"(s\.?d|s\.?e\.?m?|std|st(d|andard)?[ ._]*(dev|deviation|err|error))\.?"
    r"|%?(cv|rsd)%?|var(iance)?|median|min(imum)?|max(imum)?|count",
    re.IGNORECASE,
)


def count_at_end(names: Sequence[str], most: int) -> int:
    """How many of the last names are summaries. A total or a mean must be among them."""
    count = 0
    for name in names[::-1][: max(0, min(most, MOST_SUMMARIES))]:
        if names.count(name) > 1 or not (_CHECKED.fullmatch(name) or _BESIDE_THEM.fullmatch(name)):
            break
        count += 1
    return count * any(map(_CHECKED.fullmatch, names[len(names) - count :]))


def sum_up(names: Sequence[str], summaries: Any, lines: Any) -> bool:
    """Whether each number of the totals and means is that of the lines that it stands for."""
    sums, counts = np.nansum(lines, axis=0), np.maximum(np.isfinite(lines).sum(axis=0), 1)
    for name, summary in zip(names, summaries, strict=True):
        given, expected = np.isfinite(summary), sums / counts if _MEAN.fullmatch(name) else sums
        if _CHECKED.fullmatch(name) and not np.allclose(summary[given], expected[given], rtol=1e-2):
            return False
    return True

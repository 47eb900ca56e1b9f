"""The tensor that R or pandas has unfolded under headings of two parts, such as p1.Hip."""

import math
import re
from collections.abc import Sequence
from operator import eq

import numpy as np
import pandas as pd

from mals_core import Indices

from ...axes import Axis
from ..errors import Unclear
from ..labelled import Part
from . import labels
from .options import TableOptions

JOINT = "|"  # between the labels of two header lines


def refolded(matrix: Part, options: TableOptions) -> Part | None:
    side, top = matrix.axes
    if top.labels is None or top.labels.dtype.kind != "U":
        return None
    headings = top.labels.tolist()
    if not (parts := _parts(headings)):
        return None
    named = zip(top.name.partition(JOINT)[::2], parts, strict=True)
    # The part that changes more slowly is the earlier axis.
    halves = sorted(named, key=lambda half: -sum(map(eq, half[1], half[1][1:], strict=False)))
    (first, slow), (second, fast) = (_axis(*half, headings, options) for half in halves)
    if (is_again := pd.MultiIndex.from_arrays([slow, fast]).duplicated()).any():
        raise Unclear(f"{_named(headings[is_again.argmax()])} repeats another's labels.", "roles")
    values = np.full((len(matrix.values), len(first.labels), len(second.labels)), np.nan)
    values[:, slow, fast] = matrix.values
    return Part(values, [side, first, second])


def _parts(headings: Sequence[str]) -> list[Sequence[str]] | None:
    """Split at the mark that gives every pair once. Under two header lines, half may be absent."""
    for mark in JOINT + "._ :/-":
        pairs = [tuple(re.split(f"[{mark}]+", heading)) for heading in headings]
        if set(map(len, pairs)) != {2} or len(set(pairs)) < len(pairs):
            continue
        shape = [len(set(part)) for part in zip(*pairs, strict=True)]
        is_full = len(pairs) == math.prod(shape) and all(map(all, pairs))
        if min(shape) > 1 and (is_full or (mark == JOINT and 2 * len(pairs) >= math.prod(shape))):
            return list(zip(*pairs, strict=True))
    return None


def _axis(
    name: str, texts: Sequence[str], headings: Sequence[str], options: TableOptions
) -> tuple[Axis, Indices]:
    """Names stay in their order, and numbers are sorted."""
    places, written = pd.factorize(np.array(texts))

    def where(level: int) -> str:
        return _named(headings[int(np.argmax(places == level))])

    found = labels.of_headings(written.tolist(), where, ".", options)
    merged, distinct = pd.factorize(found, sort=found.dtype.kind != "U")
    return Axis(name, np.array(distinct.tolist())), merged[places]


def _named(heading: str) -> str:
    return f"The column “{heading.replace(JOINT, ' / ')}”"

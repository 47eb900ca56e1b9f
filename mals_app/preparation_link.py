"""A preparation as the text of a link, and back."""

import json
import math
from collections.abc import Sequence
from typing import Any

from mals_core.limits import WAYS

from .axes import Axis
from .preparation import Bands, Preparation


def to_link(preparation: Preparation, shape: Sequence[int]) -> str:
    return json.dumps({"shape": list(shape), **preparation.changes}, separators=(",", ":"))


def from_link(text: str, axes: Sequence[Axis]) -> Preparation:
    """Nothing, unless the link was made for this shape and all that it asks for exists."""
    try:
        given = json.loads(text)
        is_for_this = given["shape"] == [len(axis.labels) for axis in axes]
        return _checked(given, axes) if is_for_this else Preparation()
    except ValueError, TypeError, LookupError, RecursionError, OverflowError:
        return Preparation()


def _index(value: Any, count: int) -> int:
    return range(count).index(value)


def _finite(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError(value)
    return number


def _checked(given: dict[str, Any], axes: Sequence[Axis]) -> Preparation:
    reduce = {
        _index(a, len(axes)): how if how in ("sum", "mean") else _index(how, len(axes[a].labels))
        for a, how in given.get("reduce", ())
    }
    modes = Preparation(tuple(reduce.items())).modes(axes)
    lengths = [len(mode.labels) for mode in modes]
    if len(modes) < WAYS[0]:
        raise ValueError(reduce)

    def placed(mode: Any, *indices: Any) -> Any:
        return _index(mode, len(modes)), *(_index(index, lengths[mode]) for index in indices)

    blank = given.get("blank")
    limits: Any = {
        n: _finite(given[n]) for n in ("above", "below", "code_for_missing") if n in given
    }
    return Preparation(
        tuple(sorted(reduce.items())),
        tuple(placed(mode, first, last) for mode, first, last in given.get("crop", ())),
        tuple(placed(mode, index) for mode, index in given.get("drop", ())),
        bands=_bands(given["bands"], modes) if "bands" in given else None,
        scale=tuple(m for m in range(len(modes)) if m in given.get("scale", ())),
        centre=tuple(m for m in range(len(modes)) if m in given.get("centre", ())),
        mask=str(given["mask"]) if "mask" in given else None,
        blank=blank if isinstance(blank, str | None) else placed(blank[0], blank[1]),
        regions=tuple(
            tuple(placed(m, a, b)[1:] for m, (a, b) in zip(range(len(modes)), region, strict=True))
            for region in given.get("regions", ())
        ),
        **limits,
    )


def _bands(given: Any, modes: Sequence[Axis]) -> Bands:
    raw, numeric = Bands(*given), [m for m, axis in enumerate(modes) if axis.is_numeric]
    emission, excitation = (numeric.pop(numeric.index(mode)) for mode in raw[:2])
    first, second, raman, raman2 = (abs(_finite(w)) for w in (*raw[2:5], raw.raman2))
    return Bands(
        emission, excitation, first, second, raman, bool(raw.below), raman2, bool(raw.zero_below)
    )

"""A study in words."""

from collections.abc import Sequence

import numpy as np

import mals_core as mc
from mals_core.racing import METRICS

from .dials import Dial

NUMBER_FORMATS = {"rate": ".0%", "difference": "+.0%", "iterations": ",.0f", "seconds": ".2g"}


def value_text(metric: str, value: float) -> str:
    return format(value, NUMBER_FORMATS[metric]) if np.isfinite(value) else "none"


def study_title(race: mc.Race, metric: str, dials: int) -> str:
    measure, challenger = METRICS[metric], race.challenger.label
    subject = challenger if dials == 2 else "95% intervals"
    if metric == "difference":
        subject = f"{challenger} minus {race.baseline.label}"
    failures = "" if measure.higher_is_better else ", the failed trials' work included"
    return f"{measure.label} ({subject}{failures})"


def recommendation(found: mc.Study, dials: Sequence[Dial], metric: str, unfinished: bool) -> str:
    if unfinished:
        return "The best cell is named once it has been run again."
    measure, best, again = METRICS[metric], found.best(metric), found.confirmed.get(metric)
    if not best or not again:
        shared = " Trials with one shared start have no rate." * (
            found.cells[0].race.start == "svd"
        )
        return f"No cell has a value to recommend it by.{shared}"
    if metric == "difference" and not any(measure.is_clear(c.comparison) for c in found.cells):
        return "No cell has a clear difference between the methods, so none is recommended."
    where = (f"{p.label} {p.text(v)}" for p, v in zip(dials, best.values, strict=True))
    first = value_text(metric, measure.estimate(best.comparison).value)
    value, low, high = (value_text(metric, v) for v in measure.estimate(again.comparison))
    return (
        f"**Best cell: {', '.join(where)}**, with {first}. The best of many is partly luck, so it "
        f"was run again on a fresh seed: expect **{value}** ({low} to {high}). "
        f"There, {again.comparison.verdict}"
    )

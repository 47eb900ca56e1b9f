"""A study in words. All of it comes from each cell's judgement in the chosen measure."""

from collections.abc import Sequence

import numpy as np

import mals_core as mc
from mals_core.racing import METRICS, Cell, Estimate

from .dials import Dial

VIEWS = {
    "Difference": "difference",
    "Success": "rate",
    "Iterations": "iterations",
    "Seconds": "seconds",
    "Final cost": "cost",
}


def value_text(metric: str, value: float) -> str:
    if not np.isfinite(value):
        return "none"
    if METRICS[metric].is_ratio:
        return f"{value:#.2g}×".replace(".×", "×") if value < 100 else f"{value:,.0f}×"
    return f"{value:{'+' * METRICS[metric].is_paired}.0%}".replace("-0%", "+0%")


def estimate_text(metric: str, estimate: Estimate) -> str:
    value, low, high = (value_text(metric, number) for number in estimate)
    return f"{value} ({low} to {high})"


def study_title(race: mc.Race, metric: str) -> str:
    measure, (baseline, challenger) = METRICS[metric], (each.label for each in race.contenders)
    if measure.is_ratio:
        return f"{measure.label}: {challenger}'s over {baseline}'s, failed trials included"
    if measure.basis == "cost":
        return f"The share of trials in which {challenger} ends lower, minus that of {baseline}"
    return f"{measure.label}: {challenger}" + f" minus {baseline}" * measure.is_paired


def _where(cell: Cell, dials: Sequence[Dial]) -> str:
    return ", ".join(
        f"{d.label} {d.text(value)}" for d, value in zip(dials, cell.values, strict=True)
    )


def _tally(found: mc.Study, metric: str) -> str:
    wins = found.wins(metric).most_common()
    return (
        " and ".join(f"{label} wins in {count}" for label, count in wins)
        + f" of {len(found.cells)} cells"
    )


def is_recommended(found: mc.Study, metric: str) -> bool:
    """The best cell, if it was run again and the challenger wins there. A rate needs no rival."""
    if not (best := found.best(metric)) or metric not in found.confirmed:
        return False
    wins = best.judgements[metric].winner == best.comparison.challenger.label
    return wins or not METRICS[metric].is_paired


def recommendation(found: mc.Study, dials: Sequence[Dial], metric: str, state: str) -> str:
    """`state` is "running", "stopped" or "done"."""
    if found.wins(metric):
        text = f"In this measure {_tally(found, metric)}."
    elif not found.cells[0].comparison.splits:
        text = "Trials that share one start allow no test."
    else:
        text = "In this measure no cell has a clear difference."
        others = [
            f"under **{view}** {_tally(found, m)}"
            for view, m in VIEWS.items()
            if found.wins(m) and m != "rate"
        ]
        text += f" But {'; '.join(others)}." * bool(others)
    if state != "done":
        stopped = f"The study was stopped at {found.progress:.0%}, so no cell is recommended."
        return f"{text} " + (
            stopped if state == "stopped" else "The best cell is named once it has been run again."
        )
    if not (best := found.best(metric)) or not is_recommended(found, metric):
        return f"{text} No cell is recommended for {found.cells[0].comparison.challenger.label}."
    again = found.confirmed[metric]
    return (
        f"{text} **Best cell: {_where(best, dials)}**, with "
        f"{value_text(metric, best.judgements[metric].estimate.value)}. The best of many is partly "
        f"luck, so it was run again on a fresh seed, {again.race.seed}: expect "
        f"**{estimate_text(metric, again.judgements[metric].estimate)}**. "
        f"There, {again.judgements[metric].sentence}"
    )

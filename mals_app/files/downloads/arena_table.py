"""The Arena's download: a row for each method on each problem."""

from typing import Any

import mals_core as mc

from .exports import as_cell, csv_text
from .study_table import estimate_columns


def arena_table(found: mc.Arena) -> str:
    rows = [_row(found, name, label) for name in found.problems for label in found.entrants]
    return csv_text([rows[0], *(row.values() for row in rows)])


def _row(found: mc.Arena, name: str, label: str) -> dict[str, Any]:
    problem, heat = found.problems[name], found.heats.get(name)
    score = heat.scores.get(label) if heat else None
    absent = "not applicable" if (name, label) in found.not_applicable else "not run"
    return {
        "problem": as_cell(problem.title),
        "rank": problem.rank,
        "method": as_cell(label),
        "state": "done" if score else absent,
        **{key: heat and getattr(heat.race, key) for key in ("trials", "max_iter", "seed")},
        "threshold": heat and heat.threshold,
        **estimate_columns("rate", score.rate if score else None),
        "among_the_best": label in heat.leaders if score and heat and heat.is_complete else None,
        **estimate_columns(
            "iterations_per_success", score.iterations_per_success if score else None
        ),
        **estimate_columns("seconds_per_success", score.seconds_per_success if score else None),
    }

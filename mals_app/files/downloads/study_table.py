"""Tune's download: a row for each cell, from the judgements that the page shows."""

import math
from typing import Any

import mals_core as mc
from mals_core.racing import METRICS, Cell, Estimate

from ...datasets import Dataset
from .exports import as_cell, csv_text

UNITS = "theta: radians; rates and differences: shares; iterations and seconds: per success"


def estimate_columns(name: str, estimate: Estimate | None) -> dict[str, Any]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate or [math.nan] * 3, strict=True))


def study_table(dataset: Dataset, found: mc.Study, metric: str, is_partial: bool) -> str:
    rows = [_row(dataset, found, cell, metric) | {"partial": is_partial} for cell in found.cells]
    return csv_text([rows[0], *(row.values() for row in rows)])


def _row(dataset: Dataset, found: mc.Study, cell: Cell, metric: str) -> dict[str, Any]:
    result, judged = cell.comparison, cell.judgements[metric]
    row = dict(zip(found.grid, cell.values, strict=True))
    row |= {"theta_degrees": round(math.degrees(row["theta"]), 9)} if "theta" in row else {}
    row |= {
        "baseline": as_cell(result.baseline.label),
        "challenger": as_cell(result.challenger.label),
    }
    row |= {"trials": cell.race.trials, "seed": cell.race.seed, "threshold": result.threshold}
    row |= {
        "measure": metric,
        "winner": judged.winner,
        "test": judged.test,
        "p_value": judged.p_value,
    }
    for side, score in zip(("baseline", "challenger"), result.scores, strict=True):
        row |= estimate_columns(f"{side}_rate", score.rate)
        row |= estimate_columns(f"{side}_iterations", score.iterations_per_success)
        row |= estimate_columns(f"{side}_seconds", score.seconds_per_success)
    for name, measure in METRICS.items():
        if measure.is_paired:
            own = cell.judgements[name]
            row |= estimate_columns(name + "_ratio" * measure.is_ratio, own.estimate)
            row |= {f"{name}_winner": own.winner, f"{name}_p_value": own.p_value}
    again = found.confirmed.get(metric) if cell is found.best(metric) else None
    row |= {"confirming_seed": again and again.race.seed}
    row |= estimate_columns("confirming", again.judgements[metric].estimate if again else None)
    row |= {"confirming_winner": again and again.judgements[metric].winner}
    tensor = ", ".join([dataset.name, *dataset.changes])
    return row | {"tensor": as_cell(tensor), "units": UNITS}

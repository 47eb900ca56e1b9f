"""What is downloaded from Compare, and the record that goes with every download."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

import mals_core as mc
from mals_core.tensors import Recipe

from ...datasets import Dataset
from ...figures.style import Figure
from ...text import snippets
from ...text.escaping import for_html
from .exports import csv_text, numbered_rows, zipped

FORMAT_VERSION = 2
PIECE_NUMBERS = 2**16
PLOTLY_BYTES = 64 * 2**20  # for putting plotly.js into a page


def record(dataset: Dataset, **settings: Any) -> dict[str, Any]:
    recipe = {"recipe": repr(dataset.data)} if isinstance(dataset.data, Recipe) else {}
    return {
        "format": FORMAT_VERSION,
        "version": mc.__version__,
        "tensor": dataset.name,
        **recipe,
        "shape": list(dataset.shape),
        **({"reading": dataset.notes["reading"]} if "reading" in dataset.notes else {}),
        "preprocessing": list(dataset.changes),
        **settings,
    }


def archive_bytes(race: mc.Race) -> int:
    """Both histories as compressed text, and a piece of one on its way."""
    return PLOTLY_BYTES + 3 * race.run_bytes + 64 * PIECE_NUMBERS


def comparison_archive(
    dataset: Dataset,
    race: mc.Race,
    runs: tuple[mc.Runs, mc.Runs],
    result: mc.Comparison,
    notes: list[str],
    figures: dict[str, Figure],
) -> bytes:
    roles = {"baseline": race.baseline, "challenger": race.challenger}
    settings = record(
        dataset,
        **{k: v for k, v in vars(race).items() if k not in ("data", *roles)},
        **{role: {"name": c.method.name, **asdict(c)} for role, c in roles.items()},
        threshold=result.threshold,
        finished=result.finished,
        compared_at_iteration=result.iteration,
        axes={axis.name: axis.labels.tolist() for axis in dataset.axes},
    )
    return zipped(
        {
            "settings.json": json.dumps(settings, indent=1, ensure_ascii=False),
            "verdict.txt": "\n".join([result.verdict, *notes, ""]),
            "trials.csv": csv_text(_trial_rows(runs, result)),
            **{
                f"history_{role}.csv": _history(run, result.iteration)
                for role, run in zip(roles, runs, strict=True)
            },
            "figures.html": _page(dataset, result, figures),
            "reproduce.py": snippets.of_result(dataset, race, result),
        }
    )


def _trial_rows(runs: tuple[mc.Runs, mc.Runs], result: mc.Comparison) -> Iterator[tuple[Any, ...]]:
    yield "method", "trial", "start_cost", "cost", "success", "iterations", "rounds", "stop"
    for run, score in zip(runs, result.scores, strict=True):
        columns = (
            run.trials,
            run.start_costs,
            score.costs,
            score.successes,
            run.iterations.clip(max=result.iteration),
            run.rounds if run.free_rounds else run.rounds.clip(max=result.iteration),
            np.where(run.iterations > result.iteration, mc.Stop.INTERRUPTED.value, run.stop),
        )
        for row in zip(*(column.tolist() for column in columns), strict=True):
            yield run.label, *row


def _history(runs: mc.Runs, upto: int) -> Iterator[str]:
    width = min(upto, runs.reached) + 1
    yield csv_text([["trial", *range(width)]])
    for start in range(0, len(runs.trials), step := max(1, PIECE_NUMBERS // width)):
        own = slice(start, start + step)
        lengths = np.minimum(runs.iterations[own] + 1, width)
        yield from numbered_rows(runs.trials[own], runs.history[own, :width], lengths)


def _page(dataset: Dataset, result: mc.Comparison, figures: dict[str, Figure]) -> Iterator[str]:
    """One file that opens without a network."""
    from plotly.io import to_html

    yield '<!doctype html><meta charset="utf-8"><title>MALS Explorer</title>'
    yield '<body style="font-family: sans-serif; max-width: 60em; margin: auto">'
    yield f"<h1>{for_html(dataset.name)}</h1><p>{for_html(result.verdict)}</p>"
    for place, (title, figure) in enumerate(figures.items()):
        yield f"<h2>{title}</h2>"
        yield to_html(
            figure, include_plotlyjs=place == 0, full_html=False, validate=False, default_height=420
        )

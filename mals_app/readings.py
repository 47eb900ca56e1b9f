"""Results put into words and table rows."""

from collections.abc import Sequence

import numpy as np

import mals_core as mc
from mals_core.comparison import cost_text, paper_threshold, share_text
from mals_core.diagnostics import CONSISTENT, DEGENERATE, consistency_can_judge
from mals_core.statistics import Estimate
from mals_core.tuning import METRICS

from .datasets import Dataset
from .figures.study import value_text
from .parameters import Parameter

DIRECTIONS = {"toward": "toward Y (Y − P)", "along": "along Y"}


def rate_text(rate: Estimate | None) -> str:
    return f"{rate.value:.1%} ({rate.low:.1%} to {rate.high:.1%})" if rate else "no rate"


def settings_text(dataset: Dataset, race: mc.Race) -> str:
    """Enough to tell a pinned result from the next one."""
    parts = [dataset.name, f"rank {race.rank}", f"budget {race.max_iter}", f"seed {race.seed}"]
    if (theta := getattr(race.data, "theta", None)) is not None:
        parts.insert(1, f"θ = {np.degrees(theta):g}°")
    usual, search = mc.Search(), race.challenger.search or race.baseline.search
    parts += [f"{k} {v}" for k, v in vars(search or usual).items() if v != getattr(usual, k)]
    return ", ".join([*parts, *["non-negative"] * race.nonnegative, *dataset.steps])


def race_notes(race: mc.Race, runs: tuple[mc.Runs, mc.Runs]) -> list[str]:
    """What the verdict must not be read without."""
    notes = []
    for contender, run in zip(race.contenders, runs, strict=True):
        if search := contender.search:
            explained = 1 - float(np.median(run.searched_costs)) / run.norm2
            amount = f"{explained:.1%}" if explained >= 0.0005 else "none"
            notes = [
                f"The search steps {DIRECTIONS[search.direction]}. Its {np.median(run.rounds):g} "
                f"{'free' if search.free else 'counted'} rounds alone explained {amount} of the "
                "data (medians)."
            ]
    if (paper_threshold(runs[0].paper_angle, race.rank) or 1) < 1e-3:
        notes.append("Below 3° the plateau sinks, and the automatic threshold with it.")
    best = max(float(run.explained.max()) for run in runs)
    return [*notes, f"The best trial explains {best:.3%}."]


def race_table(runs: tuple[mc.Runs, mc.Runs], result: mc.Comparison) -> list[dict[str, str]]:
    def finite(value: float | None, form: str) -> str:
        return format(value, form) if value is not None and np.isfinite(value) else "–"

    return [
        {
            "Method": score.label,
            "Success (95% interval)": rate_text(score.rate),
            "Median iterations to success": finite(score.median_iterations, ",g"),
            "Seconds": f"{score.seconds:.3g}",
            "Seconds per success": finite(score.rate and score.seconds_per_success.value, ".2g"),
            "Lowest cost": cost_text(score.costs.min()),
            "Why trials stopped": ", ".join(
                f"{share_text(count / len(run.stop))} {reason}"
                for reason, count in zip(*np.unique(run.stop, return_counts=True), strict=True)
            ).replace("interrupted", "not finished"),
        }
        for run, score in zip(runs, result.scores, strict=True)
    ]


def study_title(race: mc.Race, metric: str, parameters: int) -> str:
    measure, challenger = METRICS[metric], race.challenger.label
    subject = challenger if parameters == 2 else "95% intervals"
    if metric == "difference":
        subject = f"{challenger} minus {race.baseline.label}"
    failures = "" if measure.higher_is_better else ", the failed trials' work included"
    return f"{measure.label} ({subject}{failures})"


def recommendation(
    found: mc.Study, parameters: Sequence[Parameter], metric: str, unfinished: bool
) -> str:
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
    where = (f"{p.label} {p.text(v)}" for p, v in zip(parameters, best.values, strict=True))
    first = value_text(metric, measure.estimate(best.comparison).value)
    value, low, high = (value_text(metric, v) for v in measure.estimate(again.comparison))
    return (
        f"**Best cell: {', '.join(where)}**, with {first}. The best of many is partly luck, so it "
        f"was run again on a fresh seed: expect **{value}** ({low} to {high}). "
        f"There, {again.comparison.verdict}"
    )


def model_findings(
    model: mc.Decomposition, consistency: float, truth: mc.Model | None
) -> list[tuple[str, str, str]]:
    """For each diagnostic: its name, its value, and what that means for this fit."""
    starts, cosine = len(model.matches), mc.degeneracy(model)
    left = f"{1 - model.explained:.3%} of the sum of squares is left."
    if model.stop == mc.Stop.BUDGET:
        left += " The fit was still creeping down when its budget ended."
    findings = [
        (
            "Explained variance",
            f"{model.explained:.3%}",
            "The fit is exact." if is_exact(model) else left,
        ),
        (
            "Core consistency",
            f"{consistency:,.2f}" if consistency > -1e4 else "far below 0",
            _consistency(consistency, model),
        ),
        ("Starts that agree", f"{model.agreed} of {starts}", _agreement(model)),
        (
            "Lowest triple cosine",
            f"{cosine + 0.0:.2f}".replace("-0.00", "0.00"),
            _degeneracy(cosine),
        ),
    ]
    if truth:
        match = mc.factor_match(model, truth)
        meaning = (
            "The true components were found."
            if match >= 0.95
            else "These are not the true components."
        )
        if truth.rank != model.rank:
            meaning = f"Over the components that can be paired; the true rank is {truth.rank}."
        findings.append(("Match with the truth", f"{match:.3f}", meaning))
    return findings


def is_exact(model: mc.Decomposition) -> bool:
    return model.explained > 1 - 1e-15


def outlier_note(model: mc.Decomposition) -> str:
    if is_exact(model):
        return "The fit is exact, so there are none: the residuals below are only rounding errors."
    short = " On an axis no longer than the rank, every leverage is 1 and says nothing."
    return (
        "Each point is a slice. One high up is fitted badly; one far right shapes the model on its "
        "own. One that stands out in both is worth dropping, on the Data page."
    ) + short * (min(model.shape) <= model.rank)


def _consistency(value: float, model: mc.Model) -> str:
    if model.rank == 1:
        return "One component always scores 100."
    if value >= CONSISTENT and not consistency_can_judge(model):
        return "This says little, since the rank exceeds the length of two axes."
    if value >= CONSISTENT:
        return "The components do not need to interact: the model suits the data."
    return "The components interact, which suggests too many, or data that are not trilinear."


def _agreement(model: mc.Decomposition) -> str:
    if len(model.matches) == 1:
        return "One start cannot confirm itself."
    second = np.sort(model.matches)[-2]
    if model.agreed == 1:
        return f"No other start came closer than a factor match of {second:.2f}: do not rely on it."
    rest = "" if model.agreed == len(model.matches) else " The others ended elsewhere."
    return f"They found the same components, with a factor match of 0.95 or more.{rest}"


def _degeneracy(cosine: float) -> str:
    if cosine < DEGENERATE:
        return (
            "Degenerate: two components largely cancel. Try a lower rank, or non-negative factors."
        )
    return "No degeneracy: that begins below −0.85."

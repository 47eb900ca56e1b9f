"""A race in words and table rows."""

from collections.abc import Sequence

import numpy as np

import mals_core as mc
from mals_core.fitting import CONSTRAINTS, Constraints
from mals_core.racing import Estimate, cost_text, own_margin, share_text

from ..axes import Axis
from ..datasets import Dataset

DIRECTIONS = {"toward": "toward Y (Y − P)", "along": "along Y"}
ARENAS_THRESHOLD = "The threshold is the Arena's, from the best cost of all its methods."
UNBATCHED = (
    "Your own method runs one trial at a time, so its seconds are not comparable with a batched "
    "method's."
)


def rate_text(rate: Estimate | None) -> str:
    return f"{rate.value:.1%} ({rate.low:.1%} to {rate.high:.1%})" if rate else "no rate"


def constraint_texts(rules: Constraints, axes: Sequence[Axis]) -> list[str]:
    texts = []
    for name, kind in CONSTRAINTS.items():
        if modes := rules.modes(name, len(axes)):
            where = " and ".join(axes[mode].name for mode in modes)
            texts.append(kind.label + f" in {where}" * (len(modes) < len(axes)))
    return texts


def settings_text(dataset: Dataset, race: mc.Race) -> str:
    """Enough to tell a pinned result from the next one."""
    parts = [dataset.name, f"rank {race.rank}", f"budget {race.max_iter}", f"seed {race.seed}"]
    if (theta := getattr(race.data, "theta", None)) is not None:
        parts.insert(1, f"θ = {np.degrees(theta):g}°")
    usual, search = mc.Search(), race.searcher and race.searcher.search
    parts += [f"{k} {v}" for k, v in vars(search or usual).items() if v != getattr(usual, k)]
    return ", ".join([*parts, *constraint_texts(race, dataset.axes), *dataset.changes])


def race_notes(race: mc.Race, runs: tuple[mc.Runs, mc.Runs]) -> list[str]:
    """What the verdict must not be read without."""
    notes = []
    for contender, run in zip(race.contenders, runs, strict=True):
        if (search := contender.search) and contender is race.searcher:
            explained = run.explained_by_search
            amount = f"{explained:.1%}" if explained >= 0.0005 else "none"
            notes = [
                f"The search steps {DIRECTIONS[search.direction]}. Its {run.median_rounds:g} "
                f"{'free' if search.free else 'counted'} rounds alone explained {amount} of the "
                "data (medians)."
            ]
    for run in (run for run in runs if not run.is_batched):
        notes.append(f"The cost of {run.label} rose in {run.rises:,} of its trials.")
    notes += [UNBATCHED] * (not all(run.is_batched for run in runs))
    if (own_margin(runs[0]) or 1) < 1e-3:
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
            "Seconds in all": f"{score.seconds:.3g}",
            "Seconds per success": finite(score.rate and score.seconds_per_success.value, ".2g"),
            "Lowest cost": cost_text(score.costs.min()),
            "Why trials stopped": ", ".join(
                f"{share_text(share)} {reason}" for reason, share in run.stop_shares.items()
            ).replace("interrupted", "not finished"),
        }
        for run, score in zip(runs, result.scores, strict=True)
    ]


def stand_in_note(chosen: mc.Race) -> str:
    """For a page that needs a search, where the sidebar has chosen none."""
    labels = " nor ".join(contender.label for contender in chosen.contenders)
    return f"Neither {labels} makes a search, so this shows MALS's, with the sidebar's options."

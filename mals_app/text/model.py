"""A model and its diagnostics in words."""

import math
from collections.abc import Sequence

import numpy as np

import mals_core as mc
from mals_core import Array, Indices
from mals_core.modelling import (
    CONSISTENT,
    DEGENERATE,
    NO_BETTER_THAN_ZERO,
    VALID,
    RankFit,
    congruence_text,
    consistency_can_judge,
)
from mals_core.racing import listed

from ..axes import Axis
from ..spectra import Fluorophores
from ..work.orders import Fitted

MOSTLY_POSITIVE = 0.01  # the share of the sum of squares that negative entries may hold
# Noise is negative half the time, so beyond this share of the residual it is the signal that is.
BEYOND_NOISE = 0.7


def _simpler(fitted: Fitted, is_nonnegative: bool, suggested: int | None) -> str:
    """What might mend a model that is in doubt. It never goes against the scan's rank."""
    rank = fitted.model.rank
    ways = [f"rank {suggested}"] * (suggested not in (None, rank))
    ways += ["a lower rank"] * (suggested is None and rank > 1)
    ways += ["non-negative factors"] * (
        not is_nonnegative and fitted.negative_share < MOSTLY_POSITIVE
    )
    return f"Try {', or '.join(ways or ['another preparation of the data'])}."


def _for_gaps(shares: Array, samples: Axis) -> str:
    """The few samples whose own gaps hold half of a component, if there are such."""
    worst = np.argsort(-shares)[:5]
    if not (enough := np.flatnonzero(shares[worst].cumsum() > 0.5)).size:
        return "Crop edges with few entries. In spectra, set emission below the excitation to 0."
    named = worst[: enough[0] + 1]
    return (
        f"The gaps of {samples.name} {listed([samples.text(place) for place in named])} hold "
        f"{shares[named].sum():.0%} of it. Drop {'them' if enough[0] else 'that one'} on Data."
    )


def model_verdict(
    fitted: Fitted, is_nonnegative: bool, samples: Axis, suggested: int | None = None
) -> tuple[str, str]:
    """How far to trust the model, by its worst fault, and what to try next."""
    model, error, halves = fitted.model, fitted.held_out_error, fitted.halves
    if error is None or halves is None:
        return f"{model.explained:.3%} explained. Checking the model…", ""
    fewer = _simpler(fitted, is_nonnegative, suggested)
    left, starts = math.sqrt(max(0.0, 1 - model.explained)), len(model.matches)
    cannot_be_negative = is_nonnegative and all((factor >= 0).all() for factor in model.factors)
    if cannot_be_negative and fitted.negative_share > max(0.05, BEYOND_NOISE * left**2):
        return (
            "Do not use this model: it cannot be negative, and negative entries hold "
            f"{fitted.negative_share:.0%} of the data's sum of squares.",
            "Free the samples' mode of the constraint, or leave the data uncentred.",
        )
    if error > NO_BETTER_THAN_ZERO:
        hint = fewer if model.rank > 1 else "These data may hold no such pattern."
        return "Do not use this model: it predicts unseen entries no better than zero does.", hint
    if mc.degeneracy(model) < DEGENERATE:
        return "Do not use this model: it is degenerate, with two components that cancel.", fewer
    if fitted.unseen_by_sample is not None:
        return (
            f"Do not use component {model.seen.argmin() + 1}: it lies mostly in the gaps.",
            _for_gaps(fitted.unseen_by_sample, samples),
        )
    if not model.is_repeatable:
        found = (
            "one start cannot confirm itself"
            if starts == 1
            else f"only {model.agreed} of {starts} starts found it"
        )
        return (
            f"Unconfirmed: {found}.",
            f"Try more starts. {fewer.replace('Try', 'If they disagree too, try')}",
        )
    if error > 2 * left + 1e-6:
        return (
            f"Overfitted: its error is {left:.1%} on entries it saw, and {error:.1%} on others.",
            fewer,
        )
    unseen = "" if math.isnan(error) else f"its error on unseen entries is {error:.1%}, "
    facts = f"{unseen}{model.agreed} of {starts} starts agree"
    if halves.validated:
        return (
            f"A validated model: {facts}, and so do the halves of the samples.",
            "See under Rank whether another rank holds up too." * (suggested != model.rank),
        )
    if halves.models:
        return (
            f"Repeatable, but not validated: {facts}, yet the halves of the samples differ.",
            f"Look for outliers under Fit. {fewer}",
        )
    if fitted.core_consistency < CONSISTENT and consistency_can_judge(model):
        return f"Repeatable, but doubtful: {facts}, yet its components interact.", fewer
    return f"Repeatable: {facts}.", f"It could not be validated. {halves.verdict}"


def model_figures(fitted: Fitted, truth: mc.Model | None) -> list[tuple[str, str, str]]:
    """For each diagnostic: its name, its value, and what it is."""
    model, consistency = fitted.model, fitted.core_consistency
    cosine, error, halves = mc.degeneracy(model), fitted.held_out_error, fitted.halves
    creeping = " The fit was still creeping down at its end." * (model.stop == mc.Stop.BUDGET)
    blind = "" if consistency_can_judge(model) else " At this rank it says little."
    figures = [
        (
            "Explained variance",
            f"{model.explained:.3%}",
            f"Of the prepared data's sum of squares.{creeping}",
        ),
        (
            "Held-out error",
            "…" if error is None else _finite(error, ".2%"),
            "On a tenth of the entries, fitted without them.",
        ),
        (
            "Starts that agree",
            f"{model.agreed} of {len(model.matches)}",
            "With a factor match of 0.95 or more.",
        ),
        (
            "Core consistency",
            _consistency_text(consistency),
            f"Below {CONSISTENT:g} the components interact.{blind}",
        ),
        (
            "Lowest cosine product",
            f"{cosine:.2f}".replace("-0.00", "0.00"),
            "Of two components. Below −0.85 they cancel.",
        ),
        (
            "Split-half",
            congruence_text(halves.congruence.min()) if halves else "…",
            f"The lowest congruence. From {VALID} on it validates.",
        ),
    ]
    if truth:
        help_ = f"1 for the true components, of which there are {truth.rank}."
        figures.append(("Match with the truth", f"{mc.factor_match(model, truth):.3f}", help_))
    return figures


def peak_note(found: Fluorophores) -> str:
    """Empty if every peak could be a fluorophore's."""
    odd = [str(number) for number, (em, ex) in enumerate(found.peaks, 1) if em <= ex]
    if not odd:
        return ""
    return (
        "A fluorophore emits at a longer wavelength than it is excited at, and the peak of "
        f"component {listed(odd)} does not. On Data, check that the scatter is masked, and that "
        "each wavelength axis runs the right way."
    )


def _finite(value: float, form: str) -> str:
    return format(value, form) if np.isfinite(value) else "–"


def _consistency_text(value: float) -> str:
    return f"{value:,.2f}" if value > -1e3 else "< −1,000"


def rank_rows(scan: mc.RankScan) -> list[dict[str, str]]:
    def standing(rank: int, fit: RankFit) -> str:
        if rank in scan.plausible:
            differ = bool(fit.halves and fit.halves.models and not fit.halves.validated)
            return (
                "suggested"
                if rank == scan.suggested
                else "plausible" + ", but halves differ" * differ
            )
        if rank < (scan.suggested or 0):
            return "too few"
        if not fit.is_repeatable:
            return "starts disagree"
        return "no gain" * bool(scan.suggested) if fit.is_sound else "components interact"

    return [
        {
            "Rank": str(rank),
            "Evidence": standing(rank, fit),
            "Error": f"{fit.error:.2%}",
            "Held-out error": _finite(fit.held_out_error, ".2%"),
            "Core consistency": _consistency_text(fit.core_consistency),
            "Starts that agree": f"{fit.model.agreed} of {len(fit.model.matches)}",
            "Split-half": congruence_text(fit.halves.congruence.min())
            if fit.halves
            else "not tried",
        }
        for rank, fit in scan.fits.items()
    ]


def _judged_modes(axes: Sequence[Axis], samples: int) -> list[int]:
    """Along a scale, a slice with both a large residual and leverage is just a peak."""
    return [mode for mode, axis in enumerate(axes) if mode == samples or not axis.is_ordered]


def outliers(fitted: Fitted, axes: Sequence[Axis], samples: int) -> dict[int, Indices]:
    """By mode, where there are any."""
    modes = [] if is_exact(fitted.model) else _judged_modes(axes, samples)
    return {mode: found for mode in modes if (found := fitted.influence[mode].outliers).size}


def outlier_note(fitted: Fitted, axes: Sequence[Axis], samples: int) -> str:
    if is_exact(fitted.model):
        return "The fit is exact, so there are no outliers: the residuals are only rounding errors."
    named = [
        f"in {axes[mode].name}, {', '.join(map(axes[mode].text, places[:12]))}"
        + " and more" * (len(places) > 12)
        for mode, places in outliers(fitted, axes, samples).items()
    ]
    judged = [axes[mode].name for mode in _judged_modes(axes, samples)]
    short = " On an axis no longer than the rank, every leverage is 1 and says nothing."
    note = (
        f"These stand out in both residual and leverage: {'; '.join(named)}."
        if named
        else f"No slice of {' or '.join(judged)} stands out in both residual and leverage."
    )
    peaks = " Scales are not judged, since their peaks stand out too." * (len(judged) < len(axes))
    return note + peaks + short * (min(fitted.model.shape) <= fitted.model.rank)


def is_exact(model: mc.Decomposition) -> bool:
    return model.explained > 1 - 1e-15

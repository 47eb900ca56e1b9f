"""A model and its diagnostics in words."""

import numpy as np

import mals_core as mc
from mals_core.modelling import CONSISTENT, DEGENERATE, consistency_can_judge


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
            "Lowest triple cosine" if len(model.shape) == 3 else "Lowest cosine product",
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
        return "This says little, since the rank exceeds the length of all axes but one."
    if value >= CONSISTENT:
        return "The components do not need to interact: the model suits the data."
    return "The components interact, which suggests too many, or data that are not multilinear."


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

"""A comparison in words."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from .comparison import Comparison


def cost_text(cost: float, digits: int = 4) -> str:
    """A short form, such as 1e-3 or 1.447e6."""
    if cost == 0 or 0.01 <= abs(cost) < 10_000:
        return f"{float(f'{cost:.{digits}g}'):g}"
    mantissa, exponent = f"{cost:.{digits - 1}e}".split("e")
    return f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}"


def share_text(share: float) -> str:
    """Whole per cent, but never rounded to all or none."""
    if 0 < share < 0.01:
        return f"{100 * share:.1g}%"
    if 0.99 < share < 1:
        return f"{100 - float(f'{100 * (1 - share):.1g}'):.10g}%"
    return f"{share:.0%}"


def verdict(result: "Comparison") -> str:
    """One plain sentence."""
    lead, other = result.scores if result.winner == result.baseline.label else result.scores[::-1]
    target, count = cost_text(result.threshold), len(lead.costs)
    when = "" if result.finished else f"By iteration {result.iteration:,}, "
    if lead.rate is None or other.rate is None or result.p_value is None:
        fates = (
            f"{s.label} did not get below {target}"
            if s.median_iterations is None
            else f"{s.label} got below {target} in {s.median_iterations:g} iterations"
            for s in (lead, other)
        )
        return f"{when}{' and '.join(fates)}; with one shared start there is no rate or test."
    facts = (
        f"{when}{lead.label} got below {target} in {share_text(lead.rate.value)} of "
        f"{count:,} trial{'s' * (count > 1)}, {other.label} in {share_text(other.rate.value)}"
    )
    p = "p < 0.001" if result.p_value < 0.001 else f"p = {result.p_value:.2g}"
    if result.winner is None:
        return f"{facts}; no clear difference, {p}."
    if result.basis == "success":
        return f"{facts}; {lead.label} wins, and not by chance, {p}."
    both = lead.successes & other.successes
    saved = np.median(other.iterations_to_success[both] - lead.iterations_to_success[both])
    return (
        f"{facts}; {lead.label} gets there sooner, saving a median {saved:g} of "
        f"{other.label}'s {other.median_iterations:g} iterations, and not by chance, {p}."
    )

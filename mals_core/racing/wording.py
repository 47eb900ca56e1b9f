"""A comparison in words."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .comparison import Comparison
    from .score import Score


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


TESTS = {"success": "McNemar's exact test", "iterations": "the sign test", "cost": "the sign test"}
_SUBJECTS = {"success": "success", "iterations": "iterations to success", "cost": "final cost"}


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"


def verdict(result: Comparison, basis: str | None = None) -> str:
    """On its own basis, or on another."""
    basis = basis if basis and result.splits else result.basis
    winner = result.winner_in(basis)
    lead, other = result.scores if winner == result.baseline.label else result.scores[::-1]
    target, count = cost_text(result.threshold), len(lead.costs)
    trials = f"{count:,} trial{'s' * (count > 1)}"
    when = "" if result.finished else f"By iteration {result.iteration:,}, "
    if not result.splits:
        fates = " and ".join(_fate(score, target, trials) for score in (lead, other))
        return f"{when}{fates}; trials that share one start allow no test."
    ours, theirs = (share_text(float(score.successes.mean())) for score in (lead, other))
    facts = (
        f"{when}{lead.label} got below {target} in {ours} of {trials}, {other.label} in {theirs}"
    )
    split = result.splits[basis]
    test = f"by {TESTS[basis]}, {p_text(split.p_value)}"
    counts = f"in {max(split):,} trials against {min(split):,}"
    if winner is None:
        return f"{facts}; no clear difference in {_SUBJECTS[basis]}, {test}."
    if basis == "success":
        return f"{facts}; {winner} wins, {test}."
    if basis == "cost":
        return f"{facts}; {winner} wins on final cost, ending lower {counts}, {test}."
    medians = f"median iterations {lead.median_iterations:,g} and {other.median_iterations:,g}"
    return f"{facts}; {winner} gets there sooner {counts} ({medians}), {test}."


def _fate(score: Score, target: str, trials: str) -> str:
    if score.rate:
        return f"{score.label} got below {target} in {share_text(score.rate.value)} of {trials}"
    if score.median_iterations is None:
        return f"{score.label} did not get below {target}"
    return f"{score.label} got below {target} in {score.median_iterations:g} iterations"


def option_text(name: str) -> str:
    return name.rpartition(".")[2].replace("_", " ")


def options_text(options: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{option_text(name)} {f'{value:g}' if isinstance(value, float) else value}"
        for name, value in options.items()
    )


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))

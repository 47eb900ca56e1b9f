"""The words of the Method page. Every number in them is measured when the page is shown."""

import numpy as np

import mals_core as mc
from mals_core import Array
from mals_core.racing import count_ratio

from ..datasets import Dataset
from ..text.race import rate_text
from .experiments import PAPER_COUNTS, Findings

THE_PAPER = """
This lesson examines one proposal, called *the paper* throughout: improve a random start by exact
line searches, and only then run the usual algorithm, ALS. The paper tests that on one small tensor.
Our copy of it has no title and no authors, so we cannot cite it.
"""

VALLEY = r"""
This is an analogy, not a tensor. Find $x$ and $y$ so that $x\,a_1 + y\,a_2$ is zero, where the two
unit columns meet at the angle θ. The grey lines are equal costs. **Click a start**, or move θ.

Solving for $x$, then $y$, zigzags. An exact line search through the ends of two sweeps follows the
valley, and a Gauss-Newton step moves both unknowns at once. The counts are to a cost of 1e-6. This
valley is straight; a tensor's is curved, so there those two need many steps as well.
"""

CP_MODEL = r"""
These are fluorescence spectra: a sample × emission × excitation tensor $X$. Each dye adds one
*component*, the product of its amount in each sample, its emission spectrum and its excitation
spectrum. A CP (PARAFAC) model of rank $R$ is a sum of $R$ such products,
$x_{ijk} \approx \sum_r a_{ir}\, b_{jr}\, c_{kr}$. Move the slider: the patterns stay, and only
their amounts change. Fitting means finding the factors $A$, $B$ and $C$ with the lowest *cost*
$f$, the sum of squared errors.
"""

SWEEP = """
The cost is hard to minimise over all three factors at once. But with $B$ and $C$ held still it is
an ordinary least-squares problem in $A$, with an exact answer. *Alternating least squares* (ALS)
solves for $A$, then $B$, then $C$. That is one *sweep*.

No solve can raise the cost. The first few gain a lot, and then each gains less.
"""

STALL = """
In the paper's 2×3×3 tensor the first two columns of $A$ meet at a small angle θ, here
{degrees:g}°, and those of $B$ at a similar one. (With that tensor picked, the sidebar moves
θ.) Two such components can trade much of their content with almost no change in the cost, but only
if two factors move *together*. ALS moves one at a time, so it zigzags down a narrow valley. The
smaller θ, the longer that takes.
"""

TROUBLES = """
- A **bottleneck** is a pair of nearly parallel columns in a factor, as above.
- A **swamp** is a long stretch in which the cost hardly falls. Bottlenecks in several factors at
  once cause it. It looks like convergence, and is not: the trial may still get out.
- **Degeneracy** is a swamp with no way out. Two components grow without bound while they cancel
  each other ever more exactly, because the best model of that rank does not exist.
"""

MALS = """
Whether a trial lands in the swamp depends on its start. So MALS, the modified ALS that the paper
proposes, improves the start first, in *rounds*: it probes the cost near the point, guesses a
direction from the probes, and steps to the lowest cost on that whole line.

The step is exact. Along a line the model is a cubic in the step $t$, so the cost is a polynomial
of degree 6, and its minimum is a root of a quintic. When a round gains little, ordinary ALS takes
over. The Line search page replays any trial's rounds.
"""

OPEN_POINTS = """
| The paper | Our reading |
|---|---|
| It announces four candidates and prints three. | All four pairs of signs. |
| Its text steps from P to Y; its equation steps along Y. | `toward`; `along` is an option. |
| It updates C with t, and A and B with t*. | A misprint: t* for all three. |
| Probes are "near" the point. | At a tenth of each factor's root mean square. |
| The search ends when it makes "little contribution". | After one round that gains under 0.1%. |
| It gives no law for the start. | Standard normal, scaled to the data's norm. |
| It does not charge for the search. | A round counts as an iteration, unless rounds are set free. |
| Its table has no trial count and no budget. | Only its ratios can be compared. |
"""


def slice_as_sum(spectra: Dataset, sample: int) -> dict[str, Array]:
    truth = spectra.truth
    assert truth
    parts = {
        f"{'+' if index else '='} component {index + 1}": mc.Model(
            truth.weights * only, truth.factors
        ).slice({0: sample})
        for index, only in enumerate(np.eye(truth.rank))
    }
    return {f"Sample {sample + 1}": truth.slice({0: sample})} | parts


_BY = {"iterations": ", by fewer iterations", "cost": ", by final cost"}


def _counts(result: mc.Comparison) -> tuple[int, int]:
    return int(result.baseline.successes.sum()), int(result.challenger.successes.sum())


def table_one_rows(ours: dict[float, mc.Comparison]) -> list[dict[str, str]]:
    rows = []
    for (threshold, result), (als, mals) in zip(ours.items(), PAPER_COUNTS.values(), strict=True):
        ratio = result.ratio
        rows.append(
            {
                "Cost below": f"1e{np.log10(threshold):.0f}",
                "Paper: ALS": str(als),
                "Paper: MALS": str(mals),
                "Paper: ratio": f"{mals / als:.2f}",
                "Ours: ALS": rate_text(result.baseline.rate),
                "Ours: MALS": rate_text(result.challenger.rate),
                "Ours: ratio": f"{ratio.value:.2f} ({ratio.low:.2f} to {ratio.high:.2f})",
            }
        )
    return rows


def table_one_reading(ours: dict[float, mc.Comparison]) -> str:
    loose, tight = ours.values()
    als, mals = PAPER_COUNTS[1e-3]
    _, low, high = count_ratio(mals, als)
    same_ratio = loose.ratio.low > 1.1 and low <= loose.ratio.value <= high
    our_share = sum(_counts(tight)) / max(1, sum(_counts(loose)))
    their_share = sum(PAPER_COUNTS[1e-4]) / (als + mals)
    slight = "" if loose.ratio.low > 1.1 else ", which may be next to no gain"
    verbs = {True: "reproduces", False: "does not reproduce"}
    return f"""
Ours are {len(loose.baseline.costs):,} paired trials at θ = 3° with a budget of {loose.iteration},
and 95% intervals.

- **With these switches the ratio {verbs[same_ratio]}.** The paper's {mals / als:.2f} rests on
  small counts, which leave room for about {low:.1f} to {high:.1f}.
  Ours is {loose.ratio.value:.2f}{slight}.
- **The pattern {verbs[abs(our_share - their_share) < 0.15]}.** Of the paper's successes
  {their_share:.0%} go on below 1e-4; of ours, {our_share:.0%}.
- **The rates cannot be known.** The paper gives neither its trial count nor its budget, so its
  counts cannot be turned into shares.
"""


def finding_rows(found: Findings) -> list[dict[str, str]]:
    return [
        {
            "Setting": name,
            "Trials": f"{race.trials:,}",
            "Budget": f"{race.max_iter:,}",
            "ALS succeeds": rate_text(result.baseline.rate),
            "Challenger": result.challenger.label,
            "It succeeds": rate_text(result.challenger.rate),
            "Ahead": f"{result.winner}{_BY.get(result.basis, '')}"
            if result.winner
            else "no clear difference",
        }
        for name, (race, result) in found.races.items()
    ]


def finding_notes(found: Findings) -> str:
    return f"""
All but the last two rows are on the paper's tensor, and options that a row does not name are at
their defaults. With other options, stepping along Y can gain too: Tune searches them all.

- **The direction is a guess.** In {found.rounds} rounds, Y cost more than P in
  {found.y_costs_more:.0%}, and t* was negative in {found.negative_steps:.0%}. Searching over all
  real t rescues it.
- **A lower cost need not explain anything.** On the spectra the search alone explains
  {max(0, found.explained_by_search):.2%} of the data. A random start costs about twice ‖X‖², so
  shrinking the model to zero looks like halving the cost.
- **A good start can be computed.** From the SVD start, ALS is below 1e-3 on the paper's tensor
  after {found.svd_sweeps:g} sweeps.
"""


def sidebar_note(search: mc.Search, is_followed: bool) -> str:
    """What a part of the lesson takes from the sidebar."""
    own = {
        name: value for name, value in vars(search).items() if value != getattr(mc.Search(), name)
    }
    changed = ", ".join(
        f"{k} {v}" for k, v in own.items() if not (is_followed and k in ("direction", "free"))
    )
    if not changed:
        return "Of the sidebar's tensor, methods and run settings, only the seed is used here."
    if is_followed:
        return f"From the sidebar this takes the seed, and these MALS options: {changed}."
    return f"From the sidebar this takes only the seed, and not its MALS options ({changed})."

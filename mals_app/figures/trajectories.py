"""Single trials over their iterations: the cost, and what the factors do meanwhile."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mals_core.replaying import Trajectory

from ..axes import LETTERS
from .style import DASHES, GREY, Figure, axis, colour, domains, figure, line, log_axis, rule


def trajectories(everyone: Sequence[Trajectory], threshold: float | None = None) -> Figure:
    traces: list[dict[str, Any]] = []
    for one in everyone:
        x, shade, group = one.iterations, colour(one.label), {"legendgroup": one.label}
        traces.append(
            line(x, np.where(one.costs > 0, one.costs, np.nan), one.label, shade, 3, **group)
        )
        for letter, dash, cosines in zip(LETTERS, DASHES, one.cosines.T, strict=False):
            traces.append(
                line(
                    x,
                    cosines,
                    f"{one.label}, {letter}",
                    shade,
                    2,
                    dash,
                    yaxis="y2",
                    showlegend=False,
                    **group,
                )
            )
        for norms in one.norms.T:
            traces.append(
                line(x, norms, one.label, shade, 2, yaxis="y3", showlegend=False, **group)
            )
    traces += [
        line([None], [None], f"cosine in {letter}", GREY, 2, dash)
        for letter, dash in zip(LETTERS[: everyone[0].cosines.shape[1]], DASHES, strict=False)
    ]
    norms_domain, cosine_domain, cost_domain = domains(3, 0.06)
    return figure(
        traces,
        everyone[0].costs[0],
        xaxis=axis("Iteration", anchor="y3"),
        yaxis=log_axis("Cost", domain=cost_domain),
        yaxis2=axis("Largest |cosine|", domain=cosine_domain, range=[-0.03, 1.05]),
        yaxis3=axis("Component norms", domain=norms_domain, rangemode="tozero"),
        shapes=[rule(threshold, "threshold")] if threshold else [],
        showlegend=True,
    )

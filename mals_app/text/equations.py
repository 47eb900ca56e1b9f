"""One round's equations, with its numbers in them, as Markdown."""

import math
import re

from numpy.polynomial import Polynomial

import mals_core as mc
from mals_core.methods import SIGNS


def _n(value: float, digits: int = 5) -> str:
    return re.sub(r"e\+?(-?)0*(\d+)", r"{\\cdot}10^{\1\2}", f"{value:.{digits}g}")


def _polynomial(polynomial: Polynomial) -> str:
    powers = ["", r"\,t", *(rf"\,t^{power}" for power in range(2, len(polynomial)))]
    terms = (
        f"{'-' if c < 0 else '+'} {_n(abs(c), 4)}{t}"
        for c, t in zip(polynomial.coef.astype(float), powers, strict=False)
    )
    return " ".join(terms).removeprefix("+")


def derivative_name(line: mc.Line) -> str:
    return "quintic" if line.polynomial.degree() == 6 else "derivative"


def _combination(signs: tuple[int, int], first: str = "w'", second: str = "w''") -> str:
    return f"{'-' * (signs[0] < 0)}{first}P' {'-' if signs[1] < 0 else '+'} {second}P''"


def round_equations(seen: mc.ReplayedRound, direction: str) -> list[str]:
    line, (first, second) = seen.line, seen.probes
    who = (
        "A probe was cheapest and becomes $P$"
        if seen.probe_won
        else "The old point is cheapest and stays $P$"
    )
    candidates = ", ".join(
        f"$f({_combination(signs)}) = {_n(visit.cost)}$"
        for signs, visit in zip(SIGNS, seen.candidates, strict=True)
    )
    y = _combination(seen.signs, *(rf"{weight:.3f}\," for weight in seen.weights))
    roots = ", ".join(
        f"${_n(root, 4)}$ ({'minimum' if is_minimum else 'maximum'})"
        for root, is_minimum in zip(line.roots, line.is_minimum, strict=True)
    )
    gain = 1 - seen.end.cost / seen.cost_before if seen.cost_before else 0
    aim = "Y - P" if direction == "toward" else "Y"
    solution = (
        f"the real root{'s' * (len(line.roots) > 1)} {roots}" if roots else "no isolated root"
    )
    return [
        f"**1. Probe.** {who}: $f(P) = {_n(seen.point.cost)}$, $f(P') = {_n(first.cost)}$, "
        f"$f(P'') = {_n(second.cost)}$.",
        f"**2. Combine.** $w' = f(P') / (f(P') + f(P'')) = {seen.weights[0]:.3f}$ and "
        f"$w'' = 1 - w'$. {candidates}. The cheapest is $Y = {y}$.",
        f"**3. Aim.** $D = {aim}$, and $f(P + tD) = {_polynomial(line.polynomial)}$.",
        f"**4. Solve.** The {derivative_name(line)} "
        f"${_polynomial(line.polynomial.deriv())} = 0$ has {solution}.",
        rf"**5. Step.** $t^* = {_n(line.step)}$, so $P \leftarrow P + t^* D$ costs "
        f"${_n(seen.end.cost)}$: {gain:.2%} less than the ${_n(seen.cost_before)}$ that the round "
        f"began with. {_about_the_step(seen)}",
    ]


def about_the_landscape(line: mc.Line) -> str:
    where = (
        "Here the search stops short of its lowest point."
        if line.step in line.feasible
        else f"The search steps to its lowest{' allowed' * any(map(math.isfinite, line.feasible))} "
        "point, t*, which is among the real roots of its derivative."
    )
    degree = line.polynomial.degree()
    return f"Along a line the cost is a polynomial of degree {degree}. {where} {_constrained(line)}"


def _constrained(line: mc.Line) -> str:
    bounded = "The step ends where a factor reaches zero. " * (line.step in line.feasible)
    projected = line.is_projected * (
        "The point on the line is projected onto the constraints, and kept only if that "
        "lowers the cost."
    )
    return (bounded + projected).rstrip()


def _about_the_step(seen: mc.ReplayedRound) -> str:
    line = seen.line
    if _constrained(line) or line.step >= 0:
        return _constrained(line)
    why = (
        "$D$ points uphill at $P$"
        if line.polynomial.coef[1] > 0
        else "the deepest minimum lies behind $P$"
    )
    return (
        f"**Why is $t^*$ negative?** The direction is only a guess, and here {why}. The search is "
        "over all real $t$, so it simply walks the other way."
    )


def own_step(line: mc.Line, t: float) -> str:
    cost = float(line.polynomial(t))
    if not line.feasible[0] <= t <= line.feasible[1]:
        return f"At t = {t:.4g} a factor would be negative."
    extra, where = (
        max(0, cost - float(line.polynomial(line.step))),
        " on the line" * line.is_projected,
    )
    return (
        f"At t = {t:.4g} the cost{where} is **{cost:.5g}**, which is {extra:.3g} above that at t*."
    )

"""The real roots of a batch of polynomials.

Companion eigenvalues are reliable, but LAPACK pays for each matrix. So a large batch of quintics is
first factorised side by side: one real root by Laguerre's method, and the quartic that is left by
Ferrari's. Only those that those factors fail to reproduce go on to LAPACK.
"""

import numpy as np

from ..arrays import Array, Flags
from .polynomials import derivative, evaluate, multiply

LARGE_BATCH = 60


def real_roots(polynomials: Array) -> Array:
    """(degree, trials), in no order, with NaN in place of roots that are complex or absent."""
    with np.errstate(all="ignore"):
        if len(polynomials) != 6 or polynomials.shape[1] < LARGE_BATCH:
            return _polished(polynomials, _by_eigenvalues(polynomials))
        roots, sound = _by_factors(polynomials / polynomials[5])
        if not sound.all():
            roots[:, ~sound] = _by_eigenvalues(polynomials[:, ~sound])
        return _polished(polynomials, roots)


def _by_factors(monic: Array) -> tuple[Array, Flags]:
    root = _one_real_root(monic)
    quartic = [monic[5]]
    for coefficient in monic[4:0:-1]:
        quartic.insert(0, coefficient + root * quartic[0])
    linear, constant = _quadratic_factors(*quartic[:4])
    one = monic[5]
    first, second = ([q, p, one] for p, q in zip(linear, constant, strict=True))
    rebuilt = np.array(multiply(multiply(first, second), [-root, one]))
    sound = np.logical_and.reduce(np.abs(rebuilt - monic) <= 1e-9 * np.abs(monic))
    larger = -(linear + np.copysign(np.sqrt(linear * linear - 4 * constant), linear)) / 2
    return np.vstack([root, larger, constant / larger]), sound


def _one_real_root(monic: Array) -> Array:
    """Laguerre's method, kept within a bracket, from the mean of the roots."""
    bound = 2 * np.max(np.abs(monic[:5]) ** (1 / np.arange(5.0, 0, -1))[:, None], axis=0)
    # Five times the value, the slope, and a quarter of the bend: all by one Horner scheme.
    terms = np.zeros((6, 3, monic.shape[1]))
    terms[:, 0], terms[:5, 1] = 5 * monic, derivative(monic)
    terms[:4, 2] = derivative(terms[:5, 1]) / 4
    low, high = -bound, bound
    t: Array = -monic[4] / 5
    for _ in range(7):
        value, slope, bend = evaluate(terms, t)
        is_below = value < 0
        low, high = np.where(is_below, t, low), np.where(is_below, high, t)
        t = t - value / (slope + 4 * np.sqrt(abs(slope * slope - value * bend)))
        t = np.where((low <= t) & (t <= high), t, (low + high) / 2)
    return t


def _quadratic_factors(d: Array, c: Array, b: Array, a: Array) -> tuple[Array, Array]:
    """p and q, each (2, trials), with t⁴ + at³ + bt² + ct + d = Π(t² + pt + q)."""
    # y = q₁ + q₂ is the largest root of the resolvent cubic, here depressed to z³ − 3mz − 2n.
    linear, constant = a * c - 4 * d, d * (4 * b - a * a) - c * c
    m, n = b * b / 9 - linear / 3, b * (b * b / 27 - linear / 6) - constant / 2
    excess, size = n * n - m * m * m, np.sqrt(m)
    cube_root = np.cbrt(n + np.copysign(np.sqrt(excess), n))
    three_real = 2 * size * np.cos(np.arccos(np.minimum(n / (m * size), 1)) / 3)
    y = b / 3 + np.where(excess > 0, cube_root + m / cube_root, three_real)
    # The halved differences of the p and of the q: the larger by its square, the other from it.
    p_gap2, q_gap2, product = a * a / 4 - b + y, y * y / 4 - d, a * y / 4 - c / 2
    by_p = p_gap2 * y * y > q_gap2 * a * a
    gap = np.sqrt(np.where(by_p, p_gap2, q_gap2))
    signs = np.array([[1.0], [-1.0]])
    p_gap, q_gap = np.where(by_p, gap, product / gap), np.where(by_p, product / gap, gap)
    return a / 2 + signs * p_gap, y / 2 + signs * q_gap


def _by_eigenvalues(polynomials: Array) -> Array:
    """From companion matrices, one batch for each degree: leading coefficients can vanish."""
    roots = np.full((len(polynomials) - 1, polynomials.shape[1]), np.nan)
    left = np.arange(polynomials.shape[1])
    for degree in range(len(roots), 0, -1):
        monic = polynomials[:degree, left] / polynomials[degree, left]
        usable = np.abs(monic).max(axis=0) < 1e200
        companions = np.tile(np.eye(degree, k=-1), (int(usable.sum()), 1, 1))
        companions[:, 0] = -monic[::-1, usable].T
        values = np.linalg.eigvals(companions).T
        is_real = np.abs(values.imag) <= 1e-7 * np.abs(values.real)
        roots[:degree, left[usable]] = np.where(is_real, values.real, np.nan)
        left = left[~usable]
        if not left.size:
            break
    return roots


def _polished(polynomials: Array, roots: Array) -> Array:
    """One Newton step, kept where it helps: near a double root it need not."""
    values = evaluate(polynomials, roots)
    stepped = roots - values / evaluate(derivative(polynomials), roots)
    return np.where(np.abs(evaluate(polynomials, stepped)) < np.abs(values), stepped, roots)

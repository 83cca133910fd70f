"""Hand a programme to ``cvxopt.solvers.qp``, and put its answer on the bounds.

An interior point never reaches a bound, and nears one only as the square root of its
tolerance where a row with no multiplier touches the margin. So cvxopt's answer is used
to tell which variables are bounded, and one linear system corrects the others.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from widemargin.reference.problem import Floats
from widemargin.reference.programme import EPSILON, SMALLEST_EIGENVALUE, Programme

# Asked for more than float64 allows, cvxopt goes astray. These are tried in turn.
TOLERANCES = (1e-10, 1e-13, 1e-7)
# An interior point may leave a few rows on the wrong side of a bound.
SETTLING_ROUNDS = 100
# A violation of this share of the gradient's scale means that there is no optimum.
DIVERGED = 1e-2


def minimise(programme: Programme) -> Floats:
    """Return the multipliers that come nearest to meeting the KKT conditions."""
    eigenvalues = np.linalg.eigvalsh(programme.K)
    if eigenvalues[0] < -SMALLEST_EIGENVALUE * eigenvalues[-1]:
        raise ValueError("The kernel is indefinite, so the problem is not convex.")
    best, least = np.zeros(len(programme.q)), np.inf
    for a in (a for each in TOLERANCES for a in _candidates(programme, each)):
        if (violation := programme.violation(a)) < least:
            best, least = a, violation
            if least <= programme.rounding(best):
                break
    if least > DIVERGED * (abs(programme.q).max() or programme.P.max() * best.sum()):
        raise ValueError(
            "cvxopt found no optimum. Is the problem feasible and bounded?"
        )
    return best


def _interior_point(
    programme: Programme, tolerance: float
) -> tuple[Floats, NDArray[np.bool], NDArray[np.bool]]:
    """Return cvxopt's answer, and which variables it leaves at each bound."""
    try:
        from cvxopt import matrix, solvers, spmatrix
    except ImportError as error:
        raise ImportError(
            'widemargin.reference needs cvxopt: pip install ".[reference]"'
        ) from error

    P, q, upper = programme.P, programme.q, programme.upper
    A, sums = programme.equalities
    n, capped = len(q), np.flatnonzero(np.isfinite(upper))
    # cvxopt starts near one and judges by absolute sizes, so choose units to suit.
    unit = abs(sums).max() / n or min(upper.max(), abs(q).max() / (P.max() or 1)) or 1
    slope = max(P.max() * unit, abs(q).max()) or 1
    G = spmatrix(
        [-1.0] * n + [1.0] * len(capped),
        range(n + len(capped)),
        [*range(n), *capped.tolist()],
    )
    h = np.concatenate([np.zeros(n), upper[capped] / unit])
    answer = solvers.qp(
        *(matrix(P * unit / slope), matrix(q / slope), G, matrix(h)),
        *(matrix(A), matrix(sums / unit)),
        options={
            "show_progress": False,
            "abstol": tolerance**2,
            "reltol": tolerance,
            "feastol": tolerance,
            "refinement": 2,
        },
    )
    x, room, force = (np.ravel(answer[key]) for key in "xsz")
    # Of a constraint's room and its force, one tends to zero.
    size = np.minimum(upper / unit, x.max())
    active = room < force * np.concatenate([size, size[capped]])
    at_upper = np.zeros(n, dtype=bool)
    at_upper[capped] = active[n:]
    return unit * x, active[:n] & ~at_upper, at_upper


def _candidates(programme: Programme, tolerance: float) -> Iterator[Floats]:
    """Yield cvxopt's answer, settled on its bounds, as each bound is corrected."""
    try:
        a, at_zero, at_upper = _interior_point(programme, tolerance)
    except (ArithmeticError, ValueError):  # Its way to say that a step broke down.
        return
    upper, free = programme.upper, ~(at_zero | at_upper)
    a = np.where(free, a.clip(0, upper), np.where(at_upper, upper, 0))
    for _ in range(SETTLING_ROUNDS):
        step = _newton_step(programme, a, free)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            reach = np.where(
                step == 0, np.inf, (np.where(step > 0, upper, 0) - a) / step
            )
        a = a + min(reach.min(), 1) * step
        near = len(a) * EPSILON * a.max()
        a = np.where(a <= near, 0, np.where(a >= upper - near, upper, a))
        if reach.min() < 1:
            free[reach.argmin()] = False
            continue
        yield a
        gradient = programme.reduced_gradient(a)
        free[np.where(free, -np.inf, np.where(a > 0, gradient, -gradient)).argmax()] = 1


def _newton_step(programme: Programme, a: Floats, free: NDArray[np.bool]) -> Floats:
    """Return the step of the free variables that puts their rows on the margin."""
    A, sums = programme.equalities
    scale = programme.P.max() or 1
    P, edge = programme.P[np.ix_(free, free)] / scale, A[:, free]
    # Rounding's worth of curvature sends a flat direction on to its bound.
    P += EPSILON * len(P) * np.eye(len(P))
    system = np.block([[P, edge.T], [edge, np.zeros((len(A), len(A)))]])
    residual = np.concatenate(
        [-programme.reduced_gradient(a)[free] / scale, sums - A @ a]
    )
    step = np.zeros(len(a))
    step[free] = np.linalg.lstsq(system, residual, EPSILON / 8)[0][: len(P)]
    return step

"""The Wolfe duals of the five formulations, and the model that follows from each."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from widemargin.reference.optimum import minimise
from widemargin.reference.problem import Floats, Problem, problems
from widemargin.reference.programme import Programme


@dataclass(frozen=True)
class Solution:
    """The optimum, in the units and signs of the estimator's attributes.

    The decision function is ``sum(coefficients[i] * K(x_i, x)) + b``.

    Attributes
    ----------
    coefficients, multipliers : ndarray of shape (n_samples,)
        Each row's multiplier, with its sign and without.
    support, support_vectors : ndarray
        The numbers of the rows with a positive multiplier, and those rows.
    w : ndarray of shape (n_features,) or None
        For the linear kernel.
    b : float
    margin : float
        The width ``2 / |w|``, in the kernel's feature space.
    unique : bool
        False if other multipliers may give the same w, to float64's precision.
    violation : float
        This solution's own KKT violation, which shows how far to trust it.
    """

    coefficients: Floats
    support: NDArray[np.intp]
    support_vectors: Floats
    w: Floats | None
    b: float
    margin: float
    unique: bool
    violation: float

    @property
    def multipliers(self) -> Floats:
        return abs(self.coefficients)


def solve(estimator: Any, X: Any, y: Any = None, sample_weight: Any = None) -> Solution:
    """Solve with cvxopt the problem that ``estimator.fit`` would solve.

    Parameters
    ----------
    estimator : SVC, NuSVC, SVR, NuSVR or OneClassSVM
        Only its parameters are read, so it need not be fitted.
    X, y, sample_weight : array-like
        As for ``fit``. A classifier's ``y`` must have two classes.

    Returns
    -------
    Solution

    Raises
    ------
    ValueError
        If the kernel is indefinite or the problem has no optimum.
    """
    first, *others = problems(estimator, X, y, sample_weight)
    if others:
        raise ValueError("solve takes two classes at a time; compare takes any number.")
    solution = solve_problem(first)
    coefficients = np.zeros(np.shape(X)[0])
    coefficients[first.rows] = solution.coefficients
    support = first.rows[solution.support]
    return replace(solution, coefficients=coefficients, support=support)


def wolfe_dual(problem: Problem) -> Programme:
    """Return the programme, whose variables are the multipliers."""
    K, y, weights = problem.K, problem.y, problem.weights
    C, nu, epsilon = (problem.params.get(name, 0.0) for name in ("C", "nu", "epsilon"))
    rows, ones = np.arange(len(y)), np.ones(len(y))
    if problem.kind == "SVC":
        return Programme(K, rows, y, -ones, C * weights)
    if problem.kind == "NuSVC":
        return Programme(K, rows, y, 0 * ones, weights, total=nu * weights.sum())
    if problem.kind == "OneClassSVM":
        return Programme(K, rows, ones, 0 * ones, weights, balance=nu * weights.sum())

    # A row has a multiplier for each edge of the tube.
    rows, signs = np.tile(rows, 2), np.concatenate([ones, -ones])
    linear, upper = -signs * (y - np.median(y))[rows], C * weights[rows]
    if problem.kind == "SVR":
        return Programme(K, rows, signs, linear + epsilon, upper)
    return Programme(K, rows, signs, linear, upper, total=nu * upper.sum() / 2)


def solve_problem(problem: Problem) -> Solution:
    """Return the solution, numbered by the problem's own rows."""
    programme = wolfe_dual(problem)
    a = minimise(programme)
    coefficients = programme.coefficients(a)
    b, tube = programme.thresholds(a)
    violation = programme.violation(a)
    if problem.kind == "NuSVC":  # Its margin is at -tube: scale that to one.
        if -tube <= programme.rounding(a):
            raise ValueError("With this nu the classes have a zero margin.")
        coefficients, b, violation = coefficients / -tube, b / -tube, violation / -tube
    elif problem.kind.endswith("SVR"):
        b += float(np.median(problem.y))

    w = None
    if problem.centre is not None:
        w = coefficients @ (problem.X - problem.centre)
        b -= float(w @ problem.centre)
    support = np.flatnonzero(coefficients)
    return Solution(
        coefficients,
        support,
        problem.X[support],
        w,
        b,
        margin_of(problem, coefficients),
        programme.is_unique(a),
        violation,
    )


def margin_of(problem: Problem, coefficients: Floats) -> float:
    squared_norm = coefficients @ problem.K @ coefficients
    return float(2 / np.sqrt(squared_norm)) if squared_norm > 0 else np.inf

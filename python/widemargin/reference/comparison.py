"""How far a fitted model is from cvxopt's solution."""

from dataclasses import astuple, dataclass
from itertools import combinations
from typing import Any

import numpy as np

from widemargin.reference.dual import margin_of, solve_problem, wolfe_dual
from widemargin.reference.problem import Floats, Problem, dense, problems


@dataclass(frozen=True)
class Comparison:
    """Relative differences from cvxopt; with many classes, each pair's largest.

    Attributes
    ----------
    multipliers : float
        Relative to the largest multiplier. It means little unless ``unique``.
    w : float
        Relative to ``|w|``. For other kernels than the linear, w is seen through its
        products with the training rows.
    b : float
        Relative to ``|b|``, or if larger to the margin's unit or the targets' spread.
    margin, objective : float
        Of the width ``2 / |w|``, and of the dual objective.
    unique : bool
        Whether only one set of multipliers is optimal.
    largest : float
        The largest of the differences that count.
    """

    multipliers: float
    w: float
    b: float
    margin: float
    objective: float
    unique: bool
    largest: float


def compare(model: Any, X: Any, y: Any = None, sample_weight: Any = None) -> Comparison:
    """Solve a fitted model's problem again with cvxopt, and measure the difference.

    Parameters
    ----------
    model : SVC, NuSVC, SVR, NuSVR or OneClassSVM
        A fitted estimator, ours or scikit-learn's.
    X, y, sample_weight : array-like
        What it was fitted on.

    Returns
    -------
    Comparison
    """
    parts = problems(model, X, y, sample_weight)
    lines = unpack(model, np.shape(X)[0], len(parts))
    found = [
        _compare_problem(problem, line[problem.rows], float(b))
        for problem, line, b in zip(parts, lines, model.intercept_, strict=True)
    ]
    *differences, _, largest = np.max(
        [astuple(each) for each in found], axis=0
    ).tolist()
    multipliers, w, b, margin, objective = differences
    unique = all(each.unique for each in found)
    return Comparison(multipliers, w, b, margin, objective, unique, largest)


def unpack(model: Any, rows: int, count: int) -> Floats:
    """Unpack scikit-learn's ``dual_coef_`` into problems x training rows."""
    packed, lines = dense(model.dual_coef_), np.zeros((count, rows))
    if count == 1:
        lines[0, model.support_] = packed[0]
        return lines
    owners = np.repeat(np.arange(len(packed) + 1), model.n_support_)
    for line, (i, j) in zip(
        lines, combinations(range(len(packed) + 1), 2), strict=True
    ):
        line[model.support_[owners == i]] = packed[j - 1, owners == i]
        line[model.support_[owners == j]] = packed[i, owners == j]
    return lines


def _compare_problem(problem: Problem, coefficients: Floats, b: float) -> Comparison:
    exact = solve_problem(problem)
    if problem.centre is None:
        w = _distance(problem.K @ coefficients, problem.K @ exact.coefficients)
    else:
        w = _distance(coefficients @ (problem.X - problem.centre), exact.w)
    unit = 1.0 if problem.kind.endswith("SVC") else float(problem.y.std())
    differences = (
        w,
        _distance(b, exact.b, unit),
        _distance(2 / margin_of(problem, coefficients), 2 / exact.margin),
        _distance(
            *(_objective(problem, c) for c in (coefficients, exact.coefficients))
        ),
    )
    multipliers = _distance(coefficients, exact.coefficients)
    largest = float(np.max([*differences, multipliers if exact.unique else 0.0]))
    return Comparison(multipliers, *differences, exact.unique, largest)


def multipliers_of(problem: Problem, coefficients: Floats) -> Floats:
    """Return a model's coefficients as the variables of its Wolfe dual."""
    programme = wolfe_dual(problem)
    a: Floats = np.maximum(programme.signs * coefficients[programme.rows], 0)
    if problem.kind == "NuSVC":  # Undo the scaling that put its margin at one.
        a *= problem.params["nu"] * problem.weights.sum() / a.sum()
    return a


def _objective(problem: Problem, coefficients: Floats) -> float:
    return wolfe_dual(problem).objective(multipliers_of(problem, coefficients))


def _distance(found: Any, exact: Any, unit: float = 0.0) -> float:
    size = max(np.max(np.abs(exact)), unit) or 1.0
    return float(np.max(np.abs(found - exact)) / size)

"""Judge any library's solution in float64, with no help from that library.

The measure is LIBSVM's. Let ``s = target - sum(coefficient * K)`` be the intercept that
would put a row on its margin. At the optimum, no row whose coefficient can rise has a
larger ``s`` than one whose coefficient can fall. The violation is the largest excess.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot
from threadpoolctl import threadpool_limits

from benchmarks.machine import cores
from benchmarks.sides import Fitted
from benchmarks.workloads import Floats, Matrix, Workload

# Enough rows for a matrix product to run near its full rate.
BLOCK_ROWS = 256
# A coefficient that shares this part of its digits with its bound is on the bound:
# a nu formulation's bound is known only from a long sum.
BOUND_DIGITS = 2 / 3


def violations(workload: Workload, solutions: Sequence[Fitted]) -> list[float]:
    """Return each solution's largest violation. They share the kernel values."""
    support = np.unique(np.concatenate([solution.support for solution in solutions]))
    if not workload.estimator.endswith("SVC"):
        weights = np.zeros((len(workload.y), len(solutions)))
        for column, solution in zip(weights.T, solutions, strict=True):
            column[solution.support] = solution.dual_coef[0]
        product = _kernel_product(workload, support)
        values = product(np.arange(len(workload.y)), weights[support])
        return [
            _single_violation(workload, *triple)
            for triple in zip(solutions, weights.T, values.T, strict=True)
        ]
    classes, labels = np.unique(workload.y, return_inverse=True)
    tables = [_multiplier_table(each, labels, len(classes)) for each in solutions]
    margins = _margins(workload, labels, support, tables)
    return [
        _largest_pair_violation(workload, labels, *triple)
        for triple in zip(solutions, tables, margins, strict=True)
    ]


def _kernel_product(
    workload: Workload, support: Any
) -> Callable[[Any, Floats], Floats]:
    """Return the function ``(rows, weights) -> K[rows, support] @ weights``."""
    X, params = workload.X, workload.params
    name = params.get("kernel", "rbf")
    vectors = X[support]
    transposed = vectors.T.tocsr() if sparse.issparse(X) else vectors.T
    norms = row_norms(vectors, squared=True)

    def block(rows: Matrix) -> Floats:
        if name == "precomputed":
            return np.asarray(rows[:, support])
        K: Floats = safe_sparse_dot(rows, transposed, dense_output=True)
        if name == "rbf":
            K -= norms / 2
            K -= row_norms(rows, squared=True)[:, None] / 2
            K *= 2 * params["gamma"]
            return np.exp(K, out=K)
        K = params["gamma"] * K + params.get("coef0", 0.0)
        return np.asarray(
            np.tanh(K) if name == "sigmoid" else K ** params.get("degree", 3)
        )

    def product(rows: Any, weights: Floats) -> Floats:
        if name == "linear":
            w = transposed @ sparse.csr_matrix(weights)
            return np.asarray(safe_sparse_dot(X[rows], w, dense_output=True))
        parts = np.array_split(rows, len(rows) // BLOCK_ROWS + 1)
        with threadpool_limits(1), ThreadPoolExecutor(cores()) as pool:
            return np.vstack(list(pool.map(lambda p: block(X[p]) @ weights, parts)))

    return product


def _multiplier_table(solution: Fitted, labels: Any, classes: int) -> Floats:
    """Return each row's multiplier against each class; zero against its own."""
    table = np.zeros((len(labels), classes))
    columns = np.arange(classes - 1)
    opponents = columns + (columns >= labels[solution.support, None])
    table[solution.support[:, None], opponents] = abs(solution.dual_coef.T)
    return table


def _margins(
    workload: Workload, labels: Any, support: Any, tables: list[Floats]
) -> list[Floats]:
    """Return each row's ``y * sum(coefficient * K)`` against each class."""
    classes = tables[0].shape[1]
    product = _kernel_product(workload, support)
    owner = labels[support]
    margins = np.empty((len(labels), classes * len(tables)))
    for label in range(classes):
        weights = []
        for table in tables:
            signed = np.where((owner == label)[:, None], table[support], 0.0)
            signed[np.arange(len(support)), owner] -= table[support, label]
            weights.append(signed)
        rows = np.flatnonzero(labels == label)
        margins[rows] = product(rows, np.hstack(weights))
    return np.hsplit(margins, len(tables))


def _row_weights(workload: Workload) -> Floats:
    given = workload.sample_weight
    return np.ones(len(workload.y)) if given is None else given


def _is_inside(size: Floats, bound: Floats, solution: Fitted) -> Any:
    return size < bound * (1 - np.finfo(solution.dual_coef.dtype).eps ** BOUND_DIGITS)


def _excess(rising: Floats, falling: Floats) -> float:
    return float(max(rising.max(initial=-np.inf) - falling.min(initial=np.inf), 0.0))


def _infeasibility(coefficients: Floats, bound: Floats, total: float = 0.0) -> float:
    """Return the constraints' relative error, without which the test proves nothing."""
    imbalance = abs(coefficients.sum() - total) / (abs(coefficients).sum() or 1.0)
    return float(max(imbalance, (abs(coefficients) / bound).max() - 1))


def _largest_pair_violation(
    workload: Workload, labels: Any, solution: Fitted, table: Floats, margins: Floats
) -> float:
    members = [np.flatnonzero(labels == label) for label in range(table.shape[1])]
    weights = _row_weights(workload)
    largest = 0.0
    for first, second in combinations(range(len(members)), 2):
        rows = np.concatenate([members[first], members[second]])
        positive = labels[rows] == first
        opponent, y = np.where(positive, second, first), np.where(positive, 1, -1)
        multipliers, s = table[rows, opponent], y * (1 - margins[rows, opponent])
        if workload.estimator == "SVC":
            C = workload.params.get("C", 1.0)
        else:
            C = multipliers.sum() / (workload.params["nu"] * weights[rows].sum())
        inside = _is_inside(multipliers, C * weights[rows], solution)
        rises = np.where(positive, inside, multipliers > 0)
        falls = np.where(positive, multipliers > 0, inside)
        if workload.estimator == "SVC":
            excess = _excess(s[rises], s[falls])
        else:  # Each class has its own constraint, and tol applies before scaling by C.
            groups = (positive, ~positive)
            excess = max(_excess(s[rises & g], s[falls & g]) for g in groups) / C
        infeasibility = _infeasibility(y * multipliers, C * weights[rows])
        largest = max(largest, excess, infeasibility)
    return largest


def _single_violation(
    workload: Workload, solution: Fitted, coefficients: Floats, values: Floats
) -> float:
    params, weights = workload.params, _row_weights(workload)
    bound = params.get("C", 1.0) * weights
    rises = _is_inside(coefficients, bound, solution)
    if workload.estimator == "OneClassSVM":
        excess = _excess(-values[rises], -values[coefficients > 0])
        total = params["nu"] * weights.sum()
        return max(excess, _infeasibility(coefficients, bound, total))

    falls = _is_inside(-coefficients, bound, solution)
    s = workload.y - values
    if workload.estimator == "SVR":
        epsilon = params["epsilon"]
        rising = s - np.where(coefficients >= 0, epsilon, -epsilon)
        falling = s - np.where(coefficients > 0, epsilon, -epsilon)
        excess = _excess(rising[rises], falling[falls])
    else:  # Each edge of the tube has its own constraint.
        above = _excess(s[rises], s[coefficients > 0])
        excess = max(above, _excess(s[coefficients < 0], s[falls]))
    return max(excess, _infeasibility(coefficients, bound))

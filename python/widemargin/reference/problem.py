"""An estimator's parameters and data, as binary problems with a kernel matrix."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial.distance import cdist

type Floats = NDArray[np.float64]

KINDS = ("SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM")


@dataclass(frozen=True)
class Problem:
    """The caller's ``rows`` that take part, with labels of +1 and -1 or targets.

    A linear ``K`` is taken about ``centre``, which moves only b and saves digits.
    """

    kind: str
    params: dict[str, Any]
    rows: NDArray[np.intp]
    X: Floats
    y: Floats
    weights: Floats
    K: Floats
    centre: Floats | None


def dense(X: Any) -> Floats:
    return np.asarray(X.toarray() if sparse.issparse(X) else X, dtype=np.float64)


def problems(estimator: Any, X: Any, y: Any, sample_weight: Any) -> list[Problem]:
    """Return a problem for each pair of classes, or the only one."""
    kinds = [base.__name__ for base in type(estimator).mro() if base.__name__ in KINDS]
    if not kinds:
        raise TypeError(f"The estimator must be one of {KINDS}, not {estimator!r}.")
    kind, params, X = kinds[0], estimator.get_params(), dense(X)
    y = np.zeros(len(X)) if kind == "OneClassSVM" else np.asarray(y)
    if X.ndim != 2 or y.shape != (len(X),):
        raise ValueError(f"X of shape {X.shape} does not match y of shape {y.shape}.")
    weights = np.ones(len(X)) * (1 if sample_weight is None else sample_weight)
    params["gamma"] = _gamma(params["gamma"], X, weights)

    def problem(chosen: NDArray[np.bool], targets: Any) -> Problem:
        rows = np.flatnonzero(chosen & (weights > 0))
        centre = None
        if params["kernel"] == "linear":
            # One class is separated from the origin, so its origin must stay.
            centre = X[rows].mean(axis=0) * (kind != "OneClassSVM")
        if params["kernel"] == "precomputed":
            K = X[np.ix_(rows, rows)]
        else:
            K = kernel_matrix(params, X[rows] if centre is None else X[rows] - centre)
        targets = targets[rows].astype(np.float64)
        return Problem(kind, params, rows, X[rows], targets, weights[rows], K, centre)

    if not kind.endswith("SVC"):
        return [problem(weights > 0, y)]
    weights *= _class_weights(params["class_weight"], y, weights)
    classes = np.unique(y[weights > 0])
    if len(classes) < 2:
        raise ValueError("A classifier needs two classes or more.")
    # As in scikit-learn: +1 is the second of two classes, but the first of each pair.
    pairs = [classes[::-1]] if len(classes) == 2 else combinations(classes, 2)
    return [problem((y == a) | (y == b), np.where(y == a, 1, -1)) for a, b in pairs]


def kernel_matrix(params: dict[str, Any], X: Floats) -> Floats:
    gamma = params["gamma"]
    match params["kernel"]:
        case "linear":
            return dense(X @ X.T)
        case "poly":
            return dense((gamma * X @ X.T + params["coef0"]) ** params["degree"])
        case "sigmoid":
            return dense(np.tanh(gamma * X @ X.T + params["coef0"]))
        case "rbf":
            return dense(np.exp(-gamma * cdist(X, X, "sqeuclidean")))
        case "laplacian":
            return dense(np.exp(-gamma * cdist(X, X, "cityblock")))
        case function:
            return dense(function(X, X))


def _gamma(gamma: float | str, X: Floats, weights: Floats) -> float:
    if gamma != "scale":
        return 1 / X.shape[1] if gamma == "auto" else float(gamma)
    mean = np.average(X.mean(axis=1), weights=weights)
    variance = np.average(((X - mean) ** 2).mean(axis=1), weights=weights)
    return float(1 / (X.shape[1] * variance)) if variance else 1.0


def _class_weights(class_weight: Any, y: NDArray[Any], weights: Floats) -> Floats:
    if class_weight != "balanced":
        return np.array([(class_weight or {}).get(label, 1.0) for label in y])
    _, labels = np.unique(y, return_inverse=True)
    totals = np.bincount(labels, weights)
    share = totals.sum() / np.count_nonzero(totals)
    return dense(share / np.where(totals > 0, totals, np.inf)[labels])

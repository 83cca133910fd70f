"""Seeded data of any size, and the workloads of quick mode."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from sklearn import datasets
from sklearn.preprocessing import normalize

from benchmarks.workloads import (
    Data,
    Floats,
    Matrix,
    Workload,
    narrow_indices,
    split,
    standardised,
)

TEST_ROWS = 2_000
# The noise of a linear rule, beside a signal of unit variance: 3% of labels flip.
RULE_NOISE = 0.1


def clusters(rows: int, features: int = 20, classes: int = 2) -> Data:
    """Return overlapping Gaussian clusters, two for each class."""
    X, y = datasets.make_classification(
        rows + TEST_ROWS,
        features,
        n_informative=features // 2,
        n_classes=classes,
        class_sep=1.5,
        random_state=0,
    )
    return standardised(split(X, y.astype(np.float64), rows))


def surface(rows: int) -> Data:
    """Return Friedman's first regression problem."""
    X, y = datasets.make_friedman1(rows + TEST_ROWS, noise=1.0, random_state=0)
    return standardised(split(X, y, rows), targets=True)


def checkerboard(rows: int) -> Data:
    """Return a 4 x 4 board without noise, whose support vectors grow slowly."""
    X = np.random.default_rng(0).uniform(0, 4, (rows + TEST_ROWS, 2))
    return split(X, np.floor(X).sum(axis=1) % 2, rows)


def digits(rows: int) -> Data:
    X, y = datasets.load_digits(return_X_y=True)
    return split(X / 16, y.astype(np.float64), rows)


def linear_rule(X: Matrix) -> Data:
    """Label the rows by a random hyperplane, with noise."""
    rng = np.random.default_rng(1)
    signal: Floats = X @ rng.standard_normal(X.shape[1])
    noise = RULE_NOISE * signal.std() * rng.standard_normal(len(signal))
    y = (signal + noise > 0).astype(np.float64)
    return Data(X[TEST_ROWS:], y[TEST_ROWS:], X[:TEST_ROWS], y[:TEST_ROWS])


def dense_linear(rows: int, features: int) -> Data:
    rng = np.random.default_rng(0)
    return linear_rule(rng.standard_normal((rows + TEST_ROWS, features)))


def sparse_linear(rows: int, features: int, entries: int) -> Data:
    """Return positive rows of unit length, as TF-IDF gives."""
    rng = np.random.default_rng(0)
    rows += TEST_ROWS
    columns = rng.integers(features, size=rows * entries)
    starts = np.arange(rows + 1) * entries
    X = sparse.csr_matrix((rng.random(len(columns)), columns, starts), (rows, features))
    X.sum_duplicates()
    return linear_rule(narrow_indices(normalize(X)))


STAND_INS: dict[str, Callable[[str], Workload]] = {
    "clusters": lambda name: Workload(
        name, *clusters(3_000), params={"C": 10, "gamma": 0.05}
    ),
    "digits": lambda name: Workload(
        name, *digits(1_200), params={"C": 10, "gamma": 0.1}
    ),
    "sparse": lambda name: Workload(
        name, *sparse_linear(2_000, 1_000, 20), params={"C": 10, "gamma": 1}
    ),
    "clusters-linear": lambda name: Workload(
        name, *clusters(3_000), params={"kernel": "linear", "C": 1}
    ),
    "surface": lambda name: Workload(
        name, *surface(2_000), "SVR", {"C": 10, "gamma": 0.05, "epsilon": 0.1}
    ),
}


def stand_in(name: str) -> Workload:
    return STAND_INS[name](name)

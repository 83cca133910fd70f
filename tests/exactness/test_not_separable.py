"""A hard margin that does not exist is refused with a proof; a thin one is found."""

import math

import numpy as np
import pytest
from exact_samples import overlapping, separable
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.metrics.pairwise import pairwise_kernels
from widemargin import SVC, NotSeparableError

XOR = np.array([[0.0, 0], [1, 1], [0, 1], [1, 0]]), np.array([0, 0, 1, 1])


def with_a_contradiction(X, y):
    return np.vstack([X, X[7]]), np.append(y, 1 - y[7])


def touching():
    return np.array([[0.0, 0], [0, 2], [-1, 1], [0, 1], [1, 1]]), np.array(
        [0, 0, 0, 1, 1]
    )


def one_stray_row():
    X, y = separable(0, rows=2_000)
    X[0] = X[y != y[0]].mean(axis=0)
    return X, y


LINEAR = {"kernel": "linear"}
INSEPARABLE = {
    "xor": (LINEAR, lambda: XOR),
    "a point on an edge": (LINEAR, touching),
    "overlap": (LINEAR, lambda: overlapping(0)),
    "many rows": (LINEAR, lambda: overlapping(1, rows=20_000, columns=20)),
    "one stray row": (LINEAR, one_stray_row),
    "equal rows": ({"kernel": "rbf"}, lambda: (np.ones((6, 2)), np.arange(6) % 2)),
    "poly": ({"kernel": "poly", "degree": 2}, lambda: overlapping(2, columns=2)),
    "rbf": ({"kernel": "rbf"}, lambda: with_a_contradiction(*overlapping(3))),
    "rbf, many rows": ({}, lambda: with_a_contradiction(*separable(3, rows=3_000))),
    "laplacian": ({"kernel": "laplacian"}, lambda: with_a_contradiction(*separable(4))),
}


def refusal(X, y, **params):
    model = SVC(C=math.inf, **params)
    with pytest.raises(NotSeparableError, match=r"rows \[\d.*finite C") as caught:
        model.fit(X, y)
    with pytest.raises(NotFittedError):
        model.predict(X)
    return caught.value


def assert_proof(error, X, y, kernel="rbf", degree=3):
    """The two weighted means must be one point, to the precision of K."""
    for label, rows, weights in zip(
        error.classes, error.rows, error.weights, strict=True
    ):
        assert (y[rows] == label).all()
        assert weights.min() > 0
        assert weights.sum() == pytest.approx(1, 1e-9)
    params = {"gamma": 1 / (X.shape[1] * (X.var() or 1)), "degree": degree, "coef0": 0}
    K = pairwise_kernels(
        X[np.concatenate(error.rows)], metric=kernel, filter_params=True, **params
    )
    signed = np.concatenate([error.weights[0], -error.weights[1]])
    assert signed @ K @ signed <= 1e-12 * K.max()


@pytest.mark.parametrize("name", INSEPARABLE)
def test_the_error_proves_that_the_hulls_meet(name):
    params, make = INSEPARABLE[name]
    X, y = make()
    assert_proof(refusal(X, y, **params), X, y, **params)


@pytest.mark.parametrize(
    "disguise",
    [sparse.csr_array, lambda X: X + 2.0**20, lambda X: X * 1e-9, lambda X: X * 1e9],
    ids=["sparse", "far", "tiny", "huge"],
)
def test_the_proof_does_not_depend_on_units_or_layout(disguise):
    X, y = overlapping(5)
    assert_proof(refusal(disguise(X), y, **LINEAR), X, y, **LINEAR)


def test_a_precomputed_kernel_is_refused_too():
    X, y = overlapping(6)
    assert_proof(refusal(X @ X.T, y, kernel="precomputed"), X, y, **LINEAR)


def test_the_one_inseparable_pair_is_named():
    X = np.vstack([XOR[0] + 10, XOR[0]])
    y = np.array([*"aaaabbcc"])
    error = refusal(X, y, **LINEAR)
    assert error.classes == ("b", "c")
    assert [rows.tolist() for rows in error.rows] == [[4, 5], [6, 7]]


def test_a_row_without_weight_is_no_obstacle():
    model = SVC(C=math.inf, **LINEAR).fit(*XOR, sample_weight=[1, 1, 1, 0])
    assert model.margin_ == pytest.approx(math.sqrt(0.5))


@pytest.mark.parametrize("width", [1e-2, 1e-4, 1e-5])
def test_a_thin_margin_is_found(width):
    X = np.random.default_rng(7).standard_normal((200, 3))
    y = X[:, 0] > 0
    X[:, 0] += np.where(y, width, -width) / 2
    corners = [[width / 2, 2, 0], [width / 2, -2, 2], [width / 2, -2, -2]]
    X = np.vstack([X, corners, [[-width / 2, 0, 0]]])
    model = SVC(C=math.inf, **LINEAR).fit(X, np.append(y, [1, 1, 1, 0]))
    assert model.margin_ == pytest.approx(width, 1e-3)

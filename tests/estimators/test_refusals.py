"""Bad input raises a ValueError that names the cause, and loses nothing."""

import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import NotFittedError
from widemargin import SVC, SVR, NotSeparableError, NuSVC

X = np.array([[0.0, 0], [1, 1], [0, 1], [1, 0]])
XOR = np.array([0, 0, 1, 1])


def spoiled(value):
    return np.where(np.eye(4, 2), value, X)


BAD_DATA = [
    (spoiled(np.nan), XOR, "NaN"),
    (spoiled(np.inf), XOR, "infinity"),
    (sparse.csr_array(spoiled(np.nan)), XOR, "NaN"),
    (X + 1j, XOR, "Complex"),
    (X[:0], XOR[:0], "0 sample"),
    (X[:, :0], XOR, "0 feature"),
    (X[:, 0], XOR, "2D array"),
    (X[:, :, None], XOR, "dim 3"),
    (X, XOR[1:], r"4 rows, so y must have the shape \(4,\)"),
    (X, X, "1d array"),
    (X, None, "y is None"),
    (X, [1, 1, 1, 1], "1 class"),
    (X, [0, 1, 1, np.nan], "NaN"),
    (X, ["a", "b", None, "a"], "missing labels"),
    (X, np.array([0, 1, 1, np.nan], object), "missing labels"),
    (X, [0.5, 1.5, 0.5, 1.5], "continuous"),
]


@pytest.mark.parametrize(("rows", "labels", "cause"), BAD_DATA)
def test_bad_data_leaves_the_estimator_as_it_was(rows, labels, cause, blobs):
    good, classes = blobs()
    fresh, fitted = SVC(), SVC().fit(good, classes)
    before = fitted.predict(good)
    for model in (fresh, fitted):
        with pytest.raises(ValueError, match=cause):
            model.fit(rows, labels)
    assert vars(fresh) == vars(SVC())
    with pytest.raises(NotFittedError):
        fresh.predict(X)
    assert_array_equal(fitted.predict(good), before)


@pytest.mark.parametrize(
    ("name", "values"),
    {
        "C": [0, -1, math.nan, "1", None],
        "nu": [0, 1.5],
        "epsilon": [-1, math.inf],
        "kernel": ["gauss", None],
        "degree": [-1, 2.5, 2**40],
        "gamma": [-1, "big", math.inf, np.ones(2)],
        "coef0": [math.nan],
        "tol": [0, math.inf],
        "cache_size": [0, "all"],
        "class_weight": ["even", [1, 2]],
        "max_iter": [-2, 1.5],
        "max_time": [0, "1s"],
        "n_jobs": [0, 1.5],
        "device": ["gpu", "cuda:-1", 0],
        "shrinking": ["no"],
        "probability": ["no"],
        "warm_start": [None],
        "decision_function_shape": ["ova"],
    }.items(),
)
def test_a_bad_parameter_is_named(name, values):
    kind = {"nu": NuSVC, "epsilon": SVR}.get(name, SVC)
    for value in values:
        with pytest.raises(ValueError, match=f"^{name} must be"):
            kind(**{name: value}).fit(X, XOR)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (spoiled(np.nan), "NaN"),
        (X[:, :1], "1 features"),
        (X[:0], "0 sample"),
        (X[0], "2D"),
    ],
)
def test_bad_rows_are_refused_at_prediction(kind, rows, cause):
    with pytest.raises(ValueError, match=cause):
        kind().fit(X, XOR).predict(rows)


def test_a_hard_margin_on_xor_comes_with_a_proof():
    labels = np.array(["same", "differs"])[XOR]
    with pytest.raises(NotSeparableError, match="Use a finite C") as caught:
        SVC(kernel="linear", C=math.inf).fit(X, labels)
    error = pickle.loads(pickle.dumps(caught.value))
    assert "rows [2, 3] of class 'differs'" in str(error)
    assert "rows [0, 1] of class 'same'" in str(error)
    assert error.classes == ("differs", "same")
    for rows, weights in zip(error.rows, error.weights, strict=True):
        assert_allclose(weights @ X[rows], [0.5, 0.5])


def test_an_infinite_c_keeps_targets_in_the_tube_or_says_that_it_cannot(blobs):
    rows, targets = blobs()
    model = SVR(C=math.inf).fit(rows, targets)
    assert abs(model.predict(rows) - targets).max() == pytest.approx(0.1)
    assert model.verify(rows, targets)
    with pytest.raises(ValueError, match=r"within epsilon=0\.1 of every target"):
        SVR(kernel="linear", C=math.inf).fit(rows, targets)


def test_nu_with_no_margin_says_so():
    with pytest.raises(NotSeparableError, match=r"zero margin.*Raise nu"):
        NuSVC().fit(np.vstack([X, X]), [0] * 4 + [1] * 4)


def test_nu_is_feasible_up_to_the_limit_that_the_error_gives(blobs):
    rows, _ = blobs(100)
    labels = np.repeat([0, 1, 2], [10, 20, 70])
    with pytest.raises(ValueError, match=r"infeasible.*the limit is 0\.25,"):
        NuSVC(nu=0.26).fit(rows + 5 * labels[:, None], labels)
    assert NuSVC(nu=0.25).fit(rows + 5 * labels[:, None], labels).certificate_


def test_an_id_column_as_the_target_is_refused():
    with pytest.raises(ValueError, match=r"300,000 classes.*exhaust the memory"):
        SVC().fit(np.zeros((300_000, 1)), np.arange(300_000))


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        ("precomputed", "square matrix, not 4 x 2"),
        (lambda a, b: a, r"must return the shape \(4, 4\)"),
        (lambda a, b: np.nan * a @ b.T, "kernel returned NaN"),
    ],
)
def test_a_bad_kernel_is_refused(kernel, cause):
    with pytest.raises(ValueError, match=cause):
        SVC(kernel=kernel).fit(X, XOR)

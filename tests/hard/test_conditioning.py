"""Unscaled columns, huge C and low-rank kernels reach the optimum of the primal."""

import math
import warnings
from itertools import combinations_with_replacement

import cvxopt
import numpy as np
import pytest
from hard_inputs import EXACT, blobs, dense, fit, output, wave
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from sklearn.exceptions import ConvergenceWarning
from widemargin import SVC, SVR, NuSVC, NuSVR, reference


def features(model, X):
    """Return rows whose products are the model's linear or polynomial kernel."""
    if model.kernel == "linear":
        return X
    base = np.column_stack([X * model.gamma_**0.5, np.full(len(X), model.coef0**0.5)])
    columns = []
    for term in combinations_with_replacement(range(base.shape[1]), model.degree):
        orders = math.prod(map(math.factorial, np.bincount(term)))
        columns.append(
            base[:, term].prod(1) * (math.factorial(len(term)) / orders) ** 0.5
        )
    return np.column_stack(columns)


def solve_primal(F, signs, margins, C):
    """Minimise ``|w|^2 / 2 + C sum(slack)``: ``signs (F w + b) >= margins - slack``."""
    U, lengths, V = np.linalg.svd(F, full_matrices=False)
    rank = np.count_nonzero(lengths > 1e-14 * lengths[0])
    U, lengths, V, n = U[:, :rank], lengths[:rank], V[:rank], len(F)
    # In the variables lengths * (V w), the constraints are perfectly scaled.
    P = np.diag([*(lengths**-2 / C), *np.zeros(n + 1)])
    q = np.repeat([0.0, 1.0], [rank + 1, n])
    rows = signs[:, None] * np.column_stack([U, np.ones(n)])
    G = -np.block([[rows, np.eye(n)], [0 * rows, np.eye(n)]])
    h = -np.concatenate([margins, np.zeros(n)])
    options = {"show_progress": False, "abstol": 0, "reltol": 1e-9, "feastol": 1e-8}
    answer = cvxopt.solvers.qp(*map(cvxopt.matrix, (P, q, G, h)), options=options)
    assert answer["status"] == "optimal"
    x = np.ravel(answer["x"])
    return V.T @ (x[:rank] / lengths), x[rank], C * answer["primal objective"]


def assert_primal_optimum(model, X, y, T):
    centre = features(model, dense(X)).mean(axis=0)
    F, held_out = (features(model, dense(rows)) - centre for rows in (X, T))
    signed, support = dense(model.dual_coef_)[0], model.support_
    if isinstance(model, SVC):
        w, b, optimum = solve_primal(F, 2.0 * y - 1, np.ones(len(y)), model.C)
        gain = abs(signed).sum()
    else:
        signs = np.repeat([1.0, -1.0], len(y))
        margins = signs * np.tile(y, 2) - model.epsilon
        w, b, optimum = solve_primal(np.vstack([F, F]), signs, margins, model.C)
        gain = signed @ y[support] - model.epsilon * abs(signed).sum()
    dual = gain - ((signed @ F[support]) ** 2).sum() / 2
    assert dual == pytest.approx(optimum, EXACT)
    assert_allclose(output(model, T), held_out @ w + b, model.tol, 2 * model.tol)


def stretched(sample, scale):
    X, y, T = sample
    return X * scale, y, T * scale


def shifted(sample, offset):
    X, y, T = sample
    return X + offset, y, T + offset


def as_sparse(sample):
    X, y, T = sample
    return sparse.csr_array(X), y, sparse.csr_array(T)


def unscaled(load, rows, **options):
    X, y = load(return_X_y=True, **options)
    return X[:rows], y[:rows], X[:rows]


def nearly_collinear(seed):
    mixing = np.array([[1, 1, 1], [1, 1 + 1e-4, 1], [1, 1, 1 - 1e-3]]) * 1e4
    X, y, T = blobs(seed)
    return X @ mixing, y, T @ mixing


LINEAR = SVC(kernel="linear")
CASES = {
    "linear_unscaled_columns": (LINEAR, stretched(blobs(1), [1, 1e2, 1e5])),
    "linear_huge_c": (SVC(kernel="linear", C=1e10), blobs(2)),
    "poly_far_from_origin": (
        SVC(kernel="poly", gamma=0.5),
        shifted(blobs(3, rows=120, columns=2), 60),
    ),
    "the signal is in the large column": (LINEAR, stretched(blobs(50), [1e5, 1, 1e-3])),
    "sparse columns": (LINEAR, as_sparse(stretched(blobs(51), [1, 1e2, 1e5]))),
    "nearly collinear": (LINEAR, nearly_collinear(52)),
    "breast cancer": (LINEAR, unscaled(load_breast_cancer, 300)),
    "wine": (SVC(kernel="linear", C=100), unscaled(load_wine, 130)),
    "poly with huge C": (SVC(kernel="poly", coef0=1, C=1e7), blobs(53)),
    "unscaled quadratic": (
        SVC(kernel="poly", degree=2, gamma=1, coef0=1),
        stretched(blobs(54), [1, 10, 100]),
    ),
    "regression columns": (SVR(kernel="linear"), stretched(wave(55, 100), [1e4, 1])),
    "regression with huge C": (SVR(kernel="linear", C=1e9), wave(56, 100)),
    "regression by poly": (SVR(kernel="poly", coef0=1, C=1e6), wave(57, 100)),
    "diabetes": (
        SVR(kernel="linear", C=100),
        unscaled(load_diabetes, 100, scaled=False),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_optimum_is_reached(name):
    template, (X, y, T) = CASES[name]
    assert_primal_optimum(fit(template, X, y), X, y, T)


@pytest.mark.parametrize(
    ("template", "sample"),
    [
        (NuSVC(kernel="linear", nu=0.7), stretched(blobs(58), [1, 1e2, 1e4])),
        (NuSVR(kernel="linear"), stretched(wave(59), [1e4, 1])),
        (SVC(gamma=1e-3, C=1e8), blobs(60)),
        (SVC(gamma=0.5, C=1e8), blobs(61)),
        (SVR(gamma=0.05, C=1e6), wave(62)),
    ],
    ids=["nu", "nu regression", "flat rbf", "rbf with huge C", "rbf regression"],
)
def test_the_dual_optimum_is_reached(template, sample):
    X, y, _ = sample
    assert reference.compare(fit(template, X, y), X, y).objective < EXACT


def test_a_low_rank_precomputed_kernel():
    X, y, T = stretched(blobs(63), [1, 30, 1e3])
    model = fit(SVC(kernel="precomputed"), X @ X.T, y)
    centre = X.mean(axis=0)
    w, b, _ = solve_primal(X - centre, 2.0 * y - 1, np.ones(len(y)), 1.0)
    assert_allclose(output(model, T @ X.T), (T - centre) @ w + b, 1e-3, 2e-3)


def test_many_unscaled_rows_close_the_duality_gap():
    X, y, _ = stretched(blobs(64, rows=20_000, columns=5), [1, 1e2, 1e4, 1e-2, 1e3])
    model = fit(LINEAR, X, y)
    w, signs, a = model.coef_[0], 2 * y - 1, model.multipliers_
    primal = w @ w / 2 + np.maximum(1 - signs * (X @ w + model.intercept_), 0).sum()
    assert a.max() <= 1
    assert abs(signs @ a) < 1e-9
    assert a.sum() - (((signs * a) @ X) ** 2).sum() / 2 == pytest.approx(primal, 1e-5)


@pytest.mark.parametrize(
    ("template", "sample"),
    [
        (SVC(kernel="linear", C=1e20), blobs(65)),
        (SVC(kernel="linear", C=1e100), blobs(65)),
        (LINEAR, stretched(blobs(66), [1, 1e6, 1e12])),
        (SVC(kernel="poly", gamma=1), shifted(blobs(67), 1e4)),
        (SVC(gamma=1e-9, C=1e18), blobs(68)),
        (SVR(gamma=0.01, C=1e16), wave(69)),
    ],
)
def test_past_float64_a_fit_ends_and_is_right_or_warns(template, sample):
    X, y, T = sample
    with warnings.catch_warnings(record=True, action="always") as caught:
        model = template.fit(X, y)
    assert np.isfinite(output(model, T)).all()
    if caught:
        assert [each.category for each in caught] == [ConvergenceWarning]
        assert model.certificate_.status == "stalled"
    else:
        assert model.verify(X, y).ok
        assert model.certificate_.tolerance <= model.tol

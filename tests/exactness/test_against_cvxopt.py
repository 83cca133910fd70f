"""At default settings, small problems come out at cvxopt's optimum."""

import math

import numpy as np
import pytest
import widemargin
from exact_samples import EXACT, KERNELS, overlapping, real, sample_for, separable
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel
from widemargin import SVC, reference
from widemargin.reference.problem import KINDS

each_kernel = pytest.mark.parametrize("kernel", KERNELS.values(), ids=KERNELS)


def assert_exact(model, X, y, weights=None):
    model.fit(X, y, weights)
    comparison = reference.compare(model, X, y, weights)
    assert comparison.largest < EXACT, comparison
    assert model.certificate_.status == "optimal"
    assert model.verify(X, y, weights).ok
    return comparison


@each_kernel
@pytest.mark.parametrize("C", [0.01, 1, 100, math.inf])
@pytest.mark.parametrize("seed", range(2))
def test_the_public_mathematics_of_a_classifier(seed, C, kernel):
    X, y = (separable if math.isinf(C) else overlapping)(seed)
    model = SVC(C=C, **kernel).fit(X, y)
    exact = reference.solve(model, X, y)
    assert exact.unique
    assert exact.violation < 1e-9

    largest = exact.multipliers.max()
    assert_allclose(model.multipliers_, exact.multipliers, 0, EXACT * largest)
    assert sorted(model.support_) == exact.support.tolist()
    assert model.intercept_[0] == pytest.approx(exact.b, EXACT, EXACT)
    assert model.margin_ == pytest.approx(exact.margin, EXACT)
    objective = exact.multipliers.sum() - 2 / exact.margin**2
    assert model.certificate_.dual_objective == pytest.approx(objective, EXACT)
    assert model.certificate_.primal_objective == pytest.approx(objective, EXACT)
    if exact.w is not None:
        assert_allclose(model.coef_[0], exact.w, 0, EXACT * abs(exact.w).max())
        distances = (X @ exact.w + exact.b) * exact.margin / 2
        assert_allclose(model.distance(X), distances, EXACT, EXACT)


@each_kernel
@pytest.mark.parametrize("weighted", [False, True], ids=["plain", "weighted"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_formulation(kind, weighted, kernel):
    X, y = sample_for(kind, seed=2 + weighted)
    weights = np.random.default_rng(0).choice([0, 0.3, 1, 4], len(y))
    model = getattr(widemargin, kind)(**kernel)
    if kind == "NuSVC":
        model.set_params(nu=0.7)
    if kind == "OneClassSVM":
        X = X + 1  # Around the origin, a linear one-class model has w = 0.
    assert_exact(model, X, y, weights if weighted else None)


@each_kernel
@pytest.mark.parametrize(
    ("name", "kind", "params"),
    [
        ("breast_cancer", "SVC", {}),
        ("breast_cancer", "SVC", {"C": math.inf}),
        ("breast_cancer", "NuSVC", {"nu": 0.2, "class_weight": "balanced"}),
        ("iris", "SVC", {"C": 10}),
        ("wine", "SVC", {"C": math.inf}),
        ("wine", "NuSVC", {}),
        ("digits", "SVC", {"class_weight": {3: 5, 8: 0.2}}),
        ("diabetes", "SVR", {}),
        ("diabetes", "NuSVR", {}),
    ],
)
def test_real_data(name, kind, params, kernel):
    X, y = real(name, rows=150 if name == "diabetes" else 250)
    assert_exact(getattr(widemargin, kind)(**params, **kernel), X, y)


@pytest.mark.parametrize("form", ["float32", "sparse", "precomputed", "callable"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_form_of_input(kind, form):
    X, y = sample_for(kind, seed=4)
    X, params = {
        "float32": (X.astype(np.float32), {}),
        "sparse": (sparse.csr_array(X * (abs(X) > 0.5)), {}),
        "precomputed": (rbf_kernel(X), {"kernel": "precomputed"}),
        "callable": (X, {"kernel": rbf_kernel}),
    }[form]
    assert_exact(getattr(widemargin, kind)(**params), X, y)


@pytest.mark.parametrize("params", [{"shrinking": False}, {"cache_size": 0.001}])
def test_settings_for_speed_leave_the_optimum_alone(params):
    assert assert_exact(SVC(C=10, **params), *overlapping(5, rows=400)).unique


def test_a_small_tolerance_reaches_the_optimum_of_a_larger_problem():
    X, y = overlapping(6, rows=900, columns=20)
    model = SVC(C=10, tol=1e-9).fit(X, y)
    assert reference.compare(model, X, y).largest < EXACT

"""Offsets, outliers and extreme ranges give the model of the benign problem."""

import numpy as np
import pytest
from hard_inputs import (
    EXACT,
    assert_same_output,
    blobs,
    fit,
    fit_exactly,
    sample_for,
    thin,
    wave,
)
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist
from widemargin import SVC, SVR, NuSVC, NuSVR, OneClassSVM

LAYOUTS = {"dense": np.asarray, "sparse": sparse.csr_array}
each_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


def assert_offset_is_harmless(template, sample, offset, layout=np.asarray, dtype=float):
    X, y, T = sample
    X, T = (X + offset).astype(dtype), (T + offset).astype(dtype)
    plain = fit_exactly(template, X.astype(float) - offset, y)
    model = fit(template, layout(X), y)
    assert_same_output(model, layout(T), plain, T.astype(float) - offset)


@each_layout
def test_rbf_timestamps(layout):
    assert_offset_is_harmless(SVC(gamma=0.5), blobs(9), [1.75e9, 0, 0], layout)


@each_layout
def test_linear_offset(layout):
    assert_offset_is_harmless(SVC(kernel="linear"), blobs(11), 1e4, layout)


@each_layout
def test_sparse_gamma_scale_offset(layout):
    assert_offset_is_harmless(SVC(gamma="scale"), blobs(13), 1e9, layout)


@each_layout
@pytest.mark.parametrize(("dtype", "offset"), [(np.float32, 1e5), (np.float64, 1e8)])
@pytest.mark.parametrize(
    "template",
    [
        SVC(kernel="laplacian"),
        SVC(kernel="linear"),
        NuSVC(),
        NuSVC(kernel="linear", nu=0.7),
        SVR(),
        SVR(kernel="linear"),
        NuSVR(),
        OneClassSVM(),
    ],
    ids=str,
)
def test_every_formulation_ignores_an_offset(template, dtype, offset, layout):
    sample = sample_for(template, 70, rows=80)
    assert_offset_is_harmless(template, sample, offset, layout, dtype)


def test_a_sparse_matrix_with_one_column_of_timestamps():
    offset = np.eye(8)[3] * 1.75e12
    assert_offset_is_harmless(SVC(gamma=0.2), thin(71), offset, sparse.csr_array)


def assert_meets_tolerance_by_direct_differences(model, X, y, T, layout):
    def values(rows):
        K = np.exp(-model.gamma * cdist(rows, X[model.support_], "sqeuclidean"))
        return K @ (signs * a)[model.support_] + model.intercept_

    signs, a = 2 * y - 1, model.multipliers_
    margins = signs * values(X)
    assert margins[a < model.C].min() > 1 - model.tol
    assert margins[a > 0].max() < 1 + model.tol
    assert_allclose(model.decision_function(layout(T)), values(T), 0, EXACT)
    assert (model.predict(layout(T)) == (values(T) > 0)).all()


@each_layout
@pytest.mark.parametrize("rows", [200, 2_500])
@pytest.mark.parametrize("distance", [1e3, 1e9])
def test_two_distant_clusters_have_no_good_centre(distance, rows, layout):
    X, y, T = blobs(72, rows)
    X[: rows // 2, 1] += distance
    T[:50, 1] += distance
    model = fit(SVC(gamma=0.5, C=10), layout(X), y)
    assert_meets_tolerance_by_direct_differences(model, X, y, T, layout)


@each_layout
@pytest.mark.parametrize("rows", [200, 2_500])
@pytest.mark.parametrize("outlier", [1e6, 1e30, 1e150, 1e300])
def test_an_outlier_leaves_the_other_rows_their_digits(outlier, rows, layout):
    X, y, T = blobs(73, rows)
    X[0, 1], T[0, 2] = outlier, -outlier
    model = fit(SVC(gamma=0.5), layout(X), y)
    assert_meets_tolerance_by_direct_differences(model, X, y, T, layout)


def test_a_linear_model_ignores_an_outlier_on_the_right_side():
    X, y, T = blobs(74)
    plain = fit_exactly(SVC(kernel="linear"), X, y)
    model = fit(plain, np.vstack([X, [1e12, 0, 0]]), np.append(y, 1))
    assert_same_output(model, T, plain, T)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("kind", [SVR, NuSVR])
@pytest.mark.parametrize("offset", [1e6, 1.75e9])
def test_an_offset_in_the_targets_moves_only_the_intercept(offset, kind, kernel):
    X, y, T = wave(75, rows=100)
    y = y + offset
    plain = fit_exactly(kind(kernel=kernel), X, y - offset)
    assert_allclose(fit(plain, X, y).predict(T) - offset, plain.predict(T), 0, EXACT)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_how_far_a_target_is_outside_the_tube_does_not_matter(kernel):
    X, y, T = wave(76, rows=100)
    y[0] = 100
    plain = fit_exactly(SVR(kernel=kernel), X, y)
    y[0] = 1e15
    assert_same_output(fit(plain, X, y), T, plain, T)


@pytest.mark.parametrize(("scale", "C"), [(1e7, 1e-42), (1e-8, 1e48), (1e30, 1e-180)])
def test_poly_beyond_float32(scale, C):
    X, y, T = blobs(5, rows=100)
    plain = fit_exactly(SVC(kernel="poly", degree=3, gamma=1.0), X, y)
    model = fit(SVC(kernel="poly", degree=3, gamma=1.0, C=C), X * scale, y)
    assert_same_output(model, T * scale, plain, T)
    assert (model.predict(T * scale) == plain.predict(T)).all()


@each_layout
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(
    ("scale", "dtype"),
    [(2.0**power, np.float32) for power in (-100, 100)]
    + [(2.0**power, np.float64) for power in (-300, 300)],
)
def test_the_unit_of_the_features_does_not_matter(scale, dtype, kernel, layout):
    X, y, T = blobs(77, rows=100)
    X, T = X.astype(dtype), T.astype(dtype)
    plain = fit_exactly(SVC(kernel=kernel), X, y)
    C = scale**-2 if kernel == "linear" else 1
    model = fit(SVC(kernel=kernel, C=C), layout(X * scale), y)
    assert_same_output(model, layout(T * scale), plain, T)
    assert (model.predict(layout(T * scale)) == plain.predict(T)).all()


@pytest.mark.parametrize(
    ("model", "scale"),
    [
        (SVC(kernel="poly", degree=60, gamma=1.0), 1e3),
        (SVC(kernel="linear", gamma=1), 1e200),
    ],
    ids=["poly", "linear"],
)
def test_poly_beyond_float64(model, scale):
    X, y, _ = blobs(6, rows=100)
    with pytest.raises(ValueError, match=r"overflow|float64"):
        model.fit(X * scale, y)
    assert not hasattr(model, "support_")


@pytest.mark.parametrize("method", ["predict", "decision_function"])
def test_a_prediction_beyond_float64_is_an_error(method):
    X, y, T = blobs(78, rows=100)
    model = fit(SVC(kernel="poly"), X, y)
    with pytest.raises(ValueError, match=r"overflow|float64"):
        getattr(model, method)(T * 1e120)

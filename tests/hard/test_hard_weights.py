"""A weight is a count of its row."""

import numpy as np
import pytest
from hard_inputs import assert_same_output, blobs, fit, fit_exactly, sample_for
from widemargin import SVC, SVR, NuSVC, NuSVR, OneClassSVM

each_kind = pytest.mark.parametrize("kind", [SVC, NuSVC, SVR, NuSVR, OneClassSVM])


@each_kind
def test_zero_weights(kind):
    X, y, T = sample_for(kind(), 14)
    keep = np.arange(len(y)) % 3 != 0
    plain = fit_exactly(kind(gamma=0.5), X[keep], y[keep])
    model = fit(plain, X, y, keep.astype(float))
    assert_same_output(model, T, plain, T)
    assert model.support_.tolist() == np.flatnonzero(keep)[plain.support_].tolist()


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("kind", [SVC, SVR])
def test_a_dropped_row_may_hold_any_number(kind, kernel):
    X, y, T = sample_for(kind(), 90, rows=100)
    plain = fit_exactly(kind(kernel=kernel), X[1:], y[1:])
    X[0] = 1e200
    y[0] = 1e200 if kind is SVR else y[0]
    model = kind(kernel=kernel).fit(X, y, np.arange(len(y)) > 0)
    assert_same_output(model, T, plain, T)


@pytest.mark.parametrize("kind", [SVC, NuSVC])
def test_class_without_weight(kind):
    X, y, T = blobs(15, rows=210, classes=3, gap=3.0)
    keep = y != 0
    plain = fit_exactly(kind(gamma=0.5), X[keep], y[keep])
    model = fit(plain, X, y, keep.astype(float))
    assert_same_output(model, T, plain, T)
    assert model.predict(T).tolist() == plain.predict(T).tolist()


@pytest.mark.parametrize(
    ("seed", "rows", "weight", "cause"),
    [
        (16, slice(0, None, 7), -1, "negative"),
        (17, 5, np.nan, "NaN"),
        (17, 5, np.inf, "inf"),
    ],
    ids=["negative_weights", "nan_weight", "infinite"],
)
def test_a_bad_weight_is_named(seed, rows, weight, cause):
    X, y, _ = blobs(seed)
    weights = np.ones(len(y))
    weights[rows] = weight
    with pytest.raises(ValueError, match=cause):
        SVC(gamma=0.5).fit(X, y, weights)


@each_kind
def test_weights_as_repeats(kind):
    X, y, T = sample_for(kind(), 18, rows=100)
    counts = np.where(np.linalg.norm(X, axis=1) > 2.2, 6, 1)
    model = fit_exactly(kind(gamma="scale"), X, y, counts.astype(float))
    assert_same_output(model, T, fit(model, X.repeat(counts, 0), y.repeat(counts)), T)


@pytest.mark.parametrize("kind", [SVC, NuSVC])
def test_balanced_weights_as_repeats(kind):
    X, y, T = blobs(19, rows=100)
    counts = 1 + 4 * y
    template = kind(gamma=0.5, class_weight="balanced")
    model = fit_exactly(template, X, y, counts.astype(float))
    assert_same_output(model, T, fit(model, X.repeat(counts, 0), y.repeat(counts)), T)


def test_nu_class_weight():
    X, y, T = blobs(20)
    plain = fit_exactly(NuSVC(gamma=0.5, nu=0.4), X, y, np.where(y == 1, 3.0, 1.0))
    model = fit(NuSVC(gamma=0.5, nu=0.4, class_weight={0: 1.0, 1: 3.0}), X, y)
    assert_same_output(model, T, plain, T)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("kind", [SVC, SVR])
def test_weights_over_twelve_orders_of_magnitude(kind, kernel):
    X, y, _ = sample_for(kind(), 91, rows=100)
    weights = 10 ** np.random.default_rng(0).uniform(-8, 4, len(y))
    fit_exactly(kind(kernel=kernel), X, y, weights)


@pytest.mark.parametrize("factor", [1e-200, 1e200])
def test_only_the_product_of_c_and_a_weight_matters(factor):
    X, y, T = blobs(92)
    model = fit(SVC(C=1 / factor), X, y, np.full(len(y), factor))
    assert_same_output(model, T, fit_exactly(SVC(), X, y), T)

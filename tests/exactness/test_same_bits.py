"""Threads and memory order change no bit of a model or of its predictions."""

import numpy as np
import pytest
from exact_samples import noisy_curve, overlapping
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics.pairwise import rbf_kernel
from widemargin import SVC, SVR, NuSVC, NuSVR, OneClassSVM


def text_like(rows, columns, classes=2):
    X = sparse.random_array((rows, columns), density=30 / columns, rng=0, format="csr")
    scores = X @ np.random.default_rng(0).standard_normal((columns, classes))
    return X, scores.argmax(axis=1)


def gram(rows):
    X, y = overlapping(0, rows)
    return rbf_kernel(X), y


def uneven_classes(rows):
    X, y = overlapping(0, rows, classes=2)
    y[:200] = 2 + np.arange(200) % 4
    return X, y


# Each is large enough for the core to share its work between threads.
PROBLEMS = {
    "narrow": (SVC(), lambda: overlapping(0, 6_000, 4)),
    "wide": (SVC(), lambda: overlapping(1, 1_500, 400)),
    "sparse": (SVC(), lambda: text_like(2_000, 3_000)),
    "many classes": (SVC(), lambda: overlapping(2, 2_400, 10, classes=30)),
    "uneven classes": (SVC(), lambda: uneven_classes(4_000)),
    "tiny cache": (SVC(cache_size=0.5), lambda: overlapping(3, 1_500, 300)),
    "tiny shared cache": (SVC(cache_size=1), lambda: overlapping(4, 1_500, 300, 5)),
    "precomputed": (SVC(kernel="precomputed"), lambda: gram(1_500)),
    "linear": (SVC(kernel="linear"), lambda: overlapping(5, 20_000, 20)),
    "sparse linear": (SVC(kernel="linear"), lambda: text_like(3_000, 5_000, 3)),
    "poly": (SVC(kernel="poly"), lambda: overlapping(6, 2_000, 30)),
    "nu": (NuSVC(nu=0.6), lambda: overlapping(7, 3_000, 10)),
    "regression": (SVR(), lambda: noisy_curve(8, 3_000)),
    "nu regression": (NuSVR(), lambda: noisy_curve(9, 2_000)),
    "one class": (OneClassSVM(), lambda: overlapping(10, 4_000, 10)),
    "probability": (
        SVC(probability=True, random_state=0),
        lambda: overlapping(11, 1_500, 10, classes=3),
    ),
}


def outcome(template, X, y, **params):
    model = clone(template).set_params(**params).fit(X, y)
    multipliers = model.multipliers_
    found = [multipliers.toarray() if sparse.issparse(multipliers) else multipliers]
    found += [model.intercept_, model.n_iter_, model.certificate_.duality_gap]
    methods = ("predict", "decision_function", "predict_proba")
    found += [
        getattr(model, name)(X[:1_000]) for name in methods if hasattr(model, name)
    ]
    return model, found


def assert_same(found, expected):
    for left, right in zip(found, expected, strict=True):
        assert_array_equal(left, right, strict=True)


@pytest.mark.parametrize("name", PROBLEMS)
def test_any_number_of_threads(name):
    template, make = PROBLEMS[name]
    X, y = make()
    model, serial = outcome(template, X, y, n_jobs=1)
    assert model.verify(X, y).ok
    for n_jobs in (2, 5):
        assert_same(outcome(template, X, y, n_jobs=n_jobs)[1], serial)


def unaligned(X):
    raw = np.zeros(X.nbytes + 1, np.uint8)[1:]
    raw[:] = X.view(np.uint8).ravel()
    return raw.view(X.dtype).reshape(X.shape)


def record_field(X):
    records = np.zeros(X.shape, [("flag", "u1"), ("value", X.dtype)])
    records["value"] = X
    return records["value"]


ORDERS = {
    "columns first": np.asfortranarray,
    "every other": lambda X: X.repeat(2, 0).repeat(3, 1)[::2, ::3],
    "backwards": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": unaligned,
    "odd strides": record_field,
    "other byte order": lambda X: X.astype(X.dtype.newbyteorder()),
}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "precomputed"])
@pytest.mark.parametrize("order", ORDERS)
def test_any_memory_order(order, kernel, dtype):
    X, y = gram(120) if kernel == "precomputed" else overlapping(0, 300, 19, classes=3)
    X, model = X.astype(dtype), SVC(kernel=kernel)
    assert_same(outcome(model, ORDERS[order](X), y)[1], outcome(model, X, y)[1])


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "laplacian"])
def test_a_row_is_predicted_the_same_in_any_batch(kernel):
    X, y = overlapping(0, 300, 19, classes=3)
    model = SVC(kernel=kernel, decision_function_shape="ovo").fit(X, y)
    pieces = [model.decision_function(part) for part in np.split(X, [1, 2, 9, 100])]
    assert_array_equal(np.vstack(pieces), model.decision_function(X))

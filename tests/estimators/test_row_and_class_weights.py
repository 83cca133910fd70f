import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from widemargin import SVC, NuSVC


def test_integer_weights_equal_repeated_rows(kind, blobs, output):
    X, y = blobs()
    counts = np.where(abs(X[:, 1]) > 1, 4, np.arange(len(y)) % 2)
    weighted = kind().fit(X, y, counts)
    repeated = kind().fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert weighted.gamma_ == pytest.approx(repeated.gamma_)
    assert_allclose(output(weighted, X), output(repeated, X), atol=1e-7)
    assert counts[weighted.support_].all()
    assert_array_equal(weighted.support_vectors_, X[weighted.support_])


@pytest.mark.parametrize("classifier", [SVC, NuSVC])
def test_balanced_counts_the_sample_weights(classifier, blobs):
    X, y = blobs()
    counts = 1 + 2 * y
    weighted = classifier(class_weight="balanced").fit(X, y, counts)
    repeated = classifier(class_weight="balanced")
    repeated.fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_allclose(weighted.class_weight_, [3, 1, 3 / 5])
    assert_allclose(
        weighted.decision_function(X), repeated.decision_function(X), atol=1e-7
    )


@pytest.mark.parametrize("classifier", [SVC, NuSVC])
def test_class_weight_is_a_weight_on_each_row(classifier, blobs):
    X, y = blobs()
    by_class = classifier(gamma=0.3, class_weight={1: 2.5}).fit(X, y)
    by_row = classifier(gamma=0.3).fit(X, y, np.where(y == 1, 2.5, 1))
    assert_array_equal(by_class.dual_coef_, by_row.dual_coef_)
    assert by_class.verify(X, y)


@pytest.mark.parametrize("class_weight", [None, "balanced", {1: 0}])
def test_a_weightless_class_is_as_if_absent(class_weight, blobs):
    X, y = blobs(120, classes=4)
    kept = y != 1
    weights = None if isinstance(class_weight, dict) else kept
    params = {"probability": True, "random_state": 0}
    model = SVC(class_weight=class_weight, **params).fit(X, y, weights)
    absent = SVC(**params).fit(X[kept], y[kept])
    assert model.classes_.tolist() == [0, 2, 3]
    assert_array_equal(model.support_, np.flatnonzero(kept)[absent.support_])
    assert_allclose(model.decision_function(X), absent.decision_function(X), atol=1e-7)
    assert_allclose(model.predict_proba(X), absent.predict_proba(X), atol=1e-2)
    assert model.verify(X, y, weights)


@pytest.mark.parametrize(
    ("weight", "cause"),
    [(-1, "negative in row 7"), (np.nan, "NaN"), (np.inf, "infinity")],
)
def test_a_bad_sample_weight_is_refused(kind, weight, cause, blobs):
    X, y = blobs()
    with pytest.raises(ValueError, match=cause):
        kind().fit(X, y, np.where(np.arange(len(y)) == 7, weight, 1))


@pytest.mark.parametrize(
    ("class_weight", "cause"),
    [
        ({0: -1}, "not negative"),
        ({0: np.nan}, "finite"),
        ({"0": 2}, r"names \['0'\] instead"),
        ({0: 0, 1: 0}, "positive weight have 1 class"),
    ],
)
def test_a_bad_class_weight_is_refused(class_weight, cause, blobs):
    with pytest.raises(ValueError, match=cause):
        SVC(class_weight=class_weight).fit(*blobs())

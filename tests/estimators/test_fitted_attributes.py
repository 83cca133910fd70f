import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.base import is_classifier
from sklearn.metrics.pairwise import rbf_kernel
from widemargin import SVC, OneClassSVM
from widemargin.estimators import from_model


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_attributes_equal_scikit_learns(kind, kernel, classes, blobs, output):
    # With 23 rows a class, nu leaves a free multiplier in each, so b is unique.
    X, y = blobs(23 * classes, classes, gap=2.5)
    if kind is OneClassSVM:
        X += 5
    ours = kind(kernel=kernel).fit(X, y)
    theirs = getattr(svm, kind.__name__)(kernel=kernel, tol=1e-6).fit(X, y)
    assert theirs.get_params().keys() <= ours.get_params().keys()
    names = {name for name in vars(theirs) if name.endswith("_") and name[0] != "_"}
    for name in (names | {"n_support_", "coef_"}) - {"n_iter_"}:
        assert hasattr(ours, name) == hasattr(theirs, name)
        if hasattr(theirs, name):
            expected = np.asarray(getattr(theirs, name), float)
            found = np.asarray(getattr(ours, name), float)
            assert_allclose(found, expected, 1e-3, 1e-3, err_msg=name, strict=True)
    assert_allclose(output(ours, X), output(theirs, X), atol=1e-3, strict=True)
    assert ours.gamma_ == pytest.approx(1 / (X.shape[1] * X.var()))


def test_the_mathematics_of_a_hard_margin():
    X, y = [[0, 0], [-3, 1], [3, 4], [9, 9]], ["no", "no", "yes", "yes"]
    model = SVC(kernel="linear", C=math.inf).fit(X, y)
    assert model.margin_ == pytest.approx(5)
    assert_allclose(model.coef_, [[6 / 25, 8 / 25]])
    assert_allclose(model.intercept_, [-1])
    assert_allclose(model.multipliers_, [2 / 25, 0, 2 / 25, 0])
    assert_allclose(model.distance([[0, 0], [6, 8]]), [-2.5, 7.5])


def test_each_pair_is_its_own_binary_problem(blobs):
    X, y = blobs()
    model = SVC(gamma=0.3).fit(X, y)
    assert sparse.issparse(model.multipliers_)
    for problem, absent in enumerate([2, 1, 0]):
        rows = y != absent
        pair = SVC(gamma=0.3).fit(X[rows], y[rows])
        multipliers = model.multipliers_.toarray()[problem]
        assert not multipliers[~rows].any()
        assert_allclose(multipliers[rows], pair.multipliers_, atol=1e-7)
        assert_allclose(model.distance(X)[:, problem], -pair.distance(X), atol=1e-7)
        a, K = pair.dual_coef_[0], rbf_kernel(pair.support_vectors_, gamma=0.3)
        assert model.margin_[problem] == pytest.approx(2 / math.sqrt(a @ K @ a))
        gap = model.certificate_.problems[problem].dual_objective
        assert gap == pytest.approx(pair.certificate_.dual_objective)


def test_multipliers_are_the_sizes_of_the_dual_coefficients(kind, blobs):
    X, y = blobs(classes=2)
    model = kind().fit(X, y)
    expected = np.zeros(len(y))
    expected[model.support_] = abs(model.dual_coef_[0])
    assert_array_equal(model.multipliers_, expected, strict=True)


def test_set_params_leaves_the_predictions(kind, blobs, output):
    X, y = blobs()
    model = kind().fit(X, y)
    before = output(model, X), model.predict(X)
    model.set_params(kernel="precomputed", gamma=9.0, degree=1, coef0=4.0)
    if is_classifier(model):
        model.set_params(break_ties=True)
    model = pickle.loads(pickle.dumps(model))
    assert_array_equal(output(model, X), before[0])
    assert_array_equal(model.predict(X), before[1])


def test_an_estimator_is_rebuilt_from_its_model(kind, blobs, output):
    X, y = blobs()
    fitted = kind(kernel="poly", degree=2, gamma=0.5, coef0=1.0).fit(X, y)
    rebuilt = from_model(fitted.model_, n_jobs=1)
    assert type(rebuilt) is kind
    assert rebuilt.get_params() == fitted.get_params() | {"n_jobs": 1}
    assert_array_equal(output(rebuilt, X), output(fitted, X))


def test_a_model_without_a_record_of_its_fit_still_has_a_margin(blobs):
    X, y = blobs()
    fitted = SVC().fit(X, y)
    imported = from_model(replace(fitted.model_, reports=None))
    assert imported.certificate_ is None
    assert_allclose(imported.margin_, fitted.margin_)
    with pytest.raises(ValueError, match="cannot be verified"):
        imported.verify(X, y)


def test_a_notebook_can_show_the_estimator(kind, blobs):
    assert "certificate_" not in dir(kind())
    assert "multipliers_" in kind().fit(*blobs())._repr_html_()

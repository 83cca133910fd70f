"""The judge is right: by hand, by LIBSVM, and by its own KKT conditions."""

import math
import sys

import numpy as np
import pytest
from exact_samples import KERNELS, overlapping, sample_for
from numpy.testing import assert_allclose
from sklearn import svm
from widemargin import SVC, SVR, NuSVC, reference
from widemargin.reference import optimum
from widemargin.reference.dual import wolfe_dual
from widemargin.reference.problem import KINDS, problems


def test_a_hard_margin_worked_by_hand():
    X, y = [[0, 0], [2, 0], [2, 5], [7, 1]], [-1, 1, 1, 1]
    found = reference.solve(SVC(kernel="linear", C=math.inf), X, y)
    # Row 2 touches the margin with no multiplier, where an interior point is weakest.
    assert_allclose(found.multipliers, [0.5, 0.5, 0, 0], atol=1e-14)
    assert_allclose([*found.w, found.b, found.margin], [1, 0, -1, 2], atol=1e-14)
    assert found.support_vectors.tolist() == [[0, 0], [2, 0]]


def test_b_is_the_middle_of_its_interval_when_no_multiplier_is_free():
    found = reference.solve(SVC(kernel="linear", C=0.1), [[1], [2]], [0, 1])
    assert found.multipliers.tolist() == [0.1, 0.1]
    assert found.b == pytest.approx(-0.15, abs=1e-14)


def test_a_tube_worked_by_hand():
    model = SVR(kernel="linear", C=100, epsilon=1)
    found = reference.solve(model, [[0], [1], [2], [9]], [10, 13, 16, 0], [1, 1, 1, 0])
    assert_allclose(found.coefficients, [-1, 0, 1, 0], atol=1e-14)
    assert_allclose([*found.w, found.b], [2, 11], atol=1e-14)


@pytest.mark.parametrize("kernel", ["poly", "rbf"])
@pytest.mark.parametrize("kind", KINDS)
def test_libsvm_agrees_as_far_as_its_float32_kernel_allows(kind, kernel):
    X, y = sample_for(kind, seed=0)
    model = getattr(svm, kind)(tol=1e-9, **KERNELS[kernel]).fit(X, y)
    found = reference.compare(model, X, y)
    assert found.unique
    assert found.largest < 1e-4


def test_a_loose_model_of_many_classes_is_told_from_a_tight_one():
    X, y = overlapping(0, classes=4)
    assert reference.compare(svm.SVC(tol=1e-9).fit(X, y), X, y).largest < 1e-4
    assert reference.compare(svm.SVC(tol=0.1).fit(X, y), X, y).largest > 1e-2


@pytest.mark.parametrize("kind", KINDS)
def test_the_answer_is_cvxopts_with_its_last_digits_corrected(kind):
    (problem,) = problems(getattr(svm, kind)(), *sample_for(kind, seed=1), None)
    programme = wolfe_dual(problem)
    interior, _, _ = optimum._interior_point(programme, optimum.TOLERANCES[0])
    settled = optimum.minimise(programme)
    assert abs(settled - interior).max() < 1e-5 * settled.max()
    assert programme.violation(settled) < 1e-12


def test_repeated_rows_make_the_multipliers_ambiguous():
    X, y = overlapping(2, rows=40)
    assert reference.solve(SVC(), X, y).unique
    assert not reference.solve(SVC(), np.tile(X, (2, 1)), np.tile(y, 2)).unique


@pytest.mark.parametrize(
    ("model", "classes", "message"),
    [
        (SVC(kernel="linear", C=math.inf), 2, "no optimum"),
        (NuSVC(kernel="linear", nu=0.01), 2, "zero margin"),
        (SVC(kernel="sigmoid", gamma=1), 2, "indefinite"),
        (SVC(), 3, "two classes at a time"),
    ],
)
def test_a_problem_that_it_cannot_judge_is_refused(model, classes, message):
    with pytest.raises(ValueError, match=message):
        reference.solve(model, *overlapping(3, classes=classes))


def test_without_cvxopt_it_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "cvxopt", None)
    with pytest.raises(ImportError, match=r"\.\[reference\]"):
        reference.solve(SVC(), *overlapping(4))

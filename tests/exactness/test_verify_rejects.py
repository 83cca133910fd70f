"""``verify`` passes a true model, and no perturbed one."""

import numpy as np
import pytest
import widemargin
from exact_samples import overlapping, sample_for
from numpy.testing import assert_allclose
from widemargin import SVC, SVR
from widemargin.reference.problem import KINDS

# Fifty times the tolerance: no exact model can absorb it, and no score would show it.
NUDGE = 0.05


def shift_intercept(model):
    model.intercept_ = model.intercept_ + NUDGE


def stretch_multipliers(model):
    model.dual_coef_ = model.dual_coef_ * (1 + NUDGE)


def shrink_multipliers(model):
    model.dual_coef_ = model.dual_coef_ * (1 - NUDGE)


def drop_a_support_vector(model):
    coefficients = model.dual_coef_.copy()
    coefficients[0, abs(coefficients[0]).argmax()] = 0
    model.dual_coef_ = coefficients


def trade_within_the_constraints(model):
    coefficients = model.dual_coef_.copy()
    positive = np.flatnonzero(coefficients[0] > 0)
    order = positive[coefficients[0, positive].argsort()]
    ends = [order[0], order[-1]]
    coefficients[0, ends] = coefficients[0, ends].mean()
    model.dual_coef_ = coefficients


def move_a_support_vector(model):
    vectors = model.support_vectors_.copy()
    vectors[0] += NUDGE
    model.support_vectors_ = vectors


@pytest.mark.parametrize(
    "perturb",
    [
        shift_intercept,
        stretch_multipliers,
        shrink_multipliers,
        drop_a_support_vector,
        trade_within_the_constraints,
        move_a_support_vector,
    ],
)
@pytest.mark.parametrize("kind", KINDS)
def test_a_perturbed_model_is_rejected(kind, perturb):
    X, y = sample_for(kind, seed=0)
    model = getattr(widemargin, kind)().fit(X, y)
    assert model.verify(X, y).ok
    perturb(model)
    assert model.verify(X, y).status == "violated"


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_is_rejected_for_other_weights(kind):
    X, y = sample_for(kind, seed=1)
    model = getattr(widemargin, kind)().fit(X, y)
    weights = np.where(np.arange(len(y)) % 3, 1, 0.5)
    assert not model.verify(X, y, weights).ok


def test_one_flipped_label_is_noticed():
    X, y = overlapping(2)
    model = SVC().fit(X, y)
    y[model.multipliers_.argmin()] ^= 1
    assert model.verify(X, y).primal_feasibility > 1


def test_only_the_damaged_pair_of_classes_is_blamed():
    X, y = overlapping(3, classes=3)
    model = SVC().fit(X, y)
    model.intercept_ = model.intercept_ + np.array([0, NUDGE, 0])
    assert [pair.ok for pair in model.verify(X, y).problems] == [True, False, True]


def test_the_figures_of_a_perturbed_classifier_are_numpys():
    X, y = overlapping(4)
    model = SVC(kernel="linear", C=2).fit(X, y)
    shift_intercept(model)
    w, a = model.coef_[0], model.multipliers_
    margins = (2 * y - 1) * (X @ w + model.intercept_)
    slacks = np.maximum(1 - margins, 0)
    primal, dual = w @ w / 2 + 2 * slacks.sum(), a.sum() - w @ w / 2
    found = model.verify(X, y)
    assert_allclose(found.slacks, slacks, atol=1e-10)
    assert_allclose([found.primal_objective, found.dual_objective], [primal, dual])
    assert_allclose(found.duality_gap, primal - dual)
    assert_allclose(found.primal_feasibility, slacks[a < 2].max())
    assert_allclose(found.complementary_slackness, (margins - 1)[a > 0].max())


def test_the_figures_of_a_perturbed_regressor_are_numpys():
    X, y = sample_for("SVR", seed=5)
    model = SVR(kernel="linear", C=2, epsilon=0.2).fit(X, y)
    shift_intercept(model)
    w, signed = model.coef_[0], model.dual_coef_[0]
    slacks = np.maximum(abs(y - X @ w - model.intercept_) - 0.2, 0)
    primal = w @ w / 2 + 2 * slacks.sum()
    dual = signed @ y[model.support_] - 0.2 * abs(signed).sum() - w @ w / 2
    found = model.verify(X, y)
    assert_allclose(found.slacks, slacks, atol=1e-10)
    assert_allclose([found.primal_objective, found.dual_objective], [primal, dual])

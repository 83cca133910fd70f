import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from widemargin import SVC, NuSVC, _core, training
from widemargin.calibration import stratified_folds
from widemargin.examples import prepare
from widemargin.settings import Settings


@pytest.mark.parametrize("classifier", [SVC, NuSVC])
@pytest.mark.parametrize("classes", [2, 5])
def test_log_loss_is_near_that_of_the_true_probabilities(classifier, classes, blobs):
    (X, y), (T, truth) = (blobs(1000, classes, 2, gap=2, seed=seed) for seed in (0, 1))
    model = classifier(probability=True, random_state=0).fit(X, y)
    ideal = softmax(-((T[:, :1] - 2 * np.arange(classes)) ** 2) / 2, axis=1)
    assert log_loss(truth, model.predict_proba(T)) < 1.2 * log_loss(truth, ideal)


@pytest.mark.parametrize("break_ties", [False, True])
@pytest.mark.parametrize("classes", [2, 6])
def test_probabilities_follow_predict_and_leave_it_alone(classes, break_ties, blobs):
    (X, y), (T, _) = blobs(240, classes, gap=0.5), blobs(2000, classes, gap=0.5, seed=1)
    params = {"class_weight": {0: 4}, "break_ties": break_ties}
    model = SVC(probability=True, **params).fit(X, y)
    plain = SVC(**params).fit(X, y)
    assert_array_equal(model.decision_function(T), plain.decision_function(T))
    assert_array_equal(model.predict_proba(T).argmax(axis=1), plain.predict(T))
    assert_allclose(np.exp(model.predict_log_proba(T)).sum(axis=1), 1)


def test_sigmoids_are_fitted_to_truly_held_out_values(blobs):
    X, y = blobs(200, classes=2)
    settings = Settings(C=100, gamma=1, probability=True, seed=3, tol=1e-6)
    folds = PredefinedSplit(stratified_folds(prepare(X, y, settings), 3))
    cold = cross_val_predict(
        SVC(C=100, gamma=1), X, y, cv=folds, method="decision_function"
    )
    expected = _core.fit_sigmoids(-cold[:, None], y, np.ones(200), 2, 1)
    assert_allclose(training.train(X, y, settings).calibration, expected, atol=1e-4)


def test_the_seed_decides_the_folds(blobs):
    X, y = blobs()
    slopes = [SVC(probability=True, random_state=s).fit(X, y).probA_ for s in (0, 0, 1)]
    assert_array_equal(slopes[0], slopes[1])
    assert (slopes[0] != slopes[2]).all()


def test_folds_are_stratified_and_spare_a_lone_row():
    y = np.repeat([0, 1, 2], [50, 10, 1])
    folds = stratified_folds(prepare(np.zeros((61, 1)), y, Settings()), 0)
    assert np.bincount(folds[y == 0]).tolist() == [10] * 5
    assert np.bincount(folds[y == 1]).tolist() == [2] * 5
    assert folds[-1] == -1


@pytest.mark.parametrize("model", [SVC(), NuSVC(nu=0.4)])
@pytest.mark.parametrize("counts", [[1, 1], [1, 2, 4], [3, 12]])
def test_tiny_classes_get_probabilities(model, counts, blobs):
    y = np.repeat(np.arange(len(counts)), counts)
    X = blobs(len(y), gap=0)[0] + 4 * y[:, None]
    chances = (
        model.set_params(probability=True, random_state=0).fit(X, y).predict_proba(X)
    )
    assert_allclose(chances.sum(axis=1), 1)
    assert_array_equal(chances.argmax(axis=1), model.predict(X))


def test_weights_that_sum_to_one_do_not_flatten_the_probabilities(blobs):
    X, y = blobs()
    plain = SVC(probability=True, random_state=0).fit(X, y)
    scaled = SVC(C=90, probability=True, random_state=0).fit(X, y, np.full(90, 1 / 90))
    assert_allclose(scaled.predict_proba(X), plain.predict_proba(X), atol=1e-2)


def test_a_limit_that_cuts_only_the_calibration_short_is_reported(blobs):
    X, y = blobs(300, classes=2)
    model = SVC(warm_start=True).fit(X, y)
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        model.set_params(probability=True, max_iter=2).fit(X, y)
    assert model.verify(X, y)


def test_scikit_learns_default_parameters_carry_over(blobs):
    model = SVC(probability="deprecated").fit(*blobs())
    assert not hasattr(model, "predict_proba")
    assert model.probA_.size == 0

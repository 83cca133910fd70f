"""Calibration on too few or too uneven rows still agrees with ``predict``."""

import numpy as np
import pytest
from hard_inputs import blobs, fit
from numpy.testing import assert_allclose
from widemargin import SVC, NuSVC


def imbalanced():
    X, y, T = blobs(37, rows=540)
    keep = (y == 0) | (np.arange(len(y)) < 60)
    return X[keep], y[keep], T


def three_of_twelve():
    X, _, T = blobs(38, rows=12)
    return X, (X[:, 0] >= np.sort(X[:, 0])[-3]).astype(int), T


def barely_overlapping():
    """A nu just above the least that has a margin, which some folds then lack."""
    X, y, T = blobs(133, rows=40)
    return X[:, :1], y, T[:, :1]


CASES = {
    "probability_few_rows": (SVC(gamma=0.5, C=0.1), blobs(36, rows=8, gap=6.0)),
    "probability_imbalanced": (SVC(class_weight="balanced"), imbalanced()),
    "nu_probability_small_folds": (NuSVC(nu=0.45, gamma=0.5), three_of_twelve()),
    "a row for each class": (SVC(), blobs(130, rows=3, classes=3)),
    "no signal": (SVC(), blobs(131, classes=4, gap=0)),
    "hard margin": (SVC(kernel="linear", C=np.inf), blobs(132, gap=9)),
    "folds without a margin": (NuSVC(kernel="linear", nu=0.5), barely_overlapping()),
}


@pytest.mark.parametrize("name", CASES)
def test_the_likeliest_class_is_the_predicted_one(name):
    template, (X, y, T) = CASES[name]
    plain = fit(template, X, y)
    model = fit(plain.set_params(probability=True, random_state=0), X, y)
    chances = model.predict_proba(T)
    assert chances.min() > 0
    assert_allclose(chances.sum(axis=1), 1)
    assert chances.argmax(axis=1).tolist() == model.predict(T).tolist()
    assert model.predict(T).tolist() == plain.predict(T).tolist()

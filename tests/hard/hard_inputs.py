"""Seeded inputs for the hard cases, and the assertions that they share."""

import numpy as np
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from widemargin import reference

EXACT = 1e-6


def blobs(seed, rows=200, columns=3, classes=2, gap=1.5):
    """Return overlapping unit Gaussians, their labels and 100 held-out rows."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows + 100) % classes
    X = rng.standard_normal((rows + 100, columns))
    X[:, 0] += gap * (y - (classes - 1) / 2)
    return X[:rows], y[:rows], X[rows:]


def wave(seed, rows=150):
    """Return inputs, a noisy sine of them and 100 held-out rows."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-3, 3, (rows + 100, 2))
    y = np.sin(X[:rows, 0]) + 0.1 * rng.standard_normal(rows)
    return X[:rows], y, X[rows:]


def thin(seed, rows=200):
    """Return blobs in which about half of the entries are zero."""
    X, y, T = blobs(seed, rows, columns=8)
    return X * (abs(X) > 0.7), y, T * (abs(T) > 0.7)


def sample_for(model, seed, **size):
    return (wave if type(model).__name__.endswith("SVR") else blobs)(seed, **size)


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


def output(model, X):
    return getattr(model, "decision_function", model.predict)(X)


def fit(template, X, y=None, weights=None):
    """Fit a copy. pytest makes a warning an error, so it has met its tolerance."""
    model = clone(template).fit(X, y, weights)
    assert model.verify(X, y, weights).ok
    return model


def fit_exactly(template, X, y=None, weights=None):
    model = fit(template, X, y, weights)
    comparison = reference.compare(model, X, y, weights)
    assert comparison.largest < EXACT, comparison
    return model


def assert_same_output(model, T, plain, plain_T, within=EXACT):
    expected = output(plain, plain_T)
    assert np.ptp(expected) > 0
    assert_allclose(output(model, T), expected, 0, within * abs(expected).max())

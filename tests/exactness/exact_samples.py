"""Seeded and real problems that are small enough for cvxopt."""

import numpy as np
from sklearn import datasets
from sklearn.preprocessing import normalize, scale

EXACT = 1e-6

KERNELS = {
    "linear": {"kernel": "linear"},
    "poly": {"kernel": "poly", "coef0": 1.0},
    "rbf": {"kernel": "rbf"},
    "laplacian": {"kernel": "laplacian"},
}


def overlapping(seed, rows=150, columns=6, classes=2):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    centres = normalize(rng.standard_normal((classes, columns)))
    return rng.standard_normal((rows, columns)) + centres[y] + 0.5, y


def separable(seed, rows=150, columns=6):
    X = np.random.default_rng(seed).standard_normal((rows, columns))
    side = X.sum(axis=1) - 0.5
    return X + 0.05 * np.sign(side)[:, None], (side > 0).astype(int)


def noisy_curve(seed, rows=100, columns=4):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, columns))
    return X, np.sin(X[:, 0]) + X[:, 1] / 2 + 0.2 * rng.standard_normal(rows)


def real(name, rows=250):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    X, y = X[:rows], y[:rows]
    return scale(X), scale(y) if name == "diabetes" else y


def sample_for(kind, seed):
    return noisy_curve(seed) if kind.endswith("SVR") else overlapping(seed)

"""Seeded problems over every formulation, kernel, scale, offset and kind of weight."""

from dataclasses import dataclass

import numpy as np

KINDS = ("SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM")
KERNELS = ("linear", "poly", "rbf", "laplacian", "sigmoid", "precomputed")
# These models do not depend on where the origin is.
STATIONARY = ("rbf", "laplacian")
# Features are multiples of this times a power of two, so that an offset is exact.
GRID = 2.0**-12


@dataclass
class Problem:
    kind: str
    params: dict
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None
    # What can be added to every row without changing the model; None if nothing can.
    offset: np.ndarray | None


def log_uniform(rng, low, high, size=None):
    return 10 ** rng.uniform(low, high, size)


def draw_features(rng):
    rows, columns = rng.integers(8, 70), rng.choice([1, 2, 3, 5, 10, 40])
    X = rng.standard_normal((rows, columns))
    match rng.choice(["plain", "plain", "zeros", "integers", "duplicates", "outlier"]):
        case "zeros":
            X *= rng.random(X.shape) < 0.4
        case "integers":
            X = X.round()
        case "duplicates":
            X[: rows // 4] = X[-(rows // 4) :]
        case "outlier":
            X[0] *= 30
    return (X / GRID).round() * GRID


def draw_labels(rng, signal):
    classes = rng.choice([2, 2, 3])
    ranks = signal.argsort().argsort()
    cuts = [rng.uniform(0.25, 0.75)] if classes == 2 else [0.3, 0.7]
    return np.searchsorted(np.multiply(cuts, len(signal)), ranks, "right")


def draw_weights(rng, y, classifier):
    match rng.choice(["none", "none", "counts", "spread"]):
        case "none":
            return None
        case "counts":
            weights = rng.integers(0, 4, len(y)).astype(float)
            weights[np.unique(y, return_index=True)[1] if classifier else [0, 1]] = 1
            return weights
    return log_uniform(rng, -2, 2, len(y))


def draw_kernel(rng, X, scale):
    """Return the parameters, and the size of the kernel's values."""
    kernel = str(rng.choice(KERNELS))
    squared_norm = (X**2).sum(axis=1).mean() or scale**2
    gamma = log_uniform(rng, -1.5, 1) / squared_norm
    match kernel:
        case "linear" | "precomputed":
            return {"kernel": kernel}, squared_norm
        case "poly":
            degree, coef0 = int(rng.integers(1, 5)), float(rng.choice([0, 1]))
            params = {"kernel": kernel, "gamma": gamma, "degree": degree}
            largest = gamma * (X**2).sum(axis=1).max() + coef0
            return params | {"coef0": coef0}, largest**degree or 1
        case "sigmoid":
            return {"kernel": kernel, "gamma": gamma, "coef0": rng.uniform(-1, 1)}, 1
        case "laplacian":
            return {"kernel": kernel, "gamma": np.sqrt(gamma / X.shape[1])}, 1
    return {"kernel": kernel, "gamma": gamma}, 1


def draw(seed):
    rng = np.random.default_rng(seed)
    kind, X = KINDS[seed % len(KINDS)], draw_features(rng)
    y = np.tanh(X @ rng.standard_normal(X.shape[1]))
    y += log_uniform(rng, -2, 0) * rng.standard_normal(len(X))

    scale = 2.0 ** rng.choice([0, 0, rng.integers(-30, 30)])
    X *= scale
    if rng.random() < 0.2:
        X *= 2.0 ** rng.integers(0, 7, X.shape[1])
    params, kernel_size = draw_kernel(rng, X, scale)
    if params["kernel"] == "precomputed":
        X = X @ X.T

    C = log_uniform(rng, -3, 4) / kernel_size
    classifier = kind.endswith("SVC")
    if classifier:
        y = draw_labels(rng, y)
    elif kind.endswith("SVR"):
        size = log_uniform(rng, -6, 6) if rng.random() < 0.5 else 1
        y, C = size * (y + rng.choice([0, 0, 1e6])), size * C
    weights = draw_weights(rng, y, classifier)

    if kind in ("SVC", "SVR", "NuSVR"):
        params["C"] = C
    if kind == "SVR":
        params["epsilon"] = size * rng.choice([0, 0.01, 0.1, 1])
    elif kind == "NuSVC":
        totals = np.bincount(y, weights)
        limit = 2 * totals.min() / (totals.min() + totals.max())
        params["nu"] = limit * rng.uniform(0.05, 0.99)
    elif kind != "SVC":
        params["nu"] = rng.choice([rng.uniform(0.02, 0.99), log_uniform(rng, -5, -1)])

    offset = None
    if params["kernel"] in STATIONARY:
        offset = scale * rng.integers(-9, 9, X.shape[1]) * 2.0 ** rng.integers(0, 30)
    elif params["kernel"] == "linear" and kind != "OneClassSVM":
        offset = scale * rng.integers(-9, 9, X.shape[1]) * 2.0 ** rng.integers(0, 16)
    return Problem(kind, params, X, y, weights, offset)

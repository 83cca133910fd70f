"""Held-out predictions, and LIBSVM's probability models where there are no classes."""

import math
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from widemargin.calibration import FOLDS, stratified_folds
from widemargin.examples import Examples
from widemargin.matrices import Floats
from widemargin.model import DENSITY_MARKS, Model
from widemargin.settings import Settings
from widemargin.training import nu_limit, prepare, train_on

# LIBSVM leaves residuals past this many standard deviations out of the noise's scale.
_OUTLIER_DEVIATIONS = 5
# And it gives rows beyond the outer marks this chance of being on the other side.
_LEAST_CHANCE = 0.001


def warn_if_unfinished(model: Model) -> None:
    if model.certificate is not None and model.certificate.warning:
        warnings.warn(model.certificate.warning, stacklevel=2)


def cross_validate(X: Any, y: Any, settings: Settings, count: int) -> NDArray[Any]:
    """Predict each row by a model that was trained without its fold."""
    settings = replace(settings, probability=False)
    examples = prepare(X, y, settings)
    rows = len(examples.y)
    if rows < 2:
        raise ValueError("cross-validation needs two rows or more")
    strata = examples.y if examples.n_classes else np.zeros(rows)
    everyone = Examples(X, strata, np.ones(rows))
    # A row that is alone in its class has no fold of its own, but must be held out too.
    folds = np.maximum(stratified_folds(everyone, settings.seed, min(count, rows)), 0)
    predicted = np.empty(rows, y.dtype if examples.n_classes else np.float64)
    for fold in np.unique(folds):
        held_out = folds == fold
        seen = examples.sample_weights * ~held_out
        if examples.n_classes and len(set(y[seen > 0].tolist())) < 2:
            predicted[held_out] = y[seen.argmax()]
            continue
        training = prepare(X, y, settings, seen)
        nu = (
            min(settings.nu, nu_limit(training))
            if settings.nu <= nu_limit(examples)
            else settings.nu
        )
        model = train_on(training, replace(settings, nu=nu))
        warn_if_unfinished(model)
        predicted[held_out] = model.predict(
            X[held_out], settings.n_jobs, settings.device
        )
    return predicted


def noise_scale(X: Any, y: Any, settings: Settings) -> float:
    """Return the scale of a Laplace distribution that fits the held-out residuals."""
    errors = abs(y - cross_validate(X, y, settings, FOLDS))
    deviation = math.sqrt(2) * errors.mean()
    return float(errors[errors <= _OUTLIER_DEVIATIONS * deviation].mean())


def density_marks(values: Floats) -> Floats:
    """Cut the training rows' decision values into bins, half of them on each side."""
    values = np.sort(values)
    half, outliers = DENSITY_MARKS // 2, int((values < 0).sum())
    inliers = len(values) - outliers
    if min(outliers, inliers) < half:
        raise ValueError(
            f"-b 1 needs {half} training rows on each side of the boundary, but there "
            f"are {inliers} inside and {outliers} outside"
        )
    steps = np.arange(half)
    below = values[steps * outliers // half]
    above = values[outliers - 1 + (steps + 1) * inliers // half]
    edges = np.concatenate([below, [0], above])
    return np.asarray((edges[:-1] + edges[1:]) / 2)


def inlier_chances(marks: Floats, values: Floats) -> Floats:
    """Return the chances of being normal and of being an outlier, as two columns."""
    share = np.searchsorted(marks, values, "right") / len(marks)
    normal = np.clip(share, _LEAST_CHANCE, 1 - _LEAST_CHANCE)
    return np.column_stack([normal, 1 - normal])

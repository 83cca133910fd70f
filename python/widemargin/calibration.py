"""Platt scaling: a sigmoid for each pair of classes, fitted to held-out values."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from widemargin import _core
from widemargin.errors import NotSeparableError
from widemargin.examples import Examples
from widemargin.matrices import Floats, Integers
from widemargin.resources import thread_count
from widemargin.settings import Settings

# As in LIBSVM.
FOLDS = 5
NO_FOLD = -1


def calibrate(
    examples: Examples,
    solution: _core.Solution,
    solve_fold: Callable[[Examples], _core.Solution],
    settings: Settings,
) -> Floats:
    """Return Platt's A and B for each problem.

    Both ``solution`` and the results of ``solve_fold`` must have kept their values.
    A row that cannot be held out keeps its value from the full fit.
    """
    values = np.array(solution.values)
    folds = stratified_folds(examples, settings.seed)
    for fold in range(folds.max() + 1):
        held_out = folds == fold
        weights = np.where(held_out, 0.0, examples.sample_weights)
        try:
            fitted = solve_fold(replace(examples, sample_weights=weights))
        except NotSeparableError:  # A nu that suits the data need not suit a fold.
            continue
        values[held_out] = fitted.values[held_out]
    threads = thread_count(settings.n_jobs)
    return _core.fit_sigmoids(
        values, examples.y, examples.sample_weights, examples.n_classes, threads
    )


def stratified_folds(examples: Examples, seed: int, count: int = FOLDS) -> Integers:
    """Deal each class's shuffled rows round the folds.

    A weightless row is in no fold, nor is one that is alone in its class.
    """
    classes = examples.y.astype(np.intp)
    weighted = examples.sample_weights > 0
    has_company = np.bincount(classes, weighted)[classes] > 1
    rows = np.random.default_rng(seed).permutation(
        np.flatnonzero(weighted & has_company)
    )
    rows = rows[np.argsort(classes[rows], kind="stable")]
    folds = np.full(len(classes), NO_FOLD)
    folds[rows] = np.arange(len(rows)) % count
    return folds

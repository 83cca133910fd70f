"""Platt scaling: a sigmoid for each pair of classes, fitted to held-out values."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from widemargin import _core
from widemargin.certificate import LIMITS
from widemargin.errors import NotSeparableError
from widemargin.examples import Examples
from widemargin.matrices import Integers
from widemargin.model import Model
from widemargin.resources import thread_count
from widemargin.settings import Settings

# As in LIBSVM.
FOLDS = 5
NO_FOLD = -1


def calibrate(
    model: Model,
    examples: Examples,
    solution: _core.Solution,
    solve_fold: Callable[[Examples, int], _core.Solution],
    settings: Settings,
) -> Model:
    """Return the model with a sigmoid for each problem.

    ``solve_fold`` also takes the number of problems solved so far. Its results and
    ``solution`` must have kept their values. A row that cannot be held out keeps its
    value from the full fit.
    """
    values, reports = np.array(solution.values), solution.reports.copy()
    is_limit = np.array([name in LIMITS for name in _core.STATUSES])
    folds = stratified_folds(examples, settings.seed)
    for fold in range(folds.max() + 1):
        held_out = folds == fold
        rest = replace(examples, sample_weights=examples.sample_weights * ~held_out)
        try:
            fitted = solve_fold(rest, (fold + 1) * model.n_problems)
        except NotSeparableError:  # A nu that suits the data need not suit a fold.
            continue
        values[held_out] = fitted.values[held_out]
        # An unfinished fold still remembers its held-out rows, so the user must know.
        statuses = fitted.reports["status"]
        cut_short = is_limit[statuses]
        reports["status"][cut_short] = statuses[cut_short]
    threads = thread_count(settings.n_jobs)
    sigmoids = _core.fit_sigmoids(
        values, examples.y, examples.sample_weights, examples.n_classes, threads
    )
    return replace(model, calibration=sigmoids, reports=reports)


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

"""From data and settings to a model, in steps that a search can reuse."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from widemargin import _core
from widemargin.calibration import calibrate
from widemargin.errors import NotSeparableError
from widemargin.examples import Examples, prepare
from widemargin.hard_tube import solve_hard_tube
from widemargin.kernels import Kernel, call_kernel
from widemargin.matrices import Coefficients, Floats, Integers, take_rows
from widemargin.model import Model
from widemargin.resources import cache_bytes, device_ordinal, thread_count
from widemargin.settings import Settings

__all__ = [
    "Progress",
    "Settings",
    "assemble",
    "fit_kernel",
    "nu_limit",
    "open_training_set",
    "prepare",
    "resume_from",
    "solve",
    "train",
    "train_on",
]

# Takes the problems done, the iterations and the current gap. True stops the fit.
type Progress = Callable[[int, int, float], bool | None]

# Up to here a callable kernel is asked for the whole matrix (8 MB) in a single call.
MAX_WHOLE_GRAM_ROWS = 1024

# A nu that is meant to equal its limit may exceed it by rounding.
NU_ROUNDING = 1e-12

# Free support vectors lie on a one-class boundary, where rounding would decide their
# side. Raising the intercept by this share, if far below tol, keeps them inside.
BOUNDARY_SHARE = 2.0**-38

# An error names this many rows of each class.
MAX_NAMED_ROWS = 8


def train(
    X: Any,
    y: Any,
    settings: Settings,
    sample_weight: Any = None,
    *,
    feature_names: Any = None,
    start: Model | None = None,
    progress: Progress | None = None,
) -> Model:
    """Fit a model, resuming from ``start`` if that suits the data.

    A fit that stops early still returns a model: see ``model.certificate.warning``.
    """
    examples = prepare(X, y, settings, sample_weight)
    return train_on(examples, settings, feature_names, start, progress)


def train_on(
    examples: Examples,
    settings: Settings,
    feature_names: Any = None,
    start: Model | None = None,
    progress: Progress | None = None,
) -> Model:
    """Do the rest of ``train``, after ``prepare``."""
    deadline = time.monotonic() + (settings.max_time or math.inf)
    _check_nu(examples, settings)
    kernel = fit_kernel(examples, settings)
    training_set = open_training_set(examples, kernel, settings)

    def solve_in_time(
        rows: Examples, given: Settings, **options: Any
    ) -> _core.Solution:
        if given.max_time is not None:
            given = replace(
                given, max_time=max(deadline - time.monotonic(), math.ulp(0))
            )
        return solve(training_set, rows, given, **{"progress": progress} | options)

    if settings.formulation == "epsilon_svr" and math.isinf(settings.C):
        solution, settings = solve_hard_tube(examples, settings, solve_in_time)
    else:
        resumed = resume_from(start, examples, settings)
        solution = solve_in_time(
            examples, settings, start=resumed, keep_values=settings.probability
        )
    model = assemble(solution, examples, kernel, settings, feature_names)
    if not settings.probability:
        return model

    def solve_fold(fold: Examples, problems_before: int) -> _core.Solution:
        def report(problems_done: int, iterations: int, gap: float) -> bool | None:
            assert progress is not None
            return progress(problems_before + problems_done, iterations, gap)

        return solve_in_time(
            fold,
            replace(settings, nu=min(settings.nu, nu_limit(fold))),
            start=solution,
            keep_values=True,
            exact_finish=False,
            progress=progress and report,
        )

    return calibrate(model, examples, solution, solve_fold, settings)


def fit_kernel(examples: Examples, settings: Settings) -> Kernel:
    """Settle gamma. For "scale", a row counts as often as its sample weight says."""
    gamma = settings.gamma
    if callable(settings.kernel) or settings.kernel == "precomputed":
        gamma = 0.0
    elif gamma == "auto":
        gamma = 1 / examples.n_features
    elif gamma == "scale":
        threads = thread_count(settings.n_jobs)
        variance = _core.variance(examples.X, examples.sample_weights, threads)
        gamma = 1 / (examples.n_features * variance) if variance else 1.0
        if not 0 < gamma < math.inf:
            raise ValueError(
                'gamma="scale" needs the variance of X, which is beyond float64.'
            )
    return Kernel(
        settings.kernel, float(gamma), float(settings.coef0), int(settings.degree)
    )


def open_training_set(
    examples: Examples, kernel: Kernel, settings: Settings
) -> _core.TrainingSet:
    """Hand the rows to the core, for any number of calls to ``solve``."""
    X, function = examples.X, kernel.function
    source = X
    if callable(function):

        def block(rows: Integers, columns: Integers) -> Floats:
            return call_kernel(function, take_rows(X, rows), take_rows(X, columns))

        small = len(examples.y) <= MAX_WHOLE_GRAM_ROWS
        source = call_kernel(function, X, X) if small else block
    return _core.TrainingSet(
        source,
        examples.y,
        examples.n_classes,
        kernel.to_core(),
        cache_bytes=cache_bytes(settings.cache_size),
        threads=_fit_threads(settings),
        device=device_ordinal(settings.device),
    )


def solve(
    training_set: _core.TrainingSet,
    examples: Examples,
    settings: Settings,
    **options: Any,
) -> _core.Solution:
    """Fit with the weights of ``examples``; ``options`` go to ``TrainingSet.fit``.

    A fold is ``replace(examples, sample_weights=...)``, with zeros for held-out rows.
    """
    _check_nu(examples, settings)
    formulation = _core.Formulation(
        settings.formulation,
        examples.weights,
        settings.C,
        settings.nu,
        settings.epsilon,
    )
    try:
        return training_set.fit(
            formulation,
            tol=settings.tol,
            threads=_fit_threads(settings),
            shrinking=bool(settings.shrinking),
            max_iter=settings.max_iter,
            max_time=settings.max_time or math.inf,
            **options,
        )
    except _core.ZeroMarginError as error:
        raise _explain_zero_margin(error, examples, settings) from None


def assemble(
    solution: _core.Solution,
    examples: Examples,
    kernel: Kernel,
    settings: Settings,
    feature_names: Any = None,
) -> Model:
    """Copy the support vectors out of the data, and make the model."""
    values, rows, starts = solution.coefficients
    reports = solution.reports
    is_support = np.zeros(len(examples.y), dtype=bool)
    is_support[rows] = True
    support = np.flatnonzero(is_support)
    positions = np.empty(len(examples.y), dtype=np.int64)
    positions[support] = np.arange(len(support))
    intercepts = reports["intercept"]
    if settings.formulation == "one_class":
        allowance = np.minimum(
            abs(intercepts) * BOUNDARY_SHARE, reports["tolerance"] / 16
        )
        intercepts = intercepts + allowance
    precomputed = kernel.function == "precomputed"
    return Model(
        formulation=settings.formulation,
        kernel=kernel,
        n_features=examples.n_features,
        n_rows=len(examples.y),
        support=support,
        support_vectors=np.empty((0, 0))
        if precomputed
        else take_rows(examples.X, support),
        coefficients=Coefficients(values, positions[rows], starts),
        intercepts=intercepts,
        classes=examples.classes,
        support_classes=examples.y[support].astype(np.int64)
        if examples.n_classes
        else None,
        class_weights=examples.class_weights,
        dropped_classes=examples.dropped_classes,
        C=float(settings.C),
        nu=float(settings.nu),
        epsilon=float(settings.epsilon),
        break_ties=bool(settings.break_ties),
        reports=reports,
        feature_names=feature_names,
    )


def resume_from(
    model: Model | None, examples: Examples, settings: Settings
) -> Coefficients | None:
    """Return the model's multipliers for the rows that are still there, in their class.

    A start affects only the time taken, so a model that does not suit is passed over.
    """
    if model is None or model.formulation != settings.formulation:
        return None
    if model.n_classes != examples.n_classes:
        return None
    usable = model.support < len(examples.y)
    if model.support_classes is not None:
        usable[usable] = (
            examples.y[model.support[usable]] == model.support_classes[usable]
        )
    values, columns, starts = model.coefficients
    kept = usable[columns]
    kept_before = np.concatenate([[0], np.cumsum(kept)])
    return Coefficients(values[kept], model.support[columns[kept]], kept_before[starts])


def nu_limit(examples: Examples) -> float:
    """Return the largest feasible nu: twice the smaller class's share of any pair."""
    if examples.classes is None:
        return 1.0
    totals = np.bincount(
        examples.y.astype(np.intp), examples.weights, examples.n_classes
    )
    return float(2 * totals.min() / (totals.min() + totals.max()))


def _check_nu(examples: Examples, settings: Settings) -> None:
    if settings.formulation != "nu_svc":
        return
    if settings.nu > (limit := nu_limit(examples)) * (1 + NU_ROUNDING):
        raise ValueError(
            f"The specified nu is infeasible: nu={settings.nu}, but the limit is "
            f"{limit:.12g}, twice the smaller class's share of the most uneven pair."
        )


def _fit_threads(settings: Settings) -> int:
    # A Python kernel holds the GIL, and need not be safe to call from other threads.
    return 1 if callable(settings.kernel) else thread_count(settings.n_jobs)


def _explain_zero_margin(
    error: _core.ZeroMarginError, examples: Examples, settings: Settings
) -> NotSeparableError:
    assert examples.classes is not None
    *pair, rows, weights = error.args
    rows, weights = np.asarray(rows), np.asarray(weights)
    labels = examples.classes[pair].tolist()
    sides = [examples.y[rows] == number for number in pair]
    first, second = (
        f"rows {_abridge(rows[side])} of class {label!r}"
        for side, label in zip(sides, labels, strict=True)
    )
    if settings.formulation == "nu_svc":
        cause = f"With nu={settings.nu} the classes have a zero margin"
        remedy = "Raise nu, or use a finite C instead of nu"
    else:
        cause = "The classes cannot be separated, so there is no hard margin"
        remedy = "Use a finite C, such as C=1"
    return NotSeparableError(
        f"{cause}: the convex hull of {first} meets that of {second}. {remedy}.",
        labels,
        [rows[side] for side in sides],
        [weights[side] for side in sides],
    )


def _abridge(rows: Integers) -> str:
    named = str(rows[:MAX_NAMED_ROWS].tolist())
    others = len(rows) - MAX_NAMED_ROWS
    return f"{named} and {others} more" if others > 0 else named

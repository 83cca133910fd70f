"""Check a model against its training data, without trusting the solver."""

from typing import Any

import numpy as np

from widemargin import _core
from widemargin.certificate import Certificate
from widemargin.examples import (
    Examples,
    check_column,
    check_rows,
    check_sample_weights,
    check_targets,
    number_classes,
)
from widemargin.matrices import (
    Floats,
    Matrix,
    count_rows,
    is_sparse,
    row_blocks,
    take_rows,
)
from widemargin.model import Model


def verify(
    model: Model, X: Any, y: Any, sample_weight: Any = None, n_jobs: int | None = None
) -> Certificate:
    """Recompute the certificate in float64 from the model and its training data."""
    if model.reports is None:
        raise ValueError(
            "This model does not say which training rows its support vectors are, "
            "so it cannot be verified."
        )
    examples = _training_examples(model, X, y, sample_weight)
    claims = model.reports.copy()
    claims["intercept"] = model.intercepts
    # Only the residuals found now can count against the model.
    claims["status"][claims["status"] != _status("optimal")] = _status("converged")
    values, columns, starts = model.coefficients
    reports, slacks = _core.certify(
        examples.y,
        examples.n_classes,
        _core.Formulation(
            model.formulation, examples.weights, model.C, model.nu, model.epsilon
        ),
        (values, model.support[columns], starts),
        claims,
        _own_problem_values(model, examples, n_jobs),
    )
    # Stationarity also says that w is a sum of training rows.
    if drift := _support_vector_drift(model, examples.X):
        reports["stationarity"] = np.maximum(reports["stationarity"], drift)
        reports["status"] = _status("violated")
    return Certificate(
        reports, model.classes, slacks[:, 0] if model.n_problems == 1 else slacks
    )


def _status(name: str) -> int:
    return _core.STATUSES.index(name)


def _training_examples(model: Model, X: Any, y: Any, sample_weight: Any) -> Examples:
    X = check_rows(X, model.kernel.function)
    rows = count_rows(X)
    if rows != model.n_rows:
        raise ValueError(
            f"verify needs the {model.n_rows} training rows, but X has {rows}."
        )
    weights = check_sample_weights(sample_weight, rows)
    if model.classes is None:
        return Examples(X, check_targets(y, rows, model.formulation), weights)
    labels, numbers = number_classes(check_column(y, rows, "y"))
    dropped = [] if model.dropped_classes is None else model.dropped_classes.tolist()
    known = {label: i for i, label in enumerate(model.classes.tolist())}
    known |= dict.fromkeys(dropped, -1)
    if unknown := [label for label in labels.tolist() if label not in known]:
        raise ValueError(f"y has a label that the model has not seen: {unknown[0]!r}.")
    numbers = np.array([known[label] for label in labels.tolist()])[numbers]
    y = np.maximum(numbers, 0).astype(np.float64)
    return Examples(X, y, weights * (numbers >= 0), model.classes, model.class_weights)


def _own_problem_values(model: Model, examples: Examples, n_jobs: int | None) -> Floats:
    """Return each row's decision values in the problems that its class is part of."""
    if model.n_problems == 1:
        return model.decision_values(examples.X, n_jobs)
    own = model.problem_numbers()
    blocks = (row_blocks(rows, model.n_problems) for rows in (examples.X, examples.y))
    return np.concatenate(
        [
            np.take_along_axis(
                model.decision_values(X, n_jobs), own[y.astype(np.intp)], axis=1
            )
            for X, y in zip(*blocks, strict=True)
        ]
    )


def _support_vector_drift(model: Model, X: Matrix) -> float:
    """Return how far the support vectors are from their rows, relative to them."""
    function = model.kernel.function
    if callable(function) or function == "precomputed" or not len(model.support):
        return 0.0
    pair = [model.support_vectors, take_rows(X, model.support)]
    if model.scaling is not None:
        pair[1] = model.scaling.apply(pair[1])
    if is_sparse(pair[0]) != is_sparse(pair[1]):
        pair = [rows.toarray() if is_sparse(rows) else rows for rows in pair]
    drift = abs(pair[0] - pair[1]).max()
    return float(drift / max(abs(rows).max() for rows in pair)) if drift else 0.0

"""scikit-learn's input validation, skipped where the core's own checks suffice.

Nothing here looks for NaN in ``X``: the core does, in the pass that reads the data.
"""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from widemargin.matrices import CORE_DTYPES, Matrix, is_sparse

_CONVERSION = {"accept_sparse": "csr", "dtype": CORE_DTYPES, "ensure_all_finite": False}


def _is_plain(X: Any) -> bool:
    return (
        (type(X) is np.ndarray or is_sparse(X))
        and X.ndim == 2
        and X.dtype.kind == "f"
        and 0 not in X.shape
    )


def training_rows(estimator: Any, X: Any) -> tuple[Matrix, Any]:
    """Return ``X`` as numbers, and its feature names. The estimator is not changed."""
    if _is_plain(X):
        return X, None
    if callable(estimator.kernel):
        return _kernel_rows(X), None
    notes = BaseEstimator()
    validate_data(notes, X, skip_check_array=True)
    X = check_array(X, estimator=estimator, input_name="X", **_CONVERSION)
    return X, getattr(notes, "feature_names_in_", None)


def query_rows(estimator: Any, X: Any) -> Matrix:
    """Return ``X`` as numbers, if its columns are those that the estimator knows."""
    model = estimator.model_
    if callable(model.kernel.function):
        return _kernel_rows(X)
    if model.columns is not None and model.columns.categories:
        return model.columns.encode(X) if hasattr(X, "columns") else _any_rows(X)
    if model.any_width:
        return _any_rows(X)
    named = "feature_names_in_" in vars(estimator)
    if _is_plain(X) and X.shape[1] == model.n_features and not named:
        return X
    return validate_data(estimator, X, reset=False, **_CONVERSION)


def _any_rows(X: Any) -> Matrix:
    return X if _is_plain(X) else check_array(X, input_name="X", **_CONVERSION)


def _kernel_rows(X: Any) -> Matrix:
    """Leave a callable kernel's rows as they are: they may be strings or graphs."""
    return X if hasattr(X, "shape") or isinstance(X, list) else list(X)


def targets(estimator: Any, y: Any) -> Any:
    """Return ``y`` as a flat array, or None for an estimator that has no use for it."""
    if estimator.formulation == "one_class":
        return None
    if y is None:
        name = type(estimator).__name__
        raise ValueError(f"{name} requires y to be passed, but the target y is None.")
    if type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind != "c":
        return y
    return column_or_1d(y, warn=True)

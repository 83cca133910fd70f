"""The fitted attributes: scikit-learn's layouts and signs, derived from the model.

They are computed on first use and are read-only, since an edit in place could not reach
the model. Assigning to one makes a new model, where that has a meaning.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.exceptions import NotFittedError

from widemargin import _core
from widemargin.matrices import (
    Floats,
    Integers,
    Matrix,
    as_matrix,
    is_sparse,
    read_only,
    take_rows,
)
from widemargin.model import Model


class Fitted:
    """The attribute ``derive(model)``. ``edit`` gives the model for a new value."""

    def __init__(
        self,
        derive: Callable[[Model], Any],
        edit: Callable[[Model, Any], Model] | None = None,
    ) -> None:
        self._derive, self._edit = derive, edit
        # Kept outside the estimator, so that pickles stay small and cannot go stale.
        self._values: WeakKeyDictionary[Model, Any] = WeakKeyDictionary()

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, estimator: Any, owner: type | None = None) -> Any:
        if estimator is None:
            return self
        model = self._model_of(estimator)
        if model not in self._values:
            self._values[model] = read_only(self._derive(model))
        return self._values[model]

    def __set__(self, estimator: Any, value: Any) -> None:
        if self._edit is None:
            raise AttributeError(
                f"{self._name} follows from the fit, and cannot be set."
            )
        shape = np.shape(self.__get__(estimator))
        if np.shape(value) != shape:
            raise ValueError(f"{self._name} must keep its shape, {shape}.")
        estimator.model_ = self._edit(estimator.model_, value)

    def _model_of(self, estimator: Any) -> Model:
        if not hasattr(estimator, "model_"):
            name = type(estimator).__name__
            raise NotFittedError(
                f"This {name} is not fitted yet, so it has no {self._name}."
            )
        model: Model = estimator.model_
        return model


def sign(model: Model) -> int:
    """With two classes, scikit-learn's positive side is that of the second."""
    return -1 if model.n_classes == 2 else 1


def _by_class(model: Model) -> Integers:
    """Return the order in which scikit-learn lists the support vectors."""
    if model.support_classes is None:
        return np.arange(len(model.support))
    return np.argsort(model.support_classes, kind="stable")


def _dual_cells(model: Model) -> tuple[Integers, Integers]:
    """Return where each coefficient stands in ``dual_coef_``."""
    positions = np.argsort(_by_class(model))
    return model.other_classes(), positions[model.coefficients.columns]


def _like_input(model: Model, matrix: Any) -> Matrix:
    if not is_sparse(model.support_vectors):
        return matrix.toarray()
    as_array = get_config()["sparse_interface"] == "sparray"
    return (sparse.csr_array if as_array else sparse.csr_matrix)(matrix)


def _reports(model: Model) -> Any:
    if model.reports is None:
        raise AttributeError("The model was imported, and has no record of its fit.")
    return model.reports


def support(model: Model) -> Integers:
    return model.support[_by_class(model)]


def support_vectors(model: Model) -> Matrix:
    if model.kernel.function == "precomputed":
        return model.support_vectors
    vectors = take_rows(model.support_vectors, _by_class(model))
    return (
        vectors
        if callable(model.kernel.function)
        else vectors.astype(np.float64, copy=False)
    )


def n_support(model: Model) -> Any:
    if model.support_classes is None:
        return np.array([len(model.support)], dtype=np.int32)
    return np.bincount(model.support_classes, minlength=model.n_classes).astype(
        np.int32
    )


def dual_coef(model: Model) -> Matrix:
    shape = (max(model.n_classes - 1, 1), len(model.support))
    entries = (sign(model) * model.coefficients.values, _dual_cells(model))
    return _like_input(model, sparse.coo_array(entries, shape=shape))


def intercept(model: Model) -> Floats:
    return sign(model) * model.intercepts


def coef(model: Model) -> Matrix:
    if model.kernel.function != "linear":
        raise AttributeError('coef_ exists only with kernel="linear".')
    values, columns, starts = _core.linear_weights(
        model.support_vectors, model.coefficients
    )
    shape = (model.n_problems, model.n_features)
    return _like_input(
        model, sparse.csr_array((sign(model) * values, columns, starts), shape)
    )


def multipliers(model: Model) -> Matrix:
    values, columns, starts = model.coefficients
    arrays = (abs(values), model.support[columns], starts)
    table = sparse.csr_array(arrays, (model.n_problems, model.n_rows))
    return table.toarray()[0] if model.n_problems == 1 else table


def norms(model: Model) -> Floats:
    """Return each problem's ``|w|``; NaN where an indefinite kernel leaves it none."""
    if model.certificate is not None:
        squares = model.certificate.reports["squared_norm"]
    elif model.kernel.function == "precomputed":
        raise AttributeError(
            "|w| is unknown for an imported or edited precomputed model."
        )
    else:
        squares = _squared_norms(model)
    return np.sqrt(np.where(squares < 0, np.nan, squares))


def _squared_norms(model: Model) -> Floats:
    values, columns, _ = model.coefficients
    problems = model.coefficients.problems()
    as_stored = replace(model, scaling=None)
    sums = as_stored.decision_values(model.support_vectors) - model.intercepts
    return np.bincount(problems, values * sums[columns, problems], model.n_problems)


def margin(model: Model) -> Any:
    with np.errstate(divide="ignore"):
        widths = 2 / norms(model)
    return widths.item() if model.n_problems == 1 else widths


def n_iter(model: Model) -> Any:
    counts = _reports(model)["iterations"]
    return counts.copy() if model.n_classes else counts.item()


def fit_status(model: Model) -> int:
    return int(model.certificate is not None and not model.certificate.ok)


def shape_fit(model: Model) -> tuple[int, ...]:
    return (model.n_rows, model.n_features) if model.n_features else (model.n_rows,)


def class_weight(model: Model) -> Floats:
    return (
        np.ones(model.n_classes) if model.class_weights is None else model.class_weights
    )


def sigmoids(model: Model) -> Floats:
    return np.empty((0, 2)) if model.calibration is None else model.calibration


def with_classes(model: Model, labels: Any) -> Model:
    return replace(model, classes=np.array(labels))


def with_intercept(model: Model, values: Any) -> Model:
    return model.edited(intercepts=sign(model) * np.asarray(values))


def with_support_vectors(model: Model, vectors: Any) -> Model:
    if model.kernel.function == "precomputed":
        raise AttributeError("A precomputed kernel has no support vectors to set.")
    if not callable(model.kernel.function):
        vectors = as_matrix(vectors)
    return model.edited(
        support_vectors=take_rows(vectors, np.argsort(_by_class(model)))
    )


def with_dual_coef(model: Model, matrix: Any) -> Model:
    entries = sparse.coo_array(as_matrix(matrix))
    vectors = _by_class(model)[entries.col]
    return model.with_table(sign(model) * entries.data, entries.row, vectors)

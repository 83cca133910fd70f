"""A fitted support vector machine, as a plain value."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from widemargin import _core
from widemargin.certificate import Certificate
from widemargin.columns import Columns
from widemargin.examples import check_rows
from widemargin.kernels import KERNEL_NAMES, Kernel, call_kernel
from widemargin.matrices import (
    CORE_DTYPES,
    Coefficients,
    Floats,
    Integers,
    Matrix,
    count_rows,
    is_sparse,
    is_valid_csr,
    read_only,
    row_blocks,
)
from widemargin.resources import device_ordinal, thread_count
from widemargin.scaling import Scaling
from widemargin.settings import CLASSIFIERS, FORMULATIONS, FormulationName

# A prediction of fewer multiply-adds ends before a second thread could start.
MIN_THREADED_WORK = 1 << 18

# As in LIBSVM, a one-class model's probability moves in this many steps.
DENSITY_MARKS = 10

_ARRAY_DTYPES = {
    "support": np.int64,
    "intercepts": np.float64,
    "classes": None,
    "support_classes": np.int64,
    "class_weights": np.float64,
    "dropped_classes": None,
    "calibration": np.float64,
    "density_marks": np.float64,
    "reports": None,
    "feature_names": object,
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """Everything that a fit found. It is immutable, and checked when it is made.

    There is one *problem* for each pair of classes ``(i, j)``, ``i < j``, in
    lexicographic order, or a single problem when there are no classes. Its decision
    value is ``sum(coefficient * K) + intercept``; a positive one votes for class ``i``.

    Attributes
    ----------
    formulation : str
        One of ``FORMULATIONS``.
    kernel : Kernel
    n_features : int
        The width of an input row; with a precomputed kernel, the training rows.
    n_rows : int
        How many rows it was trained on.
    support : ndarray
        The training row of each support vector.
    support_vectors : ndarray or CSR matrix
        Of shape (0, 0) for a precomputed kernel; any sequence for a callable one.
    coefficients : Coefficients
        The signed multipliers, as problems x support vectors.
    intercepts : ndarray of shape (problems,)
    classes : ndarray or None
        The labels, of any type and in any order.
    support_classes : ndarray or None
        Each support vector's position in ``classes``.
    class_weights, dropped_classes : ndarray or None
        The weight of each of ``classes``, and the labels that had no weight.
    C, nu, epsilon : float
        The formulation's parameters, for verification.
    break_ties : bool
        Whether a tied vote goes to the most confident class instead of the first.
    calibration : ndarray of shape (problems, 2) or None
        Platt's A and B: class ``i`` has the chance ``1 / (1 + exp(A * value + B))``.
    reports : structured ndarray of shape (problems,) or None
        The core's certificates. A model from another library has none.
    feature_names : ndarray of str or None
    scaling : Scaling or None
        Applied to every input row. The support vectors are already scaled.
    columns : Columns or None
        The table that it was trained on, if a command read one.
    noise_scale, density_marks : float or None, ndarray or None
        LIBSVM's probability models for regression and for one class.
    zero_based : bool
        Whether column 0 is index 0, not 1, in LIBSVM's files.
    any_width : bool
        Whether ``n_features`` is only a lower bound, as LIBSVM's model files leave it.
    """

    formulation: FormulationName
    kernel: Kernel
    n_features: int
    n_rows: int
    support: Integers
    support_vectors: Matrix
    coefficients: Coefficients
    intercepts: Floats
    classes: NDArray[Any] | None = None
    support_classes: Integers | None = None
    class_weights: Floats | None = None
    dropped_classes: NDArray[Any] | None = None
    C: float = 1.0
    nu: float = 0.5
    epsilon: float = 0.1
    break_ties: bool = False
    calibration: Floats | None = None
    reports: NDArray[np.void] | None = None
    feature_names: NDArray[Any] | None = None
    scaling: Scaling | None = None
    columns: Columns | None = None
    noise_scale: float | None = None
    density_marks: Floats | None = None
    zero_based: bool = False
    any_width: bool = False

    def __post_init__(self) -> None:
        try:
            self._lock_arrays()
            self._check()
        except (
            ValueError,
            TypeError,
            AttributeError,
            IndexError,
            OverflowError,
        ) as error:
            raise ValueError(f"The model is damaged: {error}") from error

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()

    @property
    def n_classes(self) -> int:
        return 0 if self.classes is None else len(self.classes)

    @property
    def n_problems(self) -> int:
        return count_problems(self.n_classes)

    @cached_property
    def certificate(self) -> Certificate | None:
        """What the fit proved; None for a model that was imported or edited."""
        if self.reports is None or np.isnan(self.reports["violation"]).all():
            return None
        return Certificate(self.reports, self.classes)

    def edited(self, **changes: Any) -> "Model":
        """Return a changed copy. It has no certificate, but can be verified."""
        if self.reports is not None:
            changes["reports"] = self.reports.copy()
            changes["reports"]["violation"] = np.nan
        return replace(self, **changes)

    def other_classes(self) -> Integers:
        """Return which of its vector's other classes each coefficient is against."""
        vectors = self.coefficients.columns
        if self.support_classes is None:
            return np.zeros_like(vectors)
        problems = self.coefficients.problems()
        first, second = (side[problems] for side in np.triu_indices(self.n_classes, 1))
        return np.where(self.support_classes[vectors] == first, second - 1, first)

    def with_table(
        self, values: Floats, others: Integers, vectors: Integers
    ) -> "Model":
        """Return a copy with new coefficients, placed as ``other_classes`` counts."""
        problems = np.zeros_like(others)
        if self.support_classes is not None:
            problems = self.problem_numbers()[self.support_classes[vectors], others]
        order = np.lexsort((vectors, problems))
        starts = np.searchsorted(problems[order], np.arange(self.n_problems + 1))
        return self.edited(
            coefficients=Coefficients(values[order], vectors[order], starts)
        )

    def problem_numbers(self) -> Integers:
        """Return the problem of each class against the ``r``-th of the others."""
        count = self.n_classes
        table = np.zeros((count, count), dtype=np.int64)
        table[np.triu_indices(count, 1)] = np.arange(self.n_problems)
        table += table.T
        return table[~np.eye(count, dtype=bool)].reshape(count, count - 1)

    def decision_values(
        self, X: Any, n_jobs: int | None = None, device: str = "cpu"
    ) -> Floats:
        """Return the decision values as rows x problems."""
        return self._apply(self._predictor(device).decision_values, X, n_jobs, width=0)

    def class_scores(
        self, X: Any, n_jobs: int | None = None, device: str = "cpu"
    ) -> Floats:
        """Return each class's votes, plus less than a third for its confidence."""
        predictor = self._predictor(device)

        def score(block: Matrix, threads: int) -> Floats:
            values = predictor.decision_values(block, threads)
            return _core.class_scores(values, self.n_classes, threads)

        return self._apply(score, X, n_jobs, self.n_problems)

    def predict(
        self, X: Any, n_jobs: int | None = None, device: str = "cpu"
    ) -> NDArray[Any]:
        """Return labels, targets, or +1 for an inlier and -1 for an outlier."""
        if self.classes is None:
            values = self.decision_values(X, n_jobs, device)[:, 0]
            return (
                np.where(values >= 0, 1, -1)
                if self.formulation == "one_class"
                else values
            )
        if self.break_ties and len(self.classes) > 2:
            winners = self.class_scores(X, n_jobs, device).argmax(axis=1)
        else:
            winners = self._apply(self._predictor(device).vote, X, n_jobs, width=0)
        labels: NDArray[Any] = self.classes[winners]
        return labels

    def probabilities(
        self,
        X: Any,
        n_jobs: int | None = None,
        device: str = "cpu",
        *,
        follow_vote: bool = True,
    ) -> Floats:
        """Return rows x classes chances, of which the predicted class has the best.

        Without ``follow_vote`` they are LIBSVM's, which near a boundary may disagree.
        """
        calibration, predictor = self.calibration, self._predictor(device)
        if calibration is None or self.classes is None:
            raise ValueError("The model was trained without probabilities.")

        def couple(block: Matrix, threads: int) -> Floats:
            values = predictor.decision_values(block, threads)
            return _core.class_probabilities(
                values,
                self.n_classes,
                calibration,
                self.break_ties,
                threads,
                follow_vote,
            )

        return self._apply(couple, X, n_jobs, self.n_problems)

    def _apply[T: np.generic](
        self,
        compute: Callable[[Matrix, int], NDArray[T]],
        X: Any,
        n_jobs: int | None,
        width: int,
    ) -> NDArray[T]:
        """Run ``compute``, which needs ``width`` scratch values a row, over ``X``."""
        function = self.kernel.function
        X = check_rows(X, function)
        if callable(function):
            blocks = row_blocks(X, max(width, len(self.support)))
            inputs = (
                call_kernel(function, rows, self.support_vectors) for rows in blocks
            )
            return np.concatenate([compute(K, thread_count(n_jobs)) for K in inputs])
        rows, columns = X.shape
        if columns != self.n_features:
            raise ValueError(
                f"X has {columns} columns, but the model takes {self.n_features}."
            )
        work = rows * (len(self.support) * columns + len(self.coefficients.values))
        threads = 1 if work < MIN_THREADED_WORK else thread_count(n_jobs)
        if (scaling := self.scaling) is not None:
            inputs = (
                scaling.apply(part)
                for part in row_blocks(X, max(width, scaling.scratch(X)))
            )
            return np.concatenate([compute(block, threads) for block in inputs])
        if width == 0 or rows == 1:
            return compute(X, threads)
        return np.concatenate(
            [compute(block, threads) for block in row_blocks(X, width)]
        )

    @cached_property
    def _predictors(self) -> dict[str, _core.Predictor]:
        return {}

    def _predictor(self, device: str) -> _core.Predictor:
        if device not in self._predictors:
            if callable(self.kernel.function):
                vectors = np.arange(len(self.support))
            elif self.kernel.function == "precomputed":
                vectors = self.support
            else:
                vectors = self.support_vectors
            self._predictors[device] = _core.Predictor(
                vectors,
                self.coefficients,
                self.intercepts,
                self.n_classes,
                self.kernel.to_core(),
                device_ordinal(device),
            )
        return self._predictors[device]

    def _lock_arrays(self) -> None:
        state = vars(self)
        for name, dtype in _ARRAY_DTYPES.items():
            if (array := getattr(self, name)) is not None:
                state[name] = read_only(np.asarray(array, dtype, order="C"))
        arrays = zip(self.coefficients, (np.float64, np.int64, np.int64), strict=True)
        state["coefficients"] = Coefficients(
            *(read_only(np.asarray(array, dtype, order="C")) for array, dtype in arrays)
        )
        state["support_vectors"] = read_only(self.support_vectors)

    def _check(self) -> None:
        problems, vectors, classes = self.n_problems, len(self.support), self.n_classes
        function = self.kernel.function
        _require(self.formulation in FORMULATIONS, "formulation")
        _require(callable(function) or function in KERNEL_NAMES, "kernel")
        _require(_is_index(self.support, vectors, self.n_rows), "support rows")
        _require(self._has_valid_vectors(), "support vectors")
        _require(is_valid_csr(*self.coefficients, (problems, vectors)), "coefficients")
        _require(np.isfinite(self.coefficients.values).all(), "coefficients")
        _require(_is_finite(self.intercepts, (problems,)), "intercepts")
        if self.formulation in CLASSIFIERS:
            _require(classes >= 2 and np.ndim(np.asarray(self.classes)) == 1, "classes")
            _require(
                _is_index(self.support_classes, vectors, classes), "support classes"
            )
        else:
            _require(self.classes is None and self.calibration is None, "classes")
        if self.class_weights is not None:
            _require(_is_finite(self.class_weights, (classes,)), "class weights")
        if self.calibration is not None:
            _require(_is_finite(self.calibration, (problems, 2)), "calibration")
        if self.reports is not None:
            statuses = self.reports["status"]
            _require(_is_index(statuses, problems, len(_core.STATUSES)), "certificate")
        if self.feature_names is not None:
            _require(self.feature_names.shape == (self.n_features,), "feature names")
        if self.scaling is not None:
            _require(self.scaling.suits(self.n_features), "scaling")
        if self.columns is not None:
            _require(self.columns.n_features == self.n_features, "columns")
        if self.density_marks is not None:
            _require(_is_finite(self.density_marks, (DENSITY_MARKS,)), "density marks")

    def _has_valid_vectors(self) -> bool:
        X, shape = self.support_vectors, (len(self.support), self.n_features)
        if self.kernel.function == "precomputed":
            return self.n_features == self.n_rows
        if is_sparse(X) and not is_valid_csr(X.data, X.indices, X.indptr, X.shape):
            return False
        if callable(self.kernel.function):
            return count_rows(X) == len(self.support)
        return bool(X.shape == shape and X.dtype in CORE_DTYPES)


def count_problems(classes: int) -> int:
    return max(classes * (classes - 1) // 2, 1)


def _require(holds: Any, part: str) -> None:
    if not holds:
        raise ValueError(f"it has inconsistent {part}.")


def _is_index(array: Any, length: int, limit: int) -> bool:
    return bool(array.shape == (length,) and ((array >= 0) & (array < limit)).all())


def _is_finite(array: Floats, shape: tuple[int, ...]) -> bool:
    return array.shape == shape and bool(np.isfinite(array).all())

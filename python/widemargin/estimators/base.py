"""What the five estimators share."""

import warnings
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.callback import CallbackSupportMixin, with_callbacks
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from widemargin.calibration import FOLDS
from widemargin.certificate import Certificate
from widemargin.estimators import attributes, inputs
from widemargin.estimators.attributes import Fitted
from widemargin.estimators.monitor import Monitor
from widemargin.examples import Examples, prepare
from widemargin.files.models import export_libsvm, save_estimator
from widemargin.files.streams import FilePath
from widemargin.kernels import KernelFunction
from widemargin.matrices import Floats, as_matrix
from widemargin.model import Model, count_problems
from widemargin.progress import ProgressBar
from widemargin.settings import FormulationName, Settings
from widemargin.training import train_on
from widemargin.verification import verify
from widemargin.widths import match_widths

PARAMETERS = """kernel : str or callable, default="rbf"
        "linear", "poly", "rbf", "sigmoid", "laplacian" or "precomputed". A callable
        takes two sets of rows, and returns the block of their kernel values.
    degree : int, default=3
        The power of the "poly" kernel.
    gamma : "scale", "auto" or float, default="scale"
        The kernel's scale. "scale" is ``1 / (n_features * X.var())``, with rows counted
        by their sample weights, and "auto" is ``1 / n_features``.
    coef0 : float, default=0.0
        The constant in the "poly" and "sigmoid" kernels.
    tol : float, default=1e-3
        The largest KKT violation to accept. It tightens on problems of a small scale.
    shrinking : bool, default=True
        Whether to set aside rows that seem settled. This affects only the speed.
    cache_size : "auto" or float, default="auto"
        The most megabytes to spend on kernel values; "auto" is a quarter of the memory.
    max_iter : int, default=-1
        The most iterations for each problem, or -1 for no limit.
    max_time : float or None, default=None
        The most seconds for the fit.
    warm_start : bool, default=False
        Whether to resume from the multipliers of the last fit.
    n_jobs : int or None, default=None
        The threads to use; None and -1 are all that the process may. The model is the
        same for any number.
    device : str, default="cpu"
        "cpu", "cuda", or a numbered GPU such as "cuda:1".
    verbose : bool, default=False
        Whether to show a progress bar."""

ATTRIBUTES = """certificate_ : Certificate
        The status, objectives, duality gap and KKT residuals of the fit.
    multipliers_ : ndarray of shape (n_samples,)
        The Lagrange multiplier of each training row, never negative. With more than two
        classes, a sparse array of shape (n_pairs, n_samples).
    support_, support_vectors_, n_support_ : ndarray
        The support vectors' row numbers, values and count, class by class.
    dual_coef_ : ndarray of shape (max(n_classes - 1, 1), n_SV)
        Their signed multipliers. It is sparse if ``X`` was.
    coef_ : ndarray of shape (n_problems, n_features)
        The weights w, for the linear kernel only. It is sparse if ``X`` was.
    intercept_ : ndarray of shape (n_problems,)
        The bias b.
    gamma_ : float
        The gamma that was used.
    n_iter_ : int, or ndarray of shape (n_pairs,) for a classifier
        The iterations taken.
    fit_status_ : int
        0 if the fit met its tolerance, otherwise 1.
    n_features_in_, feature_names_in_, shape_fit_
        The width, column names (if any) and shape of the training data.
    model_ : widemargin.model.Model
        The value that the other attributes derive from."""

_SETTINGS = tuple(field.name for field in fields(Settings))
_SWITCHES = ("shrinking", "warm_start", "verbose", "probability", "break_ties")


@dataclass(kw_only=True, eq=False, repr=False)
class BaseSVM(CallbackSupportMixin, BaseEstimator):  # type: ignore[misc]
    """The parameters, attributes and methods that do not depend on the formulation."""

    formulation: ClassVar[FormulationName]

    kernel: str | KernelFunction = "rbf"
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 0.0
    tol: float = 1e-3
    shrinking: bool = True
    cache_size: float | str = "auto"
    max_iter: int = -1
    max_time: float | None = None
    warm_start: bool = False
    n_jobs: int | None = None
    device: str = "cpu"
    verbose: bool = False

    certificate_ = Fitted(lambda model: model.certificate)
    multipliers_ = Fitted(attributes.multipliers)
    support_ = Fitted(attributes.support)
    support_vectors_ = Fitted(
        attributes.support_vectors, attributes.with_support_vectors
    )
    n_support_ = Fitted(attributes.n_support)
    dual_coef_ = Fitted(attributes.dual_coef, attributes.with_dual_coef)
    coef_ = Fitted(attributes.coef)
    intercept_ = Fitted(attributes.intercept, attributes.with_intercept)
    gamma_ = Fitted(lambda model: model.kernel.gamma)
    n_iter_ = Fitted(attributes.n_iter)
    fit_status_ = Fitted(attributes.fit_status)
    shape_fit_ = Fitted(attributes.shape_fit)
    _norms = Fitted(attributes.norms)

    @classmethod
    def from_model(cls, model: Model, **params: Any) -> Self:
        """Wrap a model in a fitted estimator.

        Parameters
        ----------
        model : widemargin.model.Model
            A model of this estimator's formulation.
        **params
            Parameters for the estimator. The rest come from the model, or are defaults.

        Returns
        -------
        estimator
        """
        if model.formulation != cls.formulation:
            raise ValueError(f"{cls.__name__} cannot hold a {model.formulation} model.")
        known = vars(model) | vars(model.kernel)
        known |= {
            "kernel": model.kernel.function,
            "probability": model.calibration is not None,
        }
        names = known.keys() & cls._get_param_names()
        estimator = cls(**{name: known[name] for name in names} | params)
        estimator._hold(model)
        return estimator

    @with_callbacks  # type: ignore[untyped-decorator]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on ``X`` and ``y``. If this fails, the estimator stays as it was.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows; for a precomputed kernel, their (n_samples, n_samples) matrix.
        y : array-like of shape (n_samples,)
            The labels or targets.
        sample_weight : array-like of shape (n_samples,), default=None
            How often each row counts. Zero drops it.

        Returns
        -------
        self
        """
        settings = self._settings()
        X, feature_names = inputs.training_rows(self, X)
        y = inputs.targets(self, y)
        examples = prepare(X, y, settings, sample_weight)
        self._check_examples(examples)
        start = getattr(self, "model_", None) if self.warm_start else None
        with ExitStack() as stack:
            bar = None
            if self.verbose:
                fits = 1 + FOLDS * settings.probability
                problems = fits * count_problems(examples.n_classes)
                bar = ProgressBar(type(self).__name__, problems, settings.tol)
                stack.enter_context(closing(bar))
            monitor = Monitor(self, X, y, sample_weight, bar)
            model = train_on(examples, settings, feature_names, start, monitor)
            self._hold(model)
            monitor.finish(model)
        self._warn_if_unfinished(self.certificate_)
        return self

    def verify(self, X: Any, y: Any = None, sample_weight: Any = None) -> Certificate:
        """Check the model against its training data, in float64, without the solver.

        Parameters
        ----------
        X, y, sample_weight
            As they were given to ``fit``.

        Returns
        -------
        Certificate
            True if the model meets its tolerance. Its ``slacks`` has each row's slack.
        """
        X = self._rows(X)
        return verify(
            self.model_, X, inputs.targets(self, y), sample_weight, self.n_jobs
        )

    def save(self, path: FilePath) -> None:
        """Write the fitted estimator, for ``widemargin.load``. No pickle is used.

        Parameters
        ----------
        path : str or path-like
            A file that is there stays whole until the new one is complete.
        """
        check_is_fitted(self)
        save_estimator(path, self.model_, self.get_params(deep=False))

    def save_libsvm(self, path: FilePath, *, zero_based: bool | None = None) -> None:
        """Write the model in LIBSVM's format, if that can hold it.

        Parameters
        ----------
        path : str or path-like
        zero_based : bool, optional
            Whether column 0 becomes index 0. By default it becomes index 1, unless the
            model came from zero-based files.
        """
        check_is_fitted(self)
        export_libsvm(path, self.model_, zero_based)

    def __sklearn_is_fitted__(self) -> bool:
        return "model_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags

    def _settings(self, **overrides: Any) -> Settings:
        given = {name: getattr(self, name) for name in _SETTINGS if hasattr(self, name)}
        given |= overrides
        for name in _SWITCHES:
            value = given.get(name, getattr(self, name, False))
            if not isinstance(value, int | np.bool | Integral):
                raise ValueError(f"{name} must be True or False, not {value!r}.")
        return Settings(**given)

    def _check_examples(self, examples: Examples) -> None:
        """Apply scikit-learn's rules for targets, beyond those of ``prepare``."""

    def _hold(self, model: Model) -> None:
        self.model_ = model
        self.__dict__.pop("n_features_in_", None)
        self.__dict__.pop("feature_names_in_", None)
        if model.n_features:
            self.n_features_in_ = model.n_features
        if model.feature_names is not None:
            self.feature_names_in_ = model.feature_names

    def _warn_if_unfinished(self, certificate: Certificate) -> None:
        if (message := certificate.warning) is None:
            return
        if certificate.status == "iteration_limit":
            # Programs filter this warning by scikit-learn's opening words.
            _, figures = message.split(". ", 1)
            message = f"Solver terminated early (max_iter={self.max_iter}). {figures}"
        warnings.warn(message, ConvergenceWarning, stacklevel=4)

    def _rows(self, X: Any) -> Any:
        if "model_" not in vars(self):
            check_is_fitted(self)
        return inputs.query_rows(self, X)

    def _ask[T](self, method: Callable[[Model, Any, int | None, str], T], X: Any) -> T:
        X, model = self._rows(X), self.model_
        if model.any_width:
            model, X = match_widths(model, as_matrix(X))
        return method(model, X, self.n_jobs, self.device)

    def _decision_values(self, X: Any) -> Floats:
        """Return the problems' decision values, with scikit-learn's shape and sign."""
        values = self._ask(Model.decision_values, X)
        if values.shape[1] > 1:
            return values
        return attributes.sign(self.model_) * values[:, 0]

    def _distances(self, X: Any) -> Floats:
        values = self._decision_values(X)
        with np.errstate(divide="ignore", invalid="ignore"):
            values /= self._norms
        return values

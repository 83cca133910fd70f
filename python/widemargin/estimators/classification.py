"""Support vector classifiers."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if

from widemargin.estimators import attributes
from widemargin.estimators.attributes import Fitted
from widemargin.estimators.base import ATTRIBUTES, PARAMETERS, BaseSVM
from widemargin.examples import Examples
from widemargin.matrices import Floats
from widemargin.model import Model
from widemargin.settings import Settings

# Below this, a class for every other row is no sign of a mistaken target.
MIN_ROWS_TO_DOUBT_LABELS = 21

_SECTIONS = f"""{PARAMETERS}
    class_weight : dict, "balanced" or None, default=None
        A factor on the weights of each class's rows. "balanced" gives every class the
        same total. A class of zero weight is left out of the model.
    probability : bool, default=False
        Whether to calibrate ``predict_proba`` by five-fold cross-validation.
    random_state : int, RandomState or None, default=None
        Draws those folds.
    decision_function_shape : {{"ovr", "ovo"}}, default="ovr"
        Whether ``decision_function`` has a column for each class or for each pair.
    break_ties : bool, default=False
        Whether a tied vote goes to the most confident class instead of the first.

    Attributes
    ----------
    classes_, class_weight_ : ndarray of shape (n_classes,)
        The labels and their weights.
    margin_ : float, or ndarray of shape (n_pairs,)
        The margin's width, ``2 / |w|``, in the kernel's feature space.
    probA_, probB_ : ndarray of shape (n_pairs,)
        The slope and offset of each pair's sigmoid; empty without ``probability``.
    {ATTRIBUTES}"""


@dataclass(kw_only=True, eq=False, repr=False)
class BaseClassifier(ClassifierMixin, BaseSVM):  # type: ignore[misc]
    """One problem for each pair of classes, and a vote among them."""

    class_weight: Mapping[Any, float] | str | None = None
    probability: bool | str = False
    random_state: Any = None
    decision_function_shape: str = "ovr"
    break_ties: bool = False

    classes_ = Fitted(lambda model: model.classes, attributes.with_classes)
    class_weight_ = Fitted(attributes.class_weight)
    margin_ = Fitted(attributes.margin)
    probA_ = Fitted(lambda model: attributes.sigmoids(model)[:, 0])
    probB_ = Fitted(lambda model: attributes.sigmoids(model)[:, 1])

    def predict(self, X: Any) -> NDArray[Any]:
        """Classify rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            For a precomputed kernel, of shape (n_samples, n_training_samples).

        Returns
        -------
        ndarray of shape (n_samples,)
            The label that wins the most pairs.
        """
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError(
                'break_ties must be False with decision_function_shape="ovo".'
            )
        return self._ask(Model.predict, X)

    def decision_function(self, X: Any) -> Floats:
        """Evaluate ``w . x + b``.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,), (n_samples, n_classes) or (n_samples, n_pairs)
            With two classes, positive for the second. With more, "ovr" gives each
            class's votes plus a fraction for confidence, and "ovo" gives each pair's
            value, positive for its first class.
        """
        if self.decision_function_shape == "ovr" and len(self.classes_) > 2:
            return self._ask(Model.class_scores, X)
        return self._decision_values(X)

    def distance(self, X: Any) -> Floats:
        """Measure the signed distance to the boundary, in the kernel's feature space.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_pairs)
            Each pair's decision value over its ``|w|``.
        """
        return self._distances(X)

    def _wants_probabilities(self) -> bool:
        # "deprecated" is scikit-learn's default, and arrives with its get_params().
        return bool(self.probability) and self.probability != "deprecated"

    @available_if(_wants_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """Estimate each class's probability. This needs ``probability=True``.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``. The likeliest class is the predicted one.
        """
        if not len(self.probA_):
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False."
            )
        return self._ask(Model.probabilities, X)

    @available_if(_wants_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Floats:
        """Return the logarithm of ``predict_proba(X)``.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        probabilities: Floats = self.predict_proba(X)
        return np.log(probabilities)

    def _settings(self, **overrides: Any) -> Settings:
        if (shape := self.decision_function_shape) not in ("ovr", "ovo"):
            raise ValueError(
                f"decision_function_shape must be ovr or ovo, not {shape!r}."
            )
        if self._wants_probabilities():
            overrides["seed"] = check_random_state(self.random_state).randint(2**31 - 1)
        elif self.probability == "deprecated":
            overrides["probability"] = False
        return super()._settings(**overrides)

    def _check_examples(self, examples: Examples) -> None:
        assert examples.classes is not None
        labels, rows = examples.classes.tolist(), len(examples.y)
        if any(isinstance(label, float) and not label.is_integer() for label in labels):
            raise ValueError(
                "Unknown label type: continuous. A classifier needs classes in y; "
                "SVR and NuSVR fit numbers."
            )
        if rows >= MIN_ROWS_TO_DOUBT_LABELS and len(labels) > rows / 2:
            warnings.warn(
                f"y has {len(labels)} classes in {rows} rows. Is it a numeric target?",
                stacklevel=4,
            )


@dataclass(kw_only=True, eq=False, repr=False)
class SVC(BaseClassifier):
    __doc__ = f"""A support vector classifier with a soft or a hard margin.

    Parameters
    ----------
    C : float, default=1.0
        The price of a unit of slack. ``math.inf`` is a hard margin, for which classes
        that cannot be separated raise ``NotSeparableError``.
    {_SECTIONS}

    Examples
    --------
    >>> from widemargin import SVC
    >>> SVC(kernel="linear").fit([[0, 0], [2, 0]], ["no", "yes"]).margin_
    2.0
    """

    formulation = "c_svc"

    C: float = 1.0


@dataclass(kw_only=True, eq=False, repr=False)
class NuSVC(BaseClassifier):
    __doc__ = f"""A support vector classifier that is tuned by a share of the rows.

    Parameters
    ----------
    nu : float, default=0.5
        At most this share of the rows violates the margin, and at least this share are
        support vectors. Its limit is twice the smaller class's share of any pair.
    {_SECTIONS}
    """

    formulation = "nu_svc"

    nu: float = 0.5

"""Novelty detection."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin

from widemargin.estimators import attributes
from widemargin.estimators.attributes import Fitted
from widemargin.estimators.base import ATTRIBUTES, PARAMETERS, BaseSVM
from widemargin.matrices import Floats, Integers
from widemargin.model import Model


@dataclass(kw_only=True, eq=False, repr=False)
class OneClassSVM(OutlierMixin, BaseSVM):  # type: ignore[misc]
    __doc__ = f"""A boundary round most of the rows, for finding outliers.

    Parameters
    ----------
    nu : float, default=0.5
        At most this share of the rows lies outside, and at least this share are support
        vectors.
    {PARAMETERS}

    Attributes
    ----------
    offset_ : ndarray of shape (1,)
        ``score_samples`` less ``decision_function``; the negative of ``intercept_``.
    {ATTRIBUTES}
    """

    formulation = "one_class"

    nu: float = 0.5

    offset_ = Fitted(
        lambda model: -model.intercepts,
        lambda model, offset: attributes.with_intercept(model, np.negative(offset)),
    )

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the boundary of ``X``. If this fails, the estimator stays as it was.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows; for a precomputed kernel, their (n_samples, n_samples) matrix.
        y : ignored
        sample_weight : array-like of shape (n_samples,), default=None
            How often each row counts. Zero drops it.

        Returns
        -------
        self
        """
        super().fit(X, None, sample_weight)
        return self

    def predict(self, X: Any) -> Integers:
        """Tell inliers from outliers.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            For a precomputed kernel, of shape (n_samples, n_training_samples).

        Returns
        -------
        ndarray of shape (n_samples,)
            +1 inside or on the boundary, and -1 outside.
        """
        return self._ask(Model.predict, X)

    def decision_function(self, X: Any) -> Floats:
        """Evaluate ``w . x + b``, which is negative for outliers.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self._decision_values(X)

    def score_samples(self, X: Any) -> Floats:
        """Evaluate ``w . x``, which is higher for more usual rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self.decision_function(X) - self.model_.intercepts

    def distance(self, X: Any) -> Floats:
        """Measure the signed distance to the boundary, in the kernel's feature space.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
            The decision value over ``|w|``.
        """
        return self._distances(X)

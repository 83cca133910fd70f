"""Support vector regression."""

from dataclasses import dataclass
from typing import Any

from sklearn.base import RegressorMixin

from widemargin.estimators.base import ATTRIBUTES, PARAMETERS, BaseSVM
from widemargin.matrices import Floats
from widemargin.model import Model

_SECTIONS = f"""C : float, default=1.0
        The price of a unit of error outside the tube. For ``SVR``, ``math.inf`` keeps
        every target inside, or raises a ``ValueError``.
    {PARAMETERS}

    Attributes
    ----------
    {ATTRIBUTES}"""


@dataclass(kw_only=True, eq=False, repr=False)
class BaseRegressor(RegressorMixin, BaseSVM):  # type: ignore[misc]
    """The flattest function whose tube holds the targets, or nearly."""

    C: float = 1.0

    def predict(self, X: Any) -> Floats:
        """Estimate the targets of rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            For a precomputed kernel, of shape (n_samples, n_training_samples).

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self._ask(Model.predict, X)


@dataclass(kw_only=True, eq=False, repr=False)
class SVR(BaseRegressor):
    __doc__ = f"""Support vector regression with a tube of a given width.

    Parameters
    ----------
    epsilon : float, default=0.1
        Errors up to this size cost nothing.
    {_SECTIONS}
    """

    formulation = "epsilon_svr"

    epsilon: float = 0.1


@dataclass(kw_only=True, eq=False, repr=False)
class NuSVR(BaseRegressor):
    __doc__ = f"""Support vector regression that finds the width of its tube.

    Parameters
    ----------
    nu : float, default=0.5
        At most this share of the rows lies outside the tube, and at least this share
        are support vectors.
    {_SECTIONS}
    """

    formulation = "nu_svr"

    nu: float = 0.5

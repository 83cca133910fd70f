"""The scikit-learn estimators. Each wraps a ``Model``."""

from typing import Any

from widemargin.estimators.base import BaseSVM
from widemargin.estimators.classification import SVC, NuSVC
from widemargin.estimators.one_class import OneClassSVM
from widemargin.estimators.regression import SVR, NuSVR
from widemargin.model import Model

__all__ = ["SVC", "SVR", "BaseSVM", "NuSVC", "NuSVR", "OneClassSVM", "from_model"]

_BY_FORMULATION = {
    kind.formulation: kind for kind in (SVC, NuSVC, OneClassSVM, SVR, NuSVR)
}


def from_model(model: Model, **params: Any) -> BaseSVM:
    """Return a fitted estimator of the class that suits ``model``."""
    return _BY_FORMULATION[model.formulation].from_model(model, **params)

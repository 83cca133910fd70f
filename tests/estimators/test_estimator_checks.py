"""scikit-learn's checks of the estimator conventions."""

from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)
from widemargin import SVC, SVR, NuSVC, NuSVR, OneClassSVM

ESTIMATORS = [SVC(), NuSVC(), SVR(), NuSVR(), OneClassSVM()]


@parametrize_with_checks(ESTIMATORS)
def test_check_estimator(estimator, check):
    check(estimator)


def test_column_names(kind):
    check_dataframe_column_names_consistency(kind.__name__, kind())

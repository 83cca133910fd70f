"""scikit-learn's checks of the estimator conventions."""

import pytest
from sklearn.utils.estimator_checks import (
    check_class_weight_classifiers,
    check_sample_weight_equivalence_on_dense_data,
    check_sample_weight_equivalence_on_sparse_data,
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)
from widemargin import SVC, SVR, NuSVC, NuSVR, OneClassSVM

ESTIMATORS = [SVC(), NuSVC(), SVR(), NuSVR(), OneClassSVM()]


# These checks' own weights put the default nu past its limit.
EQUIVALENCE = [
    check_sample_weight_equivalence_on_dense_data,
    check_sample_weight_equivalence_on_sparse_data,
]
INFEASIBLE = [*EQUIVALENCE, check_class_weight_classifiers]


@parametrize_with_checks(ESTIMATORS)
def test_check_estimator(estimator, check):
    if isinstance(estimator, NuSVC) and check.func in INFEASIBLE:
        with pytest.raises(ValueError, match="nu is infeasible"):
            check(estimator)
    else:
        check(estimator)


@pytest.mark.parametrize("check", EQUIVALENCE)
def test_weight_equivalence_with_a_feasible_nu(check):
    check("NuSVC", NuSVC(nu=0.3))


def test_column_names(kind):
    check_dataframe_column_names_consistency(kind.__name__, kind())

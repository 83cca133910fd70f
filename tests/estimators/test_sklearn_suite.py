"""scikit-learn's own SVM tests, run from its wheel with our classes swapped in."""

import functools
import re
import runpy
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
import sklearn.svm
import widemargin

OURS = {
    name: getattr(widemargin, name)
    for name in ("SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM")
}

THEIR_TESTS = Path(sklearn.svm.__file__).parent / "tests"
LINEAR_ONLY = re.compile("linearsv|linear_svm|lsvc|liblinear|dual_auto|crammer")

# Some stop a fit early on purpose, and scikit-learn does not make warnings errors.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def negative(sample_weight, **_):
    return min(sample_weight) < 0


# The tests that must fail: the words of the failure, and to which cases that applies.
PRIVATE_NAMES = {
    "svm::test_gamma_scale": "no attribute '_gamma'",
    "svm::test_svc_raises_error_internal_representation": "no attribute '_n_support'",
    "svm::test_tweak_params": "Arrays are not equal",
}
CHANGED = {
    "svm::test_negative_sample_weights_mask_all_samples": "is negative|weight is zero",
    "svm::test_negative_weights_svc_leave_just_one_label": "is negative",
    "svm::test_negative_weights_svc_leave_two_labels": ("is negative", negative),
    "svm::test_negative_weight_equal_coeffs": ("is negative", negative),
    "svm::test_bad_input": "DID NOT RAISE",
    "svm::test_probability_raises_futurewarning": "DID NOT WARN",
    "svm::test_svc_nusvc_probA_probB_deprecated": "DID NOT WARN",
    "svm::test_svr_errors": "must return the shape",
    "svm::test_custom_kernel_not_array_input": (
        "^$",
        lambda Estimator: Estimator is widemargin.SVC,
    ),
    "svm::test_svc_nonfinite_params": "float64",
    "svm::test_n_iter_libsvm": (
        "zero margin",
        lambda estimator, n_classes, **_: (
            (estimator, n_classes) == (widemargin.NuSVC, 4)
        ),
    ),
    "svm::test_libsvm_convergence_warnings": r"terminated early \(max_iter=2\)",
    "sparse::test_timeout": r"terminated early \(max_iter=1\)",
}


@pytest.fixture
def global_random_seed():
    return 42


def expecting(failure, test):
    @functools.wraps(test)
    def checked(**arguments):
        words, applies = failure if isinstance(failure, tuple) else (failure, None)
        if applies and not applies(**arguments):
            return test(**arguments)
        with pytest.raises((Exception, pytest.fail.Exception), match=words):
            test(**arguments)

    return checked


def borrow(module):
    # A copy of the namespace, so that the swap outlasts the import but affects no one.
    swapped = SimpleNamespace(**vars(sklearn.svm) | OURS)
    with patch.multiple(sklearn.svm, **OURS), patch.object(sklearn, "svm", swapped):
        names = runpy.run_path(str(THEIR_TESTS / f"test_{module}.py"))
    for name, test in names.items():
        if name.startswith("test_") and callable(test) and not LINEAR_ONLY.search(name):
            failure = (PRIVATE_NAMES | CHANGED).get(f"{module}::{name}")
            yield (
                f"test_{module}{name[4:]}",
                expecting(failure, test) if failure else test,
            )


globals().update([*borrow("svm"), *borrow("sparse")])


def test_each_change_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "migrating.md").read_text()
    names = [name.split("::")[1] for name in PRIVATE_NAMES | CHANGED]
    assert [name for name in names if f"`{name}`" not in page] == []

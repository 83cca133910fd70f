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

# The tests that must fail, each with the words of its failure.
PRIVATE_NAMES = {}
CHANGED = {}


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

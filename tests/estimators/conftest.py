import numpy as np
import pytest
import widemargin


@pytest.fixture(params=["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM"])
def kind(request):
    """Each of the five estimator classes."""
    return getattr(widemargin, request.param)


@pytest.fixture
def blobs():
    """Make overlapping classes; their numbers also serve as regression targets."""

    def make(rows=90, classes=3, columns=4, gap=1.5, seed=0):
        rng = np.random.default_rng(seed)
        y = rng.permutation(np.arange(rows) % classes)
        X = rng.normal(size=(rows, columns))
        X[:, 0] += gap * y
        return X, y

    return make


@pytest.fixture
def output():
    """Give an estimator's continuous output."""
    return lambda model, X: getattr(model, "decision_function", model.predict)(X)

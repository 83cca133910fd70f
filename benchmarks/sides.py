"""The libraries that race, and how each is asked to fit and predict."""

import importlib
import importlib.util
import pickle
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.timing import Job
from benchmarks.workloads import Floats, Matrix, Workload

TOLERANCE = 1e-3
CACHE_MEGABYTES = 2_000
# Enough to load the code and start the threads, and little beside a timed run.
WARM_UP_ROWS = 100


@dataclass(frozen=True)
class Side:
    library: str
    module: str
    dtype: str = "float64"

    @property
    def name(self) -> str:
        return self.library if self.dtype == "float64" else f"{self.library} f32"

    def offers(self, estimator: str) -> bool:
        """Import the library, if it is installed, and look for the estimator."""
        package = self.module.partition(".")[0]
        return importlib.util.find_spec(package) is not None and hasattr(
            importlib.import_module(self.module), estimator
        )

    def build(self, workload: Workload) -> Any:
        if self.module != OURS.module:
            # Their notices about probability=True come at every fit.
            warnings.filterwarnings("ignore", ".*(probability|random_state)")
        estimator = getattr(importlib.import_module(self.module), workload.estimator)
        rules = {"tol": TOLERANCE, "cache_size": CACHE_MEGABYTES}
        return estimator(**rules | workload.params)


OURS = Side("widemargin", "widemargin")
SCIKIT_LEARN = Side("scikit-learn", "sklearn.svm")
ONEDAL = Side("oneDAL", "sklearnex.svm")
# The likeliest winner goes first, so that the others can be stopped early.
# scikit-learn fits in float64 whatever it is given.
PEERS = (replace(ONEDAL, dtype="float32"), ONEDAL, SCIKIT_LEARN)
# oneDAL pays so much for each pair of classes that it is unlikely to win past this.
MANY_PAIRS = 1_000


@dataclass(frozen=True)
class Fitted:
    """A fit's outcome in plain arrays, laid out as scikit-learn's attributes are."""

    support: Any
    dual_coef: Floats
    intercept: Floats
    pickled: bytes


def fit_job(side: Side, workload: Workload) -> Job:
    workload = workload.astype(side.dtype)

    def fit(problem: Workload) -> Any:
        return side.build(problem).fit(problem.X, problem.y, problem.sample_weight)

    def warm_up() -> None:
        with warnings.catch_warnings(action="ignore"):
            fit(_miniature(workload))

    def summarise(model: Any) -> Fitted:
        dual_coef = model.dual_coef_
        dual_coef = dual_coef.toarray() if sparse.issparse(dual_coef) else dual_coef
        return Fitted(model.support_, dual_coef, model.intercept_, pickle.dumps(model))

    return Job(lambda: fit(workload), warm_up, summarise)


def _miniature(workload: Workload) -> Workload:
    """Return a problem of the same kind that ends at once, however hard the real is."""
    rows = min(WARM_UP_ROWS, len(workload.y))
    params = workload.params | {"max_iter": rows}
    params.pop("class_weight", None)
    square = params.get("kernel") == "precomputed"
    X = workload.X[:rows, :rows] if square else workload.X[:rows]
    y = np.arange(rows, dtype=np.float64) % 2
    return replace(workload, X=X, y=y, params=params, sample_weight=None)


def call_job(model: Any, method: str, X: Matrix) -> Job:
    call = getattr(model, method)
    return Job(lambda: call(X), lambda: call(X[:1]))


def scikit_learn_model(workload: Workload, solution: Fitted) -> Any:
    """Return scikit-learn's model of another side's solution.

    It may be the fastest peer to predict where it is the slowest to fit, so its
    prediction is timed even when its fit was stopped.
    """
    model = SCIKIT_LEARN.build(workload)
    classifier = workload.estimator.endswith("SVC")
    rows = np.unique(workload.y, return_index=True)[1] if classifier else [0, 1]
    model.fit(workload.X[rows], workload.y[rows])

    _, counts = np.unique(workload.y[solution.support], return_counts=True)
    sign = -1 if classifier and len(counts) == 2 else 1
    dual_coef = np.ascontiguousarray(sign * solution.dual_coef, np.float64)
    model._dual_coef_ = dual_coef
    if sparse.issparse(workload.X):  # Its sparse code wants the zeros stored too.
        model._dual_coef_ = sparse.csr_matrix(np.ones_like(dual_coef))
        model._dual_coef_.data = dual_coef.ravel()
    model._intercept_ = sign * solution.intercept.astype(np.float64)
    model._n_support[:] = counts if classifier else len(solution.support)
    model.support_ = solution.support.astype(np.int32)
    model.support_vectors_ = workload.X[solution.support]
    return model

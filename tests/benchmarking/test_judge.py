"""The benchmark's own check of a solution, tried on scikit-learn's."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from benchmarks import optimality, synthetic
from benchmarks.sides import SCIKIT_LEARN, fit_job, scikit_learn_model
from benchmarks.workloads import Workload

RBF = {"gamma": 0.05}
WORKLOADS = [
    Workload("binary", *synthetic.clusters(200), params=RBF),
    Workload("classes", *synthetic.clusters(200, classes=4), params=RBF),
    Workload("sparse", *synthetic.sparse_linear(200, 50, 5), params={"gamma": 1}),
    Workload("linear", *synthetic.digits(200), params={"kernel": "linear"}),
    Workload("nu", *synthetic.clusters(200, classes=3), "NuSVC", RBF | {"nu": 0.3}),
    Workload("svr", *synthetic.surface(200), "SVR", RBF | {"epsilon": 0.1}),
    Workload("nu-svr", *synthetic.surface(200), "NuSVR", RBF | {"nu": 0.5}),
    Workload("one", *synthetic.clusters(200), "OneClassSVM", RBF | {"nu": 0.2}),
]


def solve(workload, **params):
    job = fit_job(SCIKIT_LEARN, replace(workload, params=workload.params | params))
    return job.summarise(job.call())


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.name)
def test_the_violation_is_the_one_that_libsvm_stops_on(workload):
    tight, loose = solve(workload, tol=1e-5), solve(workload, tol=0.1)
    found = optimality.violations(workload, [tight, loose])
    assert found[0] < 2e-5
    assert 0.02 < found[1] < 0.1001


def test_an_infeasible_solution_fails_though_no_pair_violates():
    workload = WORKLOADS[0]
    too_large = solve(workload, C=2, tol=1e-5)
    assert optimality.violations(workload, [too_large]) == [pytest.approx(1)]


@pytest.mark.parametrize("index", [0, 1, 2, 3, 5])
def test_scikit_learn_predicts_from_a_lent_solution_as_from_its_own(index):
    workload = WORKLOADS[index]
    solution = solve(workload)
    own = pickle.loads(solution.pickled).predict(workload.X_test)
    assert len(np.unique(own)) > 1
    assert_allclose(
        scikit_learn_model(workload, solution).predict(workload.X_test), own
    )

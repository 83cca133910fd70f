"""Fit 150 to 1,000 rows: the whole call, exact finish included."""

from collections.abc import Callable
from typing import Any

from sklearn import datasets

from benchmarks import synthetic
from benchmarks.options import Options
from benchmarks.race import race_fit, report_fit
from benchmarks.report import Report
from benchmarks.workloads import Data, Workload, standardised

GOAL = 1


def bundled(load: Callable[..., Any], targets: bool = False) -> Data:
    X, y = load(return_X_y=True)
    return standardised(Data(X, y, X, y), targets)


def cases() -> list[Workload]:
    cancer = bundled(datasets.load_breast_cancer)
    diabetes = bundled(datasets.load_diabetes, targets=True)
    tube = {"gamma": 0.1, "epsilon": 0.1}
    return [
        Workload("iris-150", *bundled(datasets.load_iris), params={"gamma": 0.25}),
        Workload("wine-178", *bundled(datasets.load_wine), params={"gamma": 0.08}),
        Workload("clusters-300", *synthetic.clusters(300), params={"gamma": 0.05}),
        Workload("diabetes-442", *diabetes, "SVR", tube),
        Workload("cancer-569", *cancer, params={"gamma": 0.03}),
        Workload("cancer-linear-569", *cancer, params={"kernel": "linear"}),
        Workload("digits-1000", *synthetic.digits(1_000), params={"gamma": 0.1}),
        Workload(
            "clusters-1000", *synthetic.clusters(1_000), params={"C": 10, "gamma": 0.05}
        ),
        Workload(
            "sparse-1000",
            *synthetic.sparse_linear(1_000, 5_000, 30),
            params={"gamma": 1},
        ),
        Workload("surface-1000", *synthetic.surface(1_000), "SVR", tube),
    ]


def run(options: Options, report: Report) -> None:
    workloads = {workload.name: workload for workload in cases()}
    for name in options.select(workloads):
        report_fit(workloads[name], race_fit(workloads[name], options), report, GOAL)

"""Every other formulation, kernel and method, at a small and a large size."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

from benchmarks import synthetic
from benchmarks.options import Options
from benchmarks.race import race_call, race_fit, report_fit
from benchmarks.report import Report
from benchmarks.sides import PEERS
from benchmarks.workloads import Workload

GOAL = 3
SMALL_ROWS, LARGE_ROWS = 1_000, 10_000
GAMMA = 0.05


def clusters(
    rows: int, estimator: str = "SVC", classes: int = 2, **params: Any
) -> Workload:
    data = synthetic.clusters(rows, classes=classes)
    return Workload("", *data, estimator, {"gamma": GAMMA} | params)


def precomputed(rows: int) -> Workload:
    plain = clusters(rows, kernel="precomputed")
    return replace(plain, X=rbf_kernel(plain.X, gamma=GAMMA))


def weighted(rows: int) -> Workload:
    weights = np.random.default_rng(0).uniform(0.2, 5, rows)
    return replace(clusters(rows), sample_weight=weights)


def calibrated(rows: int) -> Workload:
    return clusters(rows, classes=4, probability=True, random_state=0)


FITS: dict[str, Callable[[int], Workload]] = {
    "NuSVC": lambda rows: clusters(rows, "NuSVC", nu=0.3),
    "NuSVR": lambda rows: Workload(
        "", *synthetic.surface(rows), "NuSVR", {"gamma": GAMMA, "nu": 0.5}
    ),
    "OneClassSVM": lambda rows: clusters(rows, "OneClassSVM", nu=0.2),
    "poly": lambda rows: clusters(rows, kernel="poly", coef0=1.0),
    "sigmoid": lambda rows: clusters(rows, kernel="sigmoid", gamma=0.01),
    "precomputed": precomputed,
    "weights": weighted,
    "probability": calibrated,
    "100-classes": lambda rows: clusters(rows, classes=100),
}
METHODS: dict[str, Callable[[int], Workload]] = {
    "decision_function": lambda rows: clusters(rows, classes=4),
    "predict_proba": calibrated,
}


def run(options: Options, report: Report) -> None:
    sizes = [SMALL_ROWS] if options.quick else [SMALL_ROWS, LARGE_ROWS]
    for name in options.select(FITS | METHODS):
        for rows in sizes:
            workload = replace((FITS | METHODS)[name](rows), name=f"{name}, {rows:,}")
            if name in FITS:
                peers = PEERS[::-1] if name == "100-classes" else PEERS
                report_fit(workload, race_fit(workload, options, peers), report, GOAL)
                continue
            # Each library needs a model of its own, so none is stopped.
            once = replace(options, patient=True, budget=0.0)
            fits = race_fit(workload, once, PEERS[1:])
            calls = race_call(workload, fits, name, workload.X, options)
            report.row("methods, seconds", workload.name, calls.cells())
            report.speedup("methods", workload.name, calls.speedup, GOAL)

"""Predict one row from a few hundred support vectors: the whole call."""

import numpy as np

from benchmarks import synthetic
from benchmarks.options import Options
from benchmarks.race import race_call, race_fit
from benchmarks.report import Report
from benchmarks.sides import SCIKIT_LEARN
from benchmarks.workloads import Workload

GOAL = 5


def run(options: Options, report: Report) -> None:
    cases = [
        Workload("clusters", *synthetic.clusters(1_000), params={"gamma": 0.05}),
        Workload("digits", *synthetic.digits(600), params={"C": 10, "gamma": 0.1}),
        Workload("surface", *synthetic.surface(500), "SVR", {"gamma": 0.1}),
        Workload("sparse", *synthetic.sparse_linear(400, 1_000, 20), params={"C": 10}),
    ]
    workloads = {workload.name: workload for workload in cases}
    for name in options.select(workloads):
        workload = workloads[name]
        fits = race_fit(workload, options, peers=[SCIKIT_LEARN])
        calls = race_call(workload, fits, "predict", workload.X_test[:1], options)
        cells = {side.name: 1e6 * t.seconds for side, t in calls.timings.items()}
        cells["support vectors"] = len(fits.ours.result.support)
        report.row("predict one row, microseconds", name, cells)
        report.speedup("predict one row", name, calls.speedup, GOAL)
        difference = float(np.ptp(list(calls.results.values())))
        report.require(f"{name}: difference from scikit-learn", difference, 0.01)

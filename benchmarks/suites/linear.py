"""The linear kernel: a9a, unscaled data, and large problems beside ``LinearSVC``."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.svm import LinearSVC

from benchmarks import synthetic, workloads
from benchmarks.options import Options
from benchmarks.race import (
    LOSING_RATIO,
    LOSING_SECONDS,
    check_alone,
    fit_alone,
    race_fit,
    report_fit,
)
from benchmarks.report import Report
from benchmarks.sides import SCIKIT_LEARN, WARM_UP_ROWS
from benchmarks.timing import Job, Timing, measure
from benchmarks.workloads import MEGABYTE, Floats, Workload

PARAMS: dict[str, Any] = {"kernel": "linear", "C": 1.0}
A9A_GOAL = 15
UNSCALED_GOAL = 50
LARGE_GOAL = 1
LARGE_MEMORY_GOAL = 3
# scikit-learn needs hours on cpusmall. It gets this long, or what settles the target.
UNSCALED_SECONDS = 10.0
# LinearSVC is tried at each, loosest first, until it is as near its optimum as we are.
PEER_TOLERANCES = (3.0, 1.0, 0.3, 0.1, 0.03, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8)
PEER_MOST_ITERATIONS = 10**9


def run(options: Options, report: Report) -> None:
    real = [] if options.quick else ["a9a-linear", "cpusmall"]
    for name in options.select([*real, "cancer", "dense", "sparse"]):
        if options.data and name == "a9a-linear":
            workload = workloads.load(name, options.data)
            report_fit(workload, race_fit(workload, options), report, A9A_GOAL)
        elif options.data and name == "cpusmall":
            X, y = workloads.read(options.data, name)
            params = PARAMS | {"epsilon": 0.1}
            unscaled(Workload(name, X, y, X, y, "SVR", params), options, report)
        elif name == "cancer":
            X, y = load_breast_cancer(return_X_y=True)
            unscaled(Workload(name, X, y, X, y, params=PARAMS), options, report)
        elif name == "dense":
            data = synthetic.dense_linear(options.rows(1_000_000), 50)
            large(Workload(name, *data, params=PARAMS), options, report)
        else:
            shape = options.rows(200_000), options.rows(100_000)
            data = synthetic.sparse_linear(*shape, entries=50)
            large(Workload(name, *data, params=PARAMS), options, report)


def unscaled(workload: Workload, options: Options, report: Report) -> None:
    ours = fit_alone(workload, replace(options, budget=0.0)).seconds
    limit = max(UNSCALED_SECONDS, LOSING_RATIO * UNSCALED_GOAL * ours)
    fits = race_fit(workload, options, [SCIKIT_LEARN], limit)
    report_fit(workload, fits, report, UNSCALED_GOAL, "unscaled fit")


def primal(workload: Workload, w: Floats, b: float) -> float:
    margins = (2 * workload.y - 1) * (workload.X @ w + b)
    return float(w @ w / 2 + PARAMS["C"] * np.maximum(1 - margins, 0).sum())


def large(workload: Workload, options: Options, report: Report) -> None:
    name = workload.name
    ours = fit_alone(workload, options)
    coefficients, b = ours.result.dual_coef[0], float(ours.result.intercept[0])
    w = workload.X[ours.result.support].T @ coefficients
    objective = primal(workload, w, b)
    gap = objective - float(abs(coefficients).sum() - w @ w / 2)
    # LinearSVC also penalises b, so its optimum is at most our objective plus b^2 / 2.
    # Both that and our gap are upper bounds, which favours the peer.
    goal = objective + b**2 / 2 + gap
    peer = time_to_reach(workload, goal, ours.seconds, options)
    memory = 1 + ours.added_bytes / workload.input_bytes
    cells = {
        "widemargin, seconds": ours.seconds,
        "LinearSVC, seconds": peer.cell(),
        "relative gap": gap / objective,
        "KKT violation": check_alone(workload, ours, report),
        "input, MB": workload.input_bytes / MEGABYTE,
    }
    report.row("large fit", name, cells)
    report.speedup("large fit", name, peer.seconds / ours.seconds, LARGE_GOAL)
    report.at_most(f"{name}: peak memory over input", memory, LARGE_MEMORY_GOAL)


def time_to_reach(
    workload: Workload, goal: float, our_seconds: float, options: Options
) -> Timing:
    """Time ``LinearSVC`` at the loosest tolerance that takes its objective to goal."""
    limit = None if options.patient else LOSING_RATIO * our_seconds + LOSING_SECONDS
    for tol in PEER_TOLERANCES:
        timing = measure(partial(peer_job, workload, tol), options.budget, limit)
        if timing.stopped or timing.result <= goal:
            return timing
    return Timing(timing.seconds)


def peer_job(workload: Workload, tol: float) -> Job:
    model = LinearSVC(loss="hinge", C=PARAMS["C"], tol=tol, random_state=0)

    def warm_up() -> None:
        with warnings.catch_warnings(action="ignore"):
            model.fit(workload.X[:WARM_UP_ROWS], workload.y[:WARM_UP_ROWS])
        model.set_params(max_iter=PEER_MOST_ITERATIONS)

    def objective(fitted: Any) -> float:
        b = float(fitted.intercept_[0])
        return primal(workload, fitted.coef_[0], b) + b**2 / 2

    return Job(lambda: model.fit(workload.X, workload.y), warm_up, objective)

"""Fit and predict the 13 standard workloads beside both peers."""

import statistics

import numpy as np
from sklearn.metrics import accuracy_score, r2_score

from benchmarks import machine
from benchmarks.options import Options
from benchmarks.race import Race, race_call, race_fit, report_fit
from benchmarks.report import Report
from benchmarks.sides import OURS, SCIKIT_LEARN, Fitted
from benchmarks.synthetic import STAND_INS
from benchmarks.workloads import MEGABYTE, RECIPES, Workload

FIT_GOAL, MEAN_FIT_GOAL = 3, 10
PREDICT_GOAL, MEAN_PREDICT_GOAL = 2, 5
SCORE_POINTS = 0.1
PRECISIONS = ("float32", "float64")


def run(options: Options, report: Report) -> None:
    report.row("machine", "float32 GEMM", {"GFLOP/s": machine.gemm_rate() / 1e9})
    for workload in options.load(RECIPES, quick=STAND_INS):
        fits = race_fit(workload, options)
        report_fit(workload, fits, report, FIT_GOAL)
        report_costs(workload, fits, report)
        for dtype in PRECISIONS:
            X = workload.X_test.astype(dtype)
            predictions = race_call(workload, fits, "predict", X, options)
            group = f"predict {dtype}"
            report.row(f"{group}, seconds", workload.name, predictions.cells())
            report.speedup(group, workload.name, predictions.speedup, PREDICT_GOAL)
            report_scores(workload, dtype, fits, predictions, report)
    report.mean_speedup("fit", MEAN_FIT_GOAL)
    for dtype in PRECISIONS:
        report.mean_speedup(f"predict {dtype}", MEAN_PREDICT_GOAL)


def report_costs(workload: Workload, fits: Race, report: Report) -> None:
    peaks = {
        side.name: (workload.astype(side.dtype).input_bytes + timing.added_bytes)
        / MEGABYTE
        for side, timing in fits.timings.items()
        if not timing.stopped
    }
    report.row("peak memory of a fit with its input, MB", workload.name, peaks)
    floor = floor_operations(workload, fits.ours.result) / machine.gemm_rate()
    cells = {
        "support vectors": len(fits.ours.result.support),
        "floor, seconds": floor,
        "fit over floor": fits.ours.seconds / floor,
    }
    report.row("distance from the floor", workload.name, cells)


def floor_operations(workload: Workload, solution: Fitted) -> float:
    """Return 2 * features * rows * support vectors, summed over binary problems."""
    rows, features = workload.X.shape
    if workload.estimator != "SVC":
        return float(2 * features * rows * len(solution.support))
    _, labels, sizes = np.unique(workload.y, return_inverse=True, return_counts=True)
    own = labels[solution.support]
    columns, vectors = np.nonzero(solution.dual_coef)
    opponents = columns + (columns >= own[vectors])
    return float(2 * features * (sizes[own[vectors]] + sizes[opponents]).sum())


def report_scores(
    workload: Workload, dtype: str, fits: Race, predictions: Race, report: Report
) -> None:
    metric = accuracy_score if workload.estimator == "SVC" else r2_score
    # A library whose fit was stopped predicts from our solution: that is no score.
    fitted = {side.library for side in fits.results}
    scores = {
        side.name: 100 * metric(workload.y_test, predicted)
        for side, predicted in predictions.results.items()
        if side.library in fitted
    }
    cells = {name: f"{score:.2f}" for name, score in scores.items()}
    report.row(f"test score from {dtype}, %", workload.name, cells)
    ours = scores.pop(OURS.name)
    if workload.name in RECIPES:
        scores.setdefault(SCIKIT_LEARN.name, RECIPES[workload.name].score)
    if scores:
        peer = scores.get(SCIKIT_LEARN.name, statistics.mean(scores.values()))
        name = f"{workload.name}: points of score from the peer's, {dtype}"
        report.require(name, round(abs(ours - peer), 2), SCORE_POINTS)

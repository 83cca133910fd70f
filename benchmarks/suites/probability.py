"""``probability=True``: its log-loss beside LIBSVM's, its cost beside a plain fit."""

from dataclasses import replace

from sklearn.metrics import log_loss

from benchmarks.options import Options
from benchmarks.race import fit_alone, race_call, race_fit
from benchmarks.report import Report
from benchmarks.sides import OURS, SCIKIT_LEARN
from benchmarks.workloads import Workload

WORKLOADS = ("usps", "letter", "a9a")
LOSS_GOAL = 1.02
COST_GOAL = 3
CALIBRATED = {"probability": True, "random_state": 0}
# LIBSVM calibrates all of a9a in five minutes, so that waits for --patient.
MOST_PEER_ROWS = 15_000


def run(options: Options, report: Report) -> None:
    for workload in options.load(WORKLOADS, quick=["clusters", "digits"]):
        plain = fit_alone(workload, options).seconds
        calibrated = fit_alone(workload, options, **CALIBRATED).seconds
        cells = {"plain": plain, "probability=True": calibrated}
        report.row("fit, seconds", workload.name, cells)
        name = f"{workload.name}: time over a plain fit's"
        report.at_most(name, calibrated / plain, COST_GOAL)
        compare_losses(workload, options, report)


def compare_losses(workload: Workload, options: Options, report: Report) -> None:
    workload = replace(workload, params=workload.params | CALIBRATED)
    if len(workload.y) > MOST_PEER_ROWS and not options.patient:
        name = f"{workload.name}, first {MOST_PEER_ROWS:,} rows"
        X, y = workload.X[:MOST_PEER_ROWS], workload.y[:MOST_PEER_ROWS]
        workload = replace(workload, name=name, X=X, y=y)
    once = replace(options, budget=0.0)
    fits = race_fit(workload, once, [SCIKIT_LEARN])
    calls = race_call(workload, fits, "predict_proba", workload.X_test, once)
    losses = {s.name: log_loss(workload.y_test, p) for s, p in calls.results.items()}
    report.row("held-out log-loss", workload.name, losses)
    ratio = losses[OURS.name] / losses[SCIKIT_LEARN.name]
    report.at_most(f"{workload.name}: log-loss over LIBSVM's", ratio, LOSS_GOAL)

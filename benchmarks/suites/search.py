"""``GridSearchCV(n_jobs=-1)`` around our estimator must not oversubscribe the cores."""

from functools import partial
from typing import Any

from joblib.externals.loky import get_reusable_executor
from sklearn.model_selection import GridSearchCV

from benchmarks.options import Options
from benchmarks.report import Report
from benchmarks.sides import OURS
from benchmarks.timing import Job, measure
from benchmarks.workloads import Workload

WORKLOADS = ("ijcnn1", "letter", "usps", "cadata")
GOAL = 1
FACTORS = (0.5, 1.0)
FOLDS = 3
WARM_UP_ROWS = 1_000


def search_job(workload: Workload, **inner: Any) -> Job:
    grid = {key: [workload.params[key] * f for f in FACTORS] for key in ("C", "gamma")}
    estimator = OURS.build(workload).set_params(**inner)
    search = GridSearchCV(estimator, grid, n_jobs=-1, cv=FOLDS, refit=False)

    def summarise(fitted: Any) -> Any:
        get_reusable_executor(reuse=True).shutdown()
        return fitted.cv_results_["mean_test_score"]

    return Job(
        lambda: search.fit(workload.X, workload.y),
        lambda: search.fit(workload.X[:WARM_UP_ROWS], workload.y[:WARM_UP_ROWS]),
        summarise,
    )


def run(options: Options, report: Report) -> None:
    for workload in options.load(WORKLOADS, quick=["clusters"]):
        name = workload.name
        default = measure(partial(search_job, workload), options.budget)
        serial = measure(partial(search_job, workload, n_jobs=1), options.budget)
        cells = {"default inside": default.seconds, "n_jobs=1 inside": serial.seconds}
        report.row("grid search, seconds", name, cells)
        report.speedup("default n_jobs", name, serial.seconds / default.seconds, GOAL)
        difference = float(abs(default.result - serial.result).max())
        report.require(f"{name}: difference between the scores", difference, 0)

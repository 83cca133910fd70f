"""Ten times the rows must cost no more than rows x support vectors grows."""

from dataclasses import replace

from benchmarks import synthetic, workloads
from benchmarks.options import Options
from benchmarks.race import check_alone, fit_alone
from benchmarks.report import Report
from benchmarks.workloads import Workload

STEP = 10
SYNTHETIC_ROWS = 500_000


def largest(name: str, options: Options) -> Workload:
    if options.data and name in workloads.RECIPES:
        return workloads.load(name, options.data)
    data = synthetic.checkerboard(options.rows(SYNTHETIC_ROWS))
    return Workload(name, *data, params={"C": 10, "gamma": 2})


def run(options: Options, report: Report) -> None:
    real = [] if options.quick else ["cod-rna", "covtype"]
    for name in options.select([*real, "checkerboard"]):
        whole = largest(name, options)
        seconds, work = [], []
        for rows in (len(whole.y) // STEP, len(whole.y)):
            X, y = whole.X[:rows], whole.y[:rows]
            part = replace(whole, name=f"{name}, {rows:,}", X=X, y=y)
            fit = fit_alone(part, options)
            cells = {
                "seconds": fit.seconds,
                "support vectors": len(fit.result.support),
                "KKT violation": check_alone(part, fit, report),
            }
            report.row("growth", part.name, cells)
            seconds.append(fit.seconds)
            work.append(rows * len(fit.result.support))
        goal = round(work[1] / work[0], 1)
        report.at_most(f"{name}: growth of the time", seconds[1] / seconds[0], goal)

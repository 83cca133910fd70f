"""Two threads against one, on two idle cores and with one of them busy."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from benchmarks.options import Options
from benchmarks.race import check_alone, fit_alone
from benchmarks.report import Report

WORKLOADS = ("a9a", "cod-rna", "covtype", "fashion-10k", "fashion-60k", "cadata")
GOAL = 1.8
BUSY_GOAL = 1.3
# The targets are for fits that take one thread longer than this.
SHORTEST_SECONDS = 1.0


@contextmanager
def busy(core: int) -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            os.sched_setaffinity(process.pid, {core})
            yield
        finally:
            process.kill()


def run(options: Options, report: Report) -> None:
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        raise SystemExit("this suite needs two cores")
    os.sched_setaffinity(0, cores)
    for workload in options.load(WORKLOADS, quick=["clusters", "surface"]):
        name = workload.name
        one, two = (fit_alone(workload, options, n_jobs=n) for n in (1, 2))
        with busy(cores[0]):
            shared = fit_alone(workload, options, n_jobs=2)
        cells = {
            "1 thread": one.seconds,
            "2 threads": two.seconds,
            "2 threads, a core busy": shared.seconds,
            "speed-up": one.seconds / two.seconds,
            "KKT violation": check_alone(workload, two, report),
        }
        report.row("fit, seconds", name, cells)
        same = np.array_equal(one.result.dual_coef, two.result.dual_coef)
        report.require(f"{name}: models that differ with threads", int(not same), 0)
        if one.seconds > SHORTEST_SECONDS:
            report.speedup("2 threads", name, cells["speed-up"], GOAL)
            slowdown = shared.seconds / one.seconds
            report.at_most(f"{name}: a core busy, over 1 thread", slowdown, BUSY_GOAL)

"""A fit's peak memory, input included, over all threads and class pairs."""

from dataclasses import replace

from benchmarks.options import Options
from benchmarks.race import fit_alone
from benchmarks.report import Report
from benchmarks.sides import CACHE_MEGABYTES
from benchmarks.synthetic import STAND_INS
from benchmarks.workloads import MEGABYTE, RECIPES

# A small cache shows what a large allowance would hide.
CACHES = (100, CACHE_MEGABYTES)
INPUT_COPIES = 2
SPARE_MEGABYTES = 100


def run(options: Options, report: Report) -> None:
    for workload in options.load(RECIPES, quick=STAND_INS):
        size = workload.input_bytes / MEGABYTE
        for cache in CACHES:
            fit = fit_alone(workload, replace(options, budget=0.0), cache_size=cache)
            peak = size + fit.added_bytes / MEGABYTE
            name = f"{workload.name}, cache_size={cache}"
            cells = {"input, MB": size, "peak, MB": peak, "seconds": fit.seconds}
            report.row("peak memory", name, cells)
            allowed = INPUT_COPIES * size + cache + SPARE_MEGABYTES
            report.at_most(f"{name}: peak MB", peak, round(allowed))

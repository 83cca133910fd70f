"""Run one benchmark suite, and write its results as JSON, Markdown and a chart."""

import argparse
import importlib
import sys
from pathlib import Path

from benchmarks.options import Options
from benchmarks.report import Report

# Each module has a docstring and ``run(options, report)``.
SUITES = {
    "workloads": "benchmarks.suites.standard",
    "small": "benchmarks.suites.small",
    "latency": "benchmarks.suites.latency",
    "variants": "benchmarks.suites.variants",
    "threads": "benchmarks.suites.threads",
    "search": "benchmarks.suites.search",
    "memory": "benchmarks.suites.memory",
    "growth": "benchmarks.suites.growth",
    "linear": "benchmarks.suites.linear",
    "probability": "benchmarks.suites.probability",
    "command-line": "benchmarks.suites.command_line",
}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--data", type=Path, help="the folder of LIBSVM data files")
    source.add_argument(
        "--quick", action="store_true", help="use small data that needs no download"
    )
    parser.add_argument(
        "--only", nargs="+", default=[], metavar="NAME", help="run only these cases"
    )
    parser.add_argument(
        "--budget",
        type=float,
        default=Options.budget,
        help="seconds for which to repeat each timed call (default: %(default)s)",
    )
    parser.add_argument(
        "--patient", action="store_true", help="let peers finish after they have lost"
    )
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("build/benchmarks"),
        help="the folder for results (default: %(default)s)",
    )
    arguments = parser.parse_args()
    if arguments.data and not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder")
    arguments.output.mkdir(parents=True, exist_ok=True)

    options = Options(
        arguments.data, tuple(arguments.only), arguments.budget, arguments.patient
    )
    report = Report(arguments.suite)
    try:
        importlib.import_module(SUITES[arguments.suite]).run(options, report)
    finally:  # What was measured before an error or Ctrl-C is still worth having.
        if report.tables:
            report.write(arguments.output)
            print(report.markdown())
    return 1 if report.has_wrong_answer() else 0


if __name__ == "__main__":
    sys.exit(main())

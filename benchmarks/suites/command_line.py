"""The reader and the commands beside their peers, and the practical guide's table.

Files are decompressed first: LIBSVM's tools read plain text only, and bzip2 would take
most of either reader's time.
"""

import bz2
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from widemargin import load_libsvm

from benchmarks import synthetic
from benchmarks.options import Options
from benchmarks.report import Report

WIDEMARGIN = (sys.executable, "-m", "widemargin")
READER_GOAL, TOOLS_GOAL, START_UP_GOAL = 5, 10, 1.5
READ = ("a9a", "ijcnn1", "usps", "reuters")
RACED = {"a9a": "-c 1 -g 0.05", "ijcnn1": "-c 32 -g 2"}
# Two solvers that each stop within 1e-3 may disagree on a few rows, in percent.
ACCURACY_SLACK = 0.1
START_UP_ROWS = 270
# Start-up times are short and noisy, so the commands and the baseline take turns.
START_UP_ROUNDS = 15

# From appendix A of Hsu, Chang and Lin, "A Practical Guide to Support Vector
# Classification": accuracy unscaled, scaled and tuned, and the tuned parameters.
GUIDE = {
    "svmguide1": ((66.925, 96.15, 96.875), "-c 2 -g 2"),
    "svmguide2": ((56.52, 78.52, 85.17), "-c 2 -g 0.5"),
    "svmguide3": ((2.44, 12.20, 87.80), "-c 128 -g 0.125"),
}
# svmguide2 has no test file, and its 5-fold accuracy moves by this much with the folds.
FOLD_SLACK = 3.0


class Folder:
    """A scratch folder in which commands run."""

    def __init__(self, path: Path, data: Path | None) -> None:
        self.path, self._data = path, data

    def fetch(self, name: str) -> Path:
        """Put a data file here as plain text; in quick mode, a stand-in."""
        target = self.path / name
        if self._data is None:
            small = name.startswith("heart")
            data = synthetic.clusters(START_UP_ROWS if small else 3_000)
            X, y = data[2:] if name.endswith(".t") else data[:2]
            dump_svmlight_file(X, y, str(target), zero_based=False)
        elif (packed := self._data / f"{name}.bz2").exists():
            target.write_bytes(bz2.decompress(packed.read_bytes()))
        else:
            shutil.copyfile(self._data / name, target)
        return target

    def run(self, *command: str) -> str:
        done = subprocess.run(command, cwd=self.path, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{' '.join(command)} failed: {done.stderr}")
        return done.stdout

    def ours(self, line: str) -> str:
        return self.run(*WIDEMARGIN, *line.split())

    def theirs(self, line: str) -> str:
        return self.run(*f"svm-{line}".split())


def timed[T](call: Callable[[], T], budget: float) -> tuple[float, T]:
    """Return the median time of a call that is repeated for a while, and its result."""
    seconds: list[float] = []
    while True:
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
        if sum(seconds) >= budget:
            return statistics.median(seconds), result


def accuracy(output: str) -> float:
    return float(re.findall(r"Accuracy = ([\d.]+)%", output)[-1])


def read(folder: Folder, options: Options, report: Report) -> None:
    for name in ["clusters"] if options.quick else READ:
        path = str(folder.fetch(name))
        ours, (X, y) = timed(partial(load_libsvm, path), options.budget)
        peer = partial(load_svmlight_file, path, zero_based=False)
        theirs, (their_X, their_y) = timed(peer, options.budget)
        report.row("reading, seconds", name, {"ours": ours, "scikit-learn": theirs})
        report.speedup("reader", name, theirs / ours, READER_GOAL)
        differences = (their_X != X).nnz + np.count_nonzero(their_y != y)
        report.require(f"{name}: numbers read differently", float(differences), 0)


def race(folder: Folder, options: Options, report: Report) -> None:
    if not shutil.which("svm-train"):
        raise SystemExit("the case 'tools' needs svm-train (Debian: libsvm-tools)")
    for name, flags in ({"clusters": "-c 10"} if options.quick else RACED).items():
        for file in name, f"{name}.t":
            folder.fetch(file)
        steps = {
            "train": f"train {flags} {name} {{0}}.model",
            "predict": f"predict {name}.t {{0}}.model {{0}}.out",
        }
        for step, line in steps.items():
            ours, our_output = timed(
                partial(folder.ours, line.format("ours")), options.budget
            )
            peer = partial(folder.theirs, line.format("theirs"))
            theirs, their_output = timed(peer, options.budget)
            cells = {"ours": ours, "LIBSVM": theirs}
            report.row("whole process, seconds", f"{name} {step}", cells)
            report.speedup(step, name, theirs / ours, TOOLS_GOAL)
        gap = abs(accuracy(our_output) - accuracy(their_output))
        report.require(f"{name}: difference in accuracy", gap, ACCURACY_SLACK)


def start_up(folder: Folder, options: Options, report: Report) -> None:
    folder.fetch("heart_scale")
    calls = {
        "import scipy.sparse": partial(
            folder.run, sys.executable, "-c", "import scipy.sparse"
        ),
        "train": partial(folder.ours, "train heart_scale"),
        "predict": partial(folder.ours, "predict heart_scale heart_scale.model out"),
        "scale": partial(folder.ours, "scale heart_scale"),
    }
    rounds = [
        [timed(call, 0)[0] for call in calls.values()] for _ in range(START_UP_ROUNDS)
    ]
    medians = np.median(rounds, axis=0).tolist()
    for name, seconds in zip(calls, medians, strict=True):
        report.row("heart_scale, whole process", name, {"seconds": seconds})
        if not name.startswith("import"):
            ratio = seconds / medians[0]
            report.at_most(f"{name}: time over SciPy's import", ratio, START_UP_GOAL)


def guide(folder: Folder, options: Options, report: Report) -> None:
    for name, (published, best) in GUIDE.items():
        folder.fetch(name)
        (folder.path / "scaled").write_text(folder.ours(f"scale -s ranges {name}"))
        cases = [
            ("", name, f"{name}.t"),
            ("", "scaled", "scaled.t"),
            (best, "scaled", "scaled.t"),
        ]
        if name == "svmguide2":
            found = [
                accuracy(folder.ours(f"train -v 5 {flags} {file}"))
                for flags, file, _ in cases
            ]
            searched, slack = accuracy(folder.ours(f"tune {name}")), FOLD_SLACK
        else:
            rows = len(folder.fetch(f"{name}.t").read_bytes().splitlines())
            (folder.path / "scaled.t").write_text(
                folder.ours(f"scale -r ranges {name}.t")
            )
            found = []
            for flags, file, test in cases:
                folder.ours(f"train {flags} {file} model")
                found.append(accuracy(folder.ours(f"predict {test} model out")))
            searched = accuracy(folder.ours(f"tune {name} --test {name}.t"))
            slack = 100 / rows + 0.005  # One row, and the guide's rounding.
        cells = {
            column: f"{ours:.5g} ({theirs:g})"
            for column, ours, theirs in zip(
                ("unscaled", "scaled", "tuned"), found, published, strict=True
            )
        }
        report.row(
            "accuracy (the guide's)", name, cells | {"by tune": f"{searched:.5g}"}
        )
        worst = float(abs(np.subtract(found, published)).max())
        report.require(f"{name}: distance from the guide", worst, slack)


def run(options: Options, report: Report) -> None:
    cases = {"reader": read, "start-up": start_up, "tools": race}
    if not options.quick:
        cases["guide"] = guide
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.select(cases):
            cases[name](Folder(Path(scratch), options.data), options, report)

"""The runner works from end to end, and stops a call that has lost."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def python(*arguments):
    root = Path(__file__).parents[2]
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


def test_a_quick_run_writes_its_results(tmp_path):
    options = ["--quick", "--only", "digits", "--budget", "0", "--output", tmp_path]
    child = python("-m", "benchmarks", "workloads", *options)
    assert child.returncode == 0, child.stderr
    tables = json.loads((tmp_path / "workloads.json").read_text())["tables"]
    assert tables["fit, KKT violation"]["digits"]["widemargin"] <= 1e-3
    assert float(tables["test score from float64, %"]["digits"]["widemargin"]) > 98
    assert "| digits: fit speed-up |" in (tmp_path / "workloads.md").read_text()
    assert (tmp_path / "workloads.png").read_bytes().startswith(b"\x89PNG")


def test_a_call_past_its_limit_is_stopped():
    program = (
        "import signal; from benchmarks.timing import Job, measure;"
        "print(measure(lambda: Job(signal.pause, int), 0, limit=0.05).cell())"
    )
    assert python("-c", program).stdout == "over 0.05 s\n"

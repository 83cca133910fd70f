"""Nonsense and a lack of memory raise exceptions, and never end the interpreter."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from widemargin import SVC, NuSVC

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="limits memory by /proc")


def survive(program):
    script = Path(__file__).with_name("abuse.py")
    child = subprocess.run(
        [sys.executable, "-X", "faulthandler", script, program],
        capture_output=True,
        text=True,
    )
    last_steps = "\n".join(child.stdout.splitlines()[-12:])
    assert child.returncode == 0, f"{last_steps}\n{child.stderr}"


@on_linux
@pytest.mark.parametrize("program", ["arguments", "attributes", "pickles"])
def test_nothing_crashes(program):
    survive(program)


@on_linux
@pytest.mark.skipif(
    "san" in os.environ.get("LD_PRELOAD", ""), reason="a sanitizer aborts by design"
)
def test_running_out_of_memory_is_a_memory_error():
    survive("starvation")


@pytest.mark.parametrize("kind", [SVC, NuSVC])
@pytest.mark.parametrize("labels", [np.arange(500_000), np.arange(500_000) // 4])
def test_an_id_column_is_refused_with_the_reason(labels, kind):
    with pytest.raises(ValueError, match=r"\d classes.*memory"):
        kind().fit(np.zeros((len(labels), 1)), labels)


@pytest.mark.parametrize("rows", [100, 500_000])
def test_a_continuous_target_is_refused_with_the_reason(rows):
    X = np.random.default_rng(0).random((rows, 1))
    with pytest.raises(ValueError, match="continuous"):
        SVC().fit(X, X[:, 0])

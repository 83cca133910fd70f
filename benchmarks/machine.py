"""The hardware and software that a result was measured on."""

import os
import platform
import re
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np

from benchmarks.timing import Job, measure

PACKAGES = ("widemargin", "scikit-learn", "scikit-learn-intelex", "numpy")
# Large enough for a matrix product to reach its full rate.
GEMM_SIZE = 3_000


def cores() -> int:
    return len(os.sched_getaffinity(0))


def describe() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    installed = {package.name: package.version for package in metadata.distributions()}
    versions = [f"{name} {installed[name]}" for name in PACKAGES if name in installed]
    processor = names[0] if names else platform.machine()
    python = f"Python {platform.python_version()}"
    return f"{cores()} cores of {processor}; {', '.join([python, *versions])}"


@cache
def gemm_rate() -> float:
    """Return the float32 operations a second of NumPy's matrix product."""
    A, B = np.random.default_rng(0).random((2, GEMM_SIZE, GEMM_SIZE), np.float32)
    job = Job(lambda: A @ B, lambda: A @ B, summarise=lambda _: None)
    return 2 * GEMM_SIZE**3 / measure(lambda: job, budget=1.0).seconds

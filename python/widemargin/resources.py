"""The share of the machine that a call may use: threads, memory and device."""

import functools
import math
import os
import re
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

CGROUP_ROOT = Path("/sys/fs/cgroup")
CGROUP_MEMBERSHIP = Path("/proc/self/cgroup")

# joblib passes its limit to worker processes through these.
THREAD_LIMIT_VARIABLES = ("OMP_NUM_THREADS", "LOKY_MAX_CPU_COUNT")

# More threads than any machine has cores would only exhaust the process table.
MAX_THREADS = 1024

# The default cache leaves most of the memory to the data and to other programs.
CACHE_SHARE_OF_MEMORY = 0.25

MEGABYTE = 1 << 20


def _cgroup_numbers(controller: str, *names: str) -> Iterator[list[int]]:
    """Yield the numbers in the named files, for our cgroup and each one above it."""
    try:
        memberships = CGROUP_MEMBERSHIP.read_text().splitlines()
    except OSError:
        return
    for membership in memberships:
        _, controllers, path = membership.split(":", 2)
        if controller not in controllers.split(","):
            continue
        group = Path(path.lstrip("/"))
        for level in (group, *group.parents):
            files = [CGROUP_ROOT / controller / level / name for name in names]
            try:
                yield [int(word) for file in files for word in file.read_text().split()]
            except (OSError, ValueError):  # No such controller here, or "max".
                continue


@functools.cache
def _cgroup_cores() -> int:
    quotas = [
        *_cgroup_numbers("", "cpu.max"),
        *_cgroup_numbers("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    ]
    cores = (math.ceil(quota / period) for quota, period in quotas if quota > 0)
    return min(cores, default=MAX_THREADS)


@functools.cache
def memory_bytes() -> int:
    """Return the machine's memory, or the cgroup's limit if that is less."""
    limits = [
        [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")],
        *_cgroup_numbers("", "memory.max"),
        *_cgroup_numbers("memory", "memory.limit_in_bytes"),
    ]
    return min(limits)[0]


def _process_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return min(len(affinity(0)) if affinity else os.cpu_count() or 1, _cgroup_cores())


def _allowed_cores() -> int:
    """Return the cores of the process, less those that joblib gave to other workers."""
    settings = (os.environ.get(name, "") for name in THREAD_LIMIT_VARIABLES)
    limits = [int(text) for text in settings if text.isdecimal() and int(text) > 0]
    # No joblib context can be active unless joblib has been imported.
    if joblib := sys.modules.get("joblib.parallel"):
        backend, n_jobs = joblib.get_active_backend()
        if backend.nesting_level:
            # Only a worker process is told its share. A thread must assume the least.
            if not limits or threading.current_thread() is not threading.main_thread():
                return 1
        elif n_jobs is not None and n_jobs > 0:
            limits.append(n_jobs)
    return min([_process_cores(), *limits])


def thread_count(n_jobs: int | None) -> int:
    """Resolve ``n_jobs``: None and -1 mean every allowed core, -2 all but one."""
    if n_jobs == 0:
        raise ValueError("n_jobs must not be 0. Use None for all cores.")
    if n_jobs is None:
        return _allowed_cores()
    return int(
        min(
            n_jobs if n_jobs > 0 else max(_allowed_cores() + 1 + n_jobs, 1), MAX_THREADS
        )
    )


def cache_bytes(cache_size: float | str) -> float:
    """Resolve ``cache_size``, in MB. With "auto", joblib's workers share one budget."""
    if not isinstance(cache_size, str):
        return float(cache_size) * MEGABYTE
    return CACHE_SHARE_OF_MEMORY * memory_bytes() * _allowed_cores() / _process_cores()


def device_ordinal(device: str) -> int:
    """Return the CUDA ordinal that ``device`` names, or -1 for the CPU."""
    if device == "cpu":
        return -1
    if match := re.fullmatch(r"cuda(?::(\d{1,4}))?", str(device)):
        return int(match[1] or 0)
    raise ValueError(f'device must be "cpu", "cuda" or like "cuda:1", not {device!r}.')

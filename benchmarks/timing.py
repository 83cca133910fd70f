"""Time a call in a forked process, so that it can be stopped and its memory is its own.

The parent must run no library itself: oneDAL's threads would not survive the fork.
Memory is read from /proc, so the benchmarks need Linux.
"""

import ctypes
import multiprocessing
import re
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

# Past this, more runs no longer move the median.
MOST_RUNS = 2_000


@dataclass(frozen=True)
class Timing:
    """The median time of a call; or, if it was stopped, the time that it was given."""

    seconds: float
    runs: int = 0
    added_bytes: int = 0
    result: Any = None

    @property
    def stopped(self) -> bool:
        return self.runs == 0

    def cell(self) -> float | str:
        return f"over {self.seconds:.3g} s" if self.stopped else self.seconds


@dataclass(frozen=True)
class Job:
    """A call to time, and what to send back from its result, outside the timing."""

    call: Callable[[], Any]
    warm_up: Callable[[], Any]
    summarise: Callable[[Any], Any] = lambda result: result


def measure(
    prepare: Callable[[], Job], budget: float, limit: float | None = None
) -> Timing:
    """Repeat a job for ``budget`` seconds; stop it if its first run passes a limit."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    worker = context.Process(target=_work, args=(prepare, budget, sender))
    worker.start()
    sender.close()
    try:
        receiver.recv()
        if limit is not None and not receiver.poll(limit):
            return Timing(limit)
        added_bytes = receiver.recv()
        seconds, result = receiver.recv()
        worker.join()
    except EOFError:
        raise RuntimeError("the timed process failed; its error is above") from None
    finally:
        worker.kill()
        worker.join()
        receiver.close()
    return Timing(statistics.median(seconds), len(seconds), added_bytes, result)


def _work(prepare: Callable[[], Job], budget: float, parent: Connection) -> None:
    job = prepare()
    job.warm_up()
    resident = _reset_peak_memory()
    parent.send("warm")
    deadline = time.perf_counter() + budget
    seconds: list[float] = []
    while not seconds or (time.perf_counter() < deadline and len(seconds) < MOST_RUNS):
        start = time.perf_counter()
        result = job.call()
        seconds.append(time.perf_counter() - start)
        if len(seconds) == 1:
            parent.send(_peak_memory() - resident)
    parent.send((seconds, job.summarise(result)))


def _peak_memory() -> int:
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024


def _reset_peak_memory() -> int:
    # Freed pages that stay resident would hide the allocations that reuse them.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    return _peak_memory()

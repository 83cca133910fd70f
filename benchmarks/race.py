"""Time one workload on every side, and check that the answers are right."""

import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from benchmarks import optimality, sides
from benchmarks.options import Options
from benchmarks.report import Report
from benchmarks.sides import OURS, PEERS, SCIKIT_LEARN, Side
from benchmarks.timing import Job, Timing, measure
from benchmarks.workloads import Matrix, Workload

# A peer has clearly lost when it needs this much longer than one already timed ...
LOSING_RATIO = 1.1
# ... plus what a cold cache or the scheduler can add to a first run.
LOSING_SECONDS = 0.3


@dataclass(frozen=True)
class Race:
    timings: dict[Side, Timing]

    @property
    def ours(self) -> Timing:
        return next(t for s, t in self.timings.items() if s.library == OURS.library)

    @property
    def speedup(self) -> float:
        """The fastest peer's time over ours; a lower bound if all were stopped."""
        peers = [t for t in self.timings.values() if t is not self.ours]
        return min(timing.seconds for timing in peers) / self.ours.seconds

    @property
    def results(self) -> dict[Side, Any]:
        return {s: t.result for s, t in self.timings.items() if not t.stopped}

    def cells(self) -> dict[str, float | str]:
        times = {side.name: timing.cell() for side, timing in self.timings.items()}
        return times | {"speed-up": self.speedup}


def _race(
    jobs: dict[Side, Callable[[], Job]], options: Options, limit: float | None = None
) -> Race:
    timings = {}
    for side, prepare in jobs.items():
        unlimited = options.patient or side.library == OURS.library
        timing = measure(prepare, options.budget, None if unlimited else limit)
        timings[side] = timing
        if side.library != OURS.library:
            lost = LOSING_RATIO * timing.seconds + LOSING_SECONDS
            limit = min(lost, limit or lost)
    return Race(timings)


def fit_alone(workload: Workload, options: Options, **params: Any) -> Timing:
    """Time our fit, with some parameters changed."""
    changed = replace(workload, params=workload.params | params)
    return race_fit(changed, options, peers=()).ours


def race_fit(
    workload: Workload,
    options: Options,
    peers: Iterable[Side] = PEERS,
    limit: float | None = None,
) -> Race:
    """Time the whole ``fit`` call. No peer gets more than ``limit`` seconds."""
    present = [side for side in (OURS, *peers) if side.offers(workload.estimator)]
    jobs = {side: partial(sides.fit_job, side, workload) for side in present}
    return _race(dict(jobs), options, limit)


def race_call(
    workload: Workload, fits: Race, method: str, X: Matrix, options: Options
) -> Race:
    """Time a method of each library's model, all on the same input."""

    def prepare(library: str) -> Job:
        own = [fit for side, fit in fits.results.items() if side.library == library]
        if own:
            # oneDAL predicts at the input's precision, whichever it was fitted at.
            return sides.call_job(pickle.loads(own[-1].pickled), method, X)
        model = sides.scikit_learn_model(workload, fits.ours.result)
        return sides.call_job(model, method, X)

    finished = [replace(side, dtype="float64") for side in fits.results]
    order = [OURS, *finished, SCIKIT_LEARN]
    if len(fits.ours.result.intercept) > sides.MANY_PAIRS:
        order.insert(1, SCIKIT_LEARN)
    return _race({side: partial(prepare, side.library) for side in order}, options)


def check_optimality(
    workload: Workload, fits: Race, report: Report
) -> dict[Side, float]:
    """Return each finished side's KKT violation, and report ours if it is too large."""
    found = optimality.violations(workload, list(fits.results.values()))
    violations = dict(zip(fits.results, found, strict=True))
    report.require(f"{workload.name}: KKT violation", violations[OURS], sides.TOLERANCE)
    return violations


def check_alone(workload: Workload, ours: Timing, report: Report) -> float:
    return check_optimality(workload, Race({OURS: ours}), report)[OURS]


def report_fit(
    workload: Workload, fits: Race, report: Report, goal: float, table: str = "fit"
) -> None:
    """Report the times, the speed-up beside its goal, and every side's violation."""
    violations = check_optimality(workload, fits, report)
    report.row(f"{table}, seconds", workload.name, fits.cells())
    by_name = {side.name: violation for side, violation in violations.items()}
    report.row(f"{table}, KKT violation", workload.name, by_name)
    report.speedup(table, workload.name, fits.speedup, goal)

"""The evidence that a model solves its problem."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from widemargin import _core
from widemargin.matrices import Floats

# The statuses of a fit that the user cut short.
LIMITS = ("stopped", "time_limit", "iteration_limit")
# From best to worst. The first two meet the tolerance.
SEVERITY = ("optimal", "converged", *LIMITS, "stalled", "violated")

_CAUSES = {
    "stopped": "The fit was stopped on request",
    "time_limit": "The solver ran out of time (max_time)",
    "iteration_limit": "The solver ran out of iterations (max_iter)",
    "stalled": "The solver stalled at the limit of float64 arithmetic",
    "violated": "The model does not meet the optimality conditions",
}

RESIDUALS = (
    "stationarity",
    "primal_feasibility",
    "dual_feasibility",
    "complementary_slackness",
)

# A printed certificate lists this many pairs of classes, the worst first.
MAX_PRINTED_PROBLEMS = 10


def _total(field: str) -> Any:
    return property(lambda self: self.reports[field].sum().item())


def _largest(field: str) -> Any:
    return property(lambda self: self.reports[field].max().item())


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """How near a model is to the optimum, by the KKT conditions and the duality gap.

    With many classes, objectives and iterations are summed over the pairs, and the
    status and the residuals are those of the worst pair. ``problems`` has each pair's.

    Attributes
    ----------
    ok : bool
        Whether the tolerance is met. This is also the certificate's truth value.
    status : str
        "optimal" (solved exactly) or "converged" (within the tolerance); otherwise
        "iteration_limit", "time_limit", "stopped", "stalled" or "violated".
    primal_objective, dual_objective, duality_gap : float
        The optimum lies between the two objectives.
    stationarity : float
        The residual of the equality constraint, over the sum of the multipliers.
    primal_feasibility : float
        The deepest margin violation by a row that is not at its upper bound.
    dual_feasibility : float
        The farthest that a multiplier lies outside its box, over the largest one.
    complementary_slackness : float
        The largest excess margin of a support vector.
    violation, tolerance : float
        The gap of the most violating pair of rows, and what it had to meet.
    iterations : int
    slacks : ndarray or None
        Only from ``verify``: each row's slack. With many classes, column ``r`` is for
        the row's problem against the ``r``-th of the other classes.
    """

    reports: NDArray[np.void]
    classes: NDArray[Any] | None = None
    slacks: Floats | None = None

    iterations = _total("iterations")
    primal_objective = _total("primal_objective")
    dual_objective = _total("dual_objective")
    duality_gap = _total("duality_gap")
    stationarity = _largest("stationarity")
    primal_feasibility = _largest("primal_feasibility")
    dual_feasibility = _largest("dual_feasibility")
    complementary_slackness = _largest("complementary_slackness")
    violation = _largest("violation")
    tolerance = _largest("tolerance")

    @property
    def status(self) -> str:
        return SEVERITY[int(self._severities().max())]

    @property
    def ok(self) -> bool:
        return self.status not in _CAUSES

    @property
    def warning(self) -> str | None:
        """What to tell the user if the tolerance is not met."""
        if self.ok:
            return None
        worst = self.reports[self._worst_first()[0]]
        if self.status in LIMITS and worst["violation"] <= worst["tolerance"]:
            return f"{_CAUSES[self.status]}. Only its last steps or its calibration were cut."
        return (
            f"{_CAUSES[self.status]}. The KKT violation is {worst['violation']:.3g} "
            f"for a tolerance of {worst['tolerance']:.3g}, and the duality gap is "
            f"{self.duality_gap:.3g}."
        )

    @property
    def problems(self) -> list["Certificate"]:
        """A certificate for each pair of classes, in the order of ``intercept_``."""
        pairs = [None] if self.classes is None else self._pairs()
        return [
            Certificate(self.reports[i : i + 1], pair) for i, pair in enumerate(pairs)
        ]

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        count = len(self.reports)
        scope = f" over {count:,} pairs of classes" if count > 1 else ""
        figures = {
            "primal_objective": ".10g",
            "dual_objective": ".10g",
            **dict.fromkeys(
                ("duality_gap", *RESIDUALS, "violation", "tolerance"), ".3g"
            ),
        }
        lines = [
            f"Certificate: {self.status} after {self.iterations:,} iterations{scope}"
        ]
        for name, style in figures.items():
            lines.append(f"  {name.replace('_', ' '):<25}{getattr(self, name):{style}}")
        return "\n".join(lines + (self._describe_pairs() if count > 1 else []))

    def _describe_pairs(self) -> list[str]:
        shown = self._worst_first()[:MAX_PRINTED_PROBLEMS]
        lines = [
            f"  {'pair, worst first':<25}{'status':<17}{'violation':<11}duality gap"
        ]
        for report, pair in zip(self.reports[shown], self._pairs()[shown], strict=True):
            name = f"{pair[0]} / {pair[1]}"
            lines.append(
                f"  {name:<24} {_core.STATUSES[report['status']]:<17}"
                f"{report['violation']:<11.3g}{report['duality_gap']:.3g}"
            )
        if hidden := len(self.reports) - len(shown):
            lines.append(f"  and {hidden:,} more")
        return lines

    def _pairs(self) -> NDArray[Any]:
        assert self.classes is not None
        return self.classes[np.column_stack(np.triu_indices(len(self.classes), 1))]

    def _severities(self) -> NDArray[np.intp]:
        ranks = [SEVERITY.index(name) for name in _core.STATUSES]
        return np.array(ranks)[np.asarray(self.reports["status"], np.intp)]

    def _worst_first(self) -> NDArray[np.intp]:
        return np.lexsort((-self.reports["violation"], -self._severities()))

"""Regression with an infinite C: every target must lie inside the tube."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from widemargin import _core
from widemargin.certificate import LIMITS, Certificate
from widemargin.examples import Examples
from widemargin.settings import Settings

# The values of C to try, in units of the targets' range. Past the last, rounding in a sum
# of such multipliers would be as large as the default tolerance.
TRIAL_COSTS = (1e0, 1e3, 1e6, 1e9, 1e12)


def solve_hard_tube(
    examples: Examples, settings: Settings, solve: Callable[..., _core.Solution]
) -> tuple[_core.Solution, Settings]:
    """Raise C until no multiplier reaches it. A larger C would then change nothing.

    Returns the solution, and the settings with the finite C that it meets.
    """
    weights = examples.weights
    unit = (np.ptp(examples.y[weights > 0]) or 1.0) / weights[weights > 0].min()
    solution = None
    for cost in TRIAL_COSTS:
        trial = replace(settings, C=cost * unit)
        solution = solve(examples, trial, start=solution)
        values, rows, _ = solution.coefficients
        bounded = rows[np.isclose(abs(values) / weights[rows], trial.C, atol=0)]
        status = Certificate(solution.reports).status
        if not len(bounded) or status in LIMITS:
            return solution, trial
        if status == "stalled":
            break
    raise ValueError(
        f"C is infinite, but no function was found that comes within epsilon="
        f"{settings.epsilon} of every target, such as that of row {bounded[0]}. "
        "Use a finite C, or a larger epsilon."
    )

"""The compiled core. Private: ``widemargin.training`` and ``widemargin.model`` wrap it.

A fit solves one *problem* for each pair of classes ``(i, j)``, ``i < j``, in
lexicographic order, or a single problem when there are no classes. Its decision value
is ``sum(coefficient * K) + intercept``, and a positive value votes for class ``i``.

An *own-problem table* has a line for each training row and ``max(classes - 1, 1)``
columns: column ``r`` is the row's problem against the ``r``-th of the other classes.

Every call checks its arguments (``ValueError``, also for NaN or infinity in a matrix),
releases the GIL, and stops on Ctrl-C. Objects may be shared between threads.
"""

from collections.abc import Callable, Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]

# A 2-D float32 or float64 array with any strides, or a SciPy CSR matrix of those with
# sorted, distinct 32- or 64-bit indices. It is borrowed, never copied or modified.
type Matrix = Any

# ``(values, columns, starts)`` of a CSR matrix with a line for each problem.
type Coefficients = tuple[Floats, Integers, Integers]

# A structured array with a record for each problem, in the fitted model's units:
#   status       index into STATUSES
#   iterations   steps taken
#   intercept    b
#   implied      what a nu formulation found: C for nu_svc, epsilon for nu_svr; else 0
#   squared_norm |w|^2
#   primal_objective, dual_objective, duality_gap
#   stationarity             |equality constraint's residual| / sum of multipliers
#   primal_feasibility       deepest margin violation of a row not at its upper bound
#   dual_feasibility         farthest multiplier outside its box / largest multiplier
#   complementary_slackness  largest excess margin of a support vector
#   violation    LIBSVM's stopping measure: the gap of the most violating pair
#   tolerance    what ``violation`` had to meet: ``tol``, tightened on small scales
type Reports = NDArray[np.void]

# "optimal" (exact finish), "converged" (within tolerance); and those that need a
# warning: "iteration_limit", "time_limit", "stopped", "stalled", "violated" (certify).
STATUSES: tuple[str, ...]

class ZeroMarginError(ValueError):
    """The (reduced) hulls of two classes meet, under a hard margin or nu_svc.

    ``args`` is ``(first_class, second_class, rows, weights)``: the weights of each
    class sum to one, and both weighted means are the same point in feature space.
    """

class Kernel:
    def __init__(
        self,
        name: Literal["linear", "poly", "rbf", "sigmoid", "laplacian", "precomputed"],
        gamma: float = 0.0,
        coef0: float = 0.0,
        degree: int = 0,
    ) -> None: ...

class Formulation:
    """Row ``i`` is bounded by ``C * weights[i]``; zero drops it; ``C`` may be inf.

    ``nu_svc`` and ``one_class`` ignore ``C``. A pair with a weightless class is a
    ``ValueError``, as is an infeasible ``nu``.
    """

    def __init__(
        self,
        name: Literal["c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr"],
        weights: Floats,
        C: float = 1.0,
        nu: float = 0.5,
        epsilon: float = 0.1,
    ) -> None: ...

class Solution:
    @property
    def coefficients(self) -> Coefficients:
        """Signed multipliers; the columns are the caller's rows, ascending."""
    @property
    def reports(self) -> Reports: ...
    @property
    def values(self) -> Floats:
        """Own-problem table of decision values; empty without ``keep_values``."""

class TrainingSet:
    """Rows, labels and a kernel cache that any number of fits share."""

    def __init__(
        self,
        X: Matrix | Callable[[Integers, Integers], Floats],
        y: Floats,
        classes: int,
        kernel: Kernel,
        *,
        cache_bytes: float,
        threads: int,
        device: int = -1,
    ) -> None:
        """Take ``y`` as class numbers ``0 .. classes - 1``, or targets if no classes.

        With the kernel "precomputed", ``X`` is the symmetric Gram matrix, or a function
        that returns the block for given rows and columns, called on the fitting thread
        when ``threads`` is one. ``device`` is a CUDA ordinal, or -1 for the CPU.
        """
    def fit(
        self,
        formulation: Formulation,
        *,
        tol: float,
        threads: int,
        shrinking: bool = True,
        exact_finish: bool = True,
        max_iter: int = -1,
        max_time: float = ...,
        start: Solution | Coefficients | None = None,
        keep_values: bool = False,
        problems: Integers | None = None,
        progress: Callable[[int, int, float], bool | None] | None = None,
    ) -> Solution:
        """Solve every problem, or the listed ones, with the same bits for any threads.

        ``start`` may come from other weights or another C; it is made feasible. A
        ``Solution`` of this training set that kept its values also saves recomputing
        them. ``keep_values`` covers rows of zero weight too, so it yields held-out
        values. ``progress(problems_done, iterations, violation)`` is called on the
        calling thread about every 50 ms, and returns True to stop the fit.
        """

class Predictor:
    """A model's decision function. A row's result is independent of its batch."""

    def __init__(
        self,
        support_vectors: Matrix | Integers,
        coefficients: Coefficients,
        intercepts: Floats,
        classes: int,
        kernel: Kernel,
        device: int = -1,
    ) -> None:
        """Take coefficients whose columns number the support vectors.

        With the kernel "precomputed", ``support_vectors`` lists the column of ``X``
        that holds the kernel values of each.
        """
    def decision_values(self, X: Matrix, threads: int) -> Floats:
        """Return a rows x problems array, computed in float64."""
    def vote(self, X: Matrix, threads: int) -> Integers:
        """Return the class with most votes by ``decision_values``; ties go first."""

def certify(
    y: Floats,
    classes: int,
    formulation: Formulation,
    coefficients: Coefficients,
    reports: Reports,
    values: Floats,
) -> tuple[Reports, Floats]:
    """Recompute the reports from an own-problem table of decision values.

    Only ``intercept``, ``implied``, ``tolerance``, ``iterations`` and ``status`` are
    read from ``reports``. The status becomes "violated" where a residual is past the
    tolerance. Also returns the own-problem table of slacks.
    """

def linear_weights(support_vectors: Matrix, coefficients: Coefficients) -> Coefficients:
    """Return each problem's ``w``, summed without cancellation, as CSR."""

def variance(X: Matrix, weights: Floats, threads: int) -> float:
    """Return the variance of all entries, with each row counted by its weight."""

def instruction_sets() -> list[str]:
    """Return those that this CPU runs, best first.

    The environment variable ``WIDEMARGIN_SIMD``, read once, picks another.
    """

def instruction_set() -> str:
    """Return the one in use."""

def fit_sigmoids(
    values: Floats, y: Floats, weights: Floats, classes: int, threads: int
) -> Floats:
    """Return Platt's A and B for each problem, from an own-problem table of values."""

def class_scores(values: Floats, classes: int, threads: int) -> Floats:
    """Turn rows x problems decision values into votes plus confidence."""

def class_probabilities(
    values: Floats,
    classes: int,
    sigmoids: Floats,
    break_ties: bool,
    threads: int,
    follow_vote: bool = True,
) -> Floats:
    """Couple the pairs' chances, by default so that the vote's winner is likeliest."""

LARGEST_INDEX: int
LONGEST_LINE: int

def parse_rows(
    blocks: Iterable[bytes], labels_per_row: int, first_line: int
) -> tuple[Floats, Integers, Integers, Integers, NDArray[np.int32], Floats]:
    """Return LIBSVM text's labels, line numbers, query ids, starts, indices, values."""

def format_rows(
    labels: Floats, starts: Integers, indices: Integers, values: Floats, digits: int
) -> bytes:
    """Return CSR rows as LIBSVM text. Zero digits means as many as are exact."""

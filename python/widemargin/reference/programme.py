"""The quadratic programme that every formulation is, and its KKT conditions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from widemargin.reference.problem import Floats

EPSILON = float(np.finfo(np.float64).eps)
# Beside the largest eigenvalue, smaller ones are too uncertain to judge multipliers by.
SMALLEST_EIGENVALUE = 1e-9


@dataclass(frozen=True)
class Programme:
    """Minimise ``a P a / 2 + q a`` with ``P = outer(signs, signs) * K[rows][:, rows]``.

    The constraints are ``0 <= a <= upper``, ``signs @ a = balance`` and, if ``total``
    is given, ``sum(a) = total``.
    """

    K: Floats
    rows: NDArray[np.intp]
    signs: Floats
    q: Floats
    upper: Floats
    balance: float = 0.0
    total: float | None = None

    @cached_property
    def P(self) -> Floats:
        return np.outer(self.signs, self.signs) * self.K[np.ix_(self.rows, self.rows)]

    @cached_property
    def equalities(self) -> tuple[Floats, Floats]:
        if self.total is None:
            return self.signs[None], np.array([self.balance])
        A = np.vstack([self.signs, np.ones_like(self.signs)])
        return A, np.array([self.balance, self.total])

    def coefficients(self, a: Floats) -> Floats:
        return np.bincount(self.rows, self.signs * a).astype(np.float64)

    def objective(self, a: Floats) -> float:
        return float(a @ self.P @ a / 2 + self.q @ a)

    def rounding(self, a: Floats) -> float:
        """Return a bound on the gradient's rounding error."""
        terms = abs(self.P) @ a + abs(self.q)
        return float(EPSILON * np.sqrt(len(a)) * terms.max())

    def thresholds(self, a: Floats) -> tuple[float, float]:
        """Return the equalities' multipliers: b, and a nu formulation's half-width."""
        middles = []
        for interval in self._intervals(a):
            ends = [end for end in interval if np.isfinite(end)]
            middles.append(sum(ends) / len(ends))
        return (middles[0] + middles[-1]) / 2, (middles[0] - middles[-1]) / 2

    def reduced_gradient(self, a: Floats) -> Floats:
        """Return what is zero on free variables, and points outwards on the rest."""
        b, tube = self.thresholds(a)
        gradient: Floats = self.P @ a + self.q
        return gradient + b * self.signs + tube

    def violation(self, a: Floats) -> float:
        """Return the gap of the most violating pair, or infinity if infeasible."""
        A, sums = self.equalities
        if abs(A @ a - sums).max() > len(a) * EPSILON * a.sum():
            return np.inf
        return max(0.0, *(low - high for low, high in self._intervals(a)))

    def is_unique(self, a: Floats) -> bool:
        """Tell whether no feasible direction along the margin leaves w as it is."""
        slack = self.violation(a) + self.rounding(a)
        on_margin = abs(self.reduced_gradient(a)) <= 10 * slack
        A, P = self.equalities[0][:, on_margin], self.P[np.ix_(on_margin, on_margin)]
        if not on_margin.any():
            return True
        eigenvalues = np.linalg.eigvalsh(P + (P.max() or 1) * A.T @ A / len(P))
        return bool(eigenvalues[0] > SMALLEST_EIGENVALUE * eigenvalues[-1])

    def _intervals(self, a: Floats) -> list[tuple[float, float]]:
        """Return the range that the KKT conditions leave to b, or to b +- the tube."""
        wanted = -self.signs * (self.P @ a + self.q)
        positive = self.signs > 0
        rises = np.where(positive, a < self.upper, a > 0)
        falls = np.where(positive, a > 0, a < self.upper)
        groups = [True] if self.total is None else [positive, ~positive]
        return [
            (
                float(wanted[rises & group].max(initial=-np.inf)),
                float(wanted[falls & group].min(initial=np.inf)),
            )
            for group in groups
        ]

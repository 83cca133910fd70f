"""Feature scaling that a model carries with it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


def column_ranges(X: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return each column's least and greatest value. Absent entries count as zero."""
    least, greatest = X.min(axis=0), X.max(axis=0)
    if sparse.issparse(X):
        least, greatest = least.toarray(), greatest.toarray()
    return least.astype(np.float64).ravel(), greatest.astype(np.float64).ravel()


@dataclass(frozen=True, eq=False)
class Scaling:
    """The map ``(x - centre) / radius``, column by column.

    Attributes
    ----------
    centre : ndarray of shape (n_features,)
    radius : ndarray of shape (n_features,)
        Positive. It is infinite for a column that was constant, which maps to zero.
    """

    centre: NDArray[np.float64]
    radius: NDArray[np.float64]

    @classmethod
    def fit(cls, X: Any) -> Self:
        """Return the scaling that maps each column of ``X`` onto [-1, 1].

        Sparse rows are stretched alike but not shifted, so that they stay sparse. That
        changes no distance, and hence no RBF, Laplacian or linear model.

        Parameters
        ----------
        X : ndarray or CSR matrix of shape (n_samples, n_features)
            The training rows alone: leave out held-out rows and rows of zero weight.
        """
        least, greatest = column_ranges(X)
        # Halving first keeps the widest float64 ranges finite.
        radius = greatest / 2 - least / 2
        centre = np.zeros_like(radius) if sparse.issparse(X) else least + radius
        return cls(centre, np.where(radius > 0, radius, np.inf))

    def suits(self, n_features: int) -> bool:
        """Tell whether this is a valid scaling of so many features."""
        shapes = self.centre.shape == self.radius.shape == (n_features,)
        return bool(
            shapes and np.isfinite(self.centre).all() and (self.radius > 0).all()
        )

    def scratch(self, X: Any) -> int:
        """Return about how many values ``apply`` makes for each row of ``X``."""
        return int(X.nnz // X.shape[0] if self._keeps_sparse(X) else X.shape[1])

    def _keeps_sparse(self, X: Any) -> bool:
        return bool(sparse.issparse(X) and not self.centre.any())

    def apply(self, X: Any) -> Any:
        """Return a scaled float64 copy of ``X``, sparse if ``X`` is and can stay so."""
        if self._keeps_sparse(X):
            values = X.data / self.radius[X.indices]
            return sparse.csr_array((values, X.indices, X.indptr), shape=X.shape)
        scaled = (X.toarray() if sparse.issparse(X) else X) - self.centre
        scaled /= self.radius
        return scaled

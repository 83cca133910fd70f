"""Pad and renumber sparse columns. Hashed indices cost no memory for those unused."""

from typing import Any

import numpy as np
from scipy import sparse

from widemargin.matrices import Integers

# A stored entry takes 12 bytes and a cell 8, so the array is under 3 times as large.
CHEAP_CELLS_PER_ENTRY = 4


def with_width(X: sparse.csr_array, width: int) -> sparse.csr_array:
    """Return ``X`` with columns of zeros added, or its last columns dropped."""
    if width < X.shape[1]:
        return X[:, :width]
    return sparse.csr_array((X.data, X.indices, X.indptr), shape=(X.shape[0], width))


def wasteful(*matrices: Any) -> bool:
    """Tell whether a table over the columns would outweigh the stored entries."""
    return bool(matrices[0].shape[1] > sum(X.nnz for X in matrices) + 1)


def used_columns(*matrices: Any) -> Integers:
    """Return the columns, ascending, in which some CSR matrix stores an entry.

    Column 0 is always among them, so that no matrix is left without one.
    """
    indices = np.concatenate([[0], *(X.indices for X in matrices)])
    return np.sort(np.unique(indices, sorted=False)).astype(np.int64)


def narrowed(X: Any, columns: Integers) -> sparse.csr_array:
    """Return ``X[:, columns]`` for ascending columns, at no cost in X's width."""
    positions = np.searchsorted(columns, X.indices)
    kept = np.append(columns, -1)[positions] == X.indices
    starts = np.concatenate([[0], np.cumsum(kept)])[X.indptr]
    shape = X.shape[0], len(columns)
    return sparse.csr_array((X.data[kept], positions[kept], starts), shape=shape)


def widened(X: Any, columns: Integers, width: int) -> sparse.csr_array:
    """Undo ``narrowed``."""
    shape = X.shape[0], width
    return sparse.csr_array((X.data, columns[X.indices], X.indptr), shape=shape)


def dense_if_cheap(X: Any) -> Any:
    """Return a CSR matrix as an array, unless that takes much more memory."""
    rows, columns = X.shape
    return X.toarray() if rows * columns <= X.nnz * CHEAP_CELLS_PER_ENTRY else X

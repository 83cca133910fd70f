"""Arrays and sparse matrices in the forms that the core takes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]
# A dense array or a SciPy CSR matrix. A callable kernel takes any sequence of rows.
type Matrix = Any

CORE_DTYPES = (np.dtype(np.float64), np.dtype(np.float32))

# Work on a rows x columns table goes in blocks of this many values: 32 MB of float64.
BLOCK_VALUES = 1 << 22


class Coefficients(NamedTuple):
    """The arrays of a CSR matrix with a line for each problem."""

    values: Floats
    columns: Integers
    starts: Integers

    def problems(self) -> Integers:
        """Return the problem that each value belongs to."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


def is_sparse(X: object) -> bool:
    """Recognise SciPy's sparse types without the cost of importing them."""
    return not isinstance(X, np.ndarray) and hasattr(type(X), "tocsr")


def as_matrix(X: Any) -> Matrix:
    """Return ``X`` as floats, dense or canonical CSR. It is copied only if need be."""
    sparse = is_sparse(X)
    if not sparse:
        X = np.asarray(X)
    if X.ndim != 2:
        raise ValueError(f"X must have rows and columns, but its shape is {X.shape}.")
    if X.dtype.kind == "c":
        raise ValueError("X holds complex numbers, which are not supported.")
    if sparse:
        X = X.tocsr()
    if X.dtype not in CORE_DTYPES:
        X = X.astype(np.float64)
    if not sparse:
        return X if X.flags.aligned else X.copy()
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def count_rows(X: Matrix) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def take_rows(X: Matrix, rows: Integers) -> Matrix:
    """Return a copy of some rows of an array, a CSR matrix, a frame or a sequence."""
    if isinstance(X, list | tuple):
        return [X[row] for row in rows]
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


def row_blocks(X: Matrix, width: int) -> Iterator[Matrix]:
    """Split ``X`` so that ``width`` values for each row of a block take little room."""
    rows, step = count_rows(X), max(BLOCK_VALUES // max(width, 1), 1)
    if rows <= step:
        yield X
        return
    sliceable = X.iloc if hasattr(X, "iloc") else X
    for first in range(0, rows, step):
        yield sliceable[first : first + step]


def read_only(X: Matrix) -> Matrix:
    """Return a view of an array that refuses edits; a CSR matrix is locked in place."""
    if is_sparse(X):
        X.data, X.indices, X.indptr = map(read_only, (X.data, X.indices, X.indptr))
    elif isinstance(X, np.ndarray):
        X = X.view(np.ndarray)
        X.flags.writeable = False
    return X


def is_valid_csr(
    values: Any, columns: Any, starts: Any, shape: tuple[int, int]
) -> bool:
    """Tell whether the arrays can be read as CSR without leaving their bounds."""
    return bool(
        columns.dtype.kind == starts.dtype.kind == "i"
        and starts.shape == (shape[0] + 1,)
        and values.shape == columns.shape == (starts[-1],)
        and starts[0] == 0
        and (starts[:-1] <= starts[1:]).all()
        and (not len(columns) or 0 <= columns.min() <= columns.max() < shape[1])
    )

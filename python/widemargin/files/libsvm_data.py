"""Rows in the LIBSVM text format."""

import operator
import os
import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from scipy import sparse

from widemargin import _core
from widemargin.files.streams import FilePath, blaming, reading
from widemargin.matrices import Floats, Integers
from widemargin.sparse_columns import with_width

# A block of text stays in the processor's cache between being read and being parsed.
_BLOCK_BYTES = 1 << 18
# Rows are formatted about this many entries at a time, which bounds the text held.
BLOCK_ENTRIES = 1 << 18


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of a file. Column ``i`` of ``X`` is the file's index ``i``."""

    X: sparse.csr_array
    labels: Floats
    lines: Integers
    query_ids: Integers

    def line_of(self, entry: int | np.integer) -> int:
        """Return the line that holds a stored entry of ``X``."""
        return int(self.lines[np.searchsorted(self.X.indptr, entry, "right") - 1])

    def features(self, *, zero_based: bool, advice: str) -> sparse.csr_array:
        """Return ``X`` with the file's first index, 0 or 1, in column 0."""
        X = self.X
        if zero_based:
            return X
        if not X.indices.all():
            line = self.line_of(X.indices.argmin())
            raise ValueError(f"line {line}: the index 0 is used; {advice}")
        shape = X.shape[0], max(X.shape[1] - 1, 1)
        return sparse.csr_array((X.data, X.indices - 1, X.indptr), shape=shape)


def parse_rows(stream: BinaryIO, labels_per_row: int = 1, first_line: int = 1) -> Rows:
    """Read the rest of a stream. The labels come out flat, row after row."""
    blocks = iter(partial(stream.read, _BLOCK_BYTES), b"")
    labels, lines, query_ids, starts, indices, values = _core.parse_rows(
        blocks, labels_per_row, first_line
    )
    # SciPy would otherwise widen the indices to the type of the starts.
    offsets = starts.astype(sparse.get_index_dtype(maxval=len(indices)))
    shape = len(lines), int(indices.max(initial=0)) + 1
    X = sparse.csr_array((values, indices, offsets), shape=shape)
    return Rows(X, labels, lines, query_ids)


def read_rows(path: FilePath) -> Rows:
    """Read a data file, which must have a row."""
    with reading(path) as stream:
        rows = parse_rows(stream)
        if not len(rows.labels):
            raise ValueError("the file has no rows")
    return rows


def write_rows(
    stream: BinaryIO,
    labels: Floats,
    X: sparse.csr_array,
    *,
    first_index: int,
    digits: int = 0,
) -> None:
    """Write rows with so many significant digits, or by default exactly."""
    step = max(1, BLOCK_ENTRIES * len(labels) // max(X.nnz + labels.size, 1))
    for start in range(0, len(labels), step):
        rows = slice(start, start + step)
        block = X[rows]
        indices = block.indices.astype(np.int64) + first_index
        stream.write(
            _core.format_rows(labels[rows], block.indptr, indices, block.data, digits)
        )


def load_libsvm(
    path: FilePath,
    *,
    n_features: int | None = None,
    zero_based: bool = False,
    query_id: bool = False,
) -> tuple[Any, ...]:
    """Read a data file in the LIBSVM text format.

    Parameters
    ----------
    path : str or path-like
        It is decompressed if it ends in ``.gz``, ``.bz2``, ``.xz`` or ``.zst``.
    n_features : int, optional
        The number of columns: for a test file, that of the training file. A narrower
        file gains columns of zeros. A wider one loses the features that training never
        saw, with a warning. By default, the file's largest index is the last column.
    zero_based : bool, default=False
        Whether column 0 is index 0 rather than index 1. This is never guessed: index 0
        in a file that is read as one-based is an error.
    query_id : bool, default=False
        Whether to return each row's ``qid:`` too.

    Returns
    -------
    X : scipy.sparse.csr_array of float64, shape (n_samples, n_features)
    y : ndarray of float64, shape (n_samples,)
    query_ids : ndarray of int64, shape (n_samples,)
        Only with ``query_id=True``.

    Raises
    ------
    ValueError
        If the file is malformed. The message has the file, the line and the cause.
    """
    if n_features is not None and operator.index(n_features) < 1:
        raise ValueError(f"n_features must be at least 1, not {n_features}")
    rows = read_rows(path)
    with blaming(path):
        X = rows.features(
            zero_based=zero_based,
            advice="pass zero_based=True, for the training and the test file alike",
        )
        if query_id and len(rows.query_ids) != len(rows.labels):
            raise ValueError(
                f"only {len(rows.query_ids)} of its {len(rows.labels)} rows have a qid"
            )
    if n_features is not None:
        if n_features < X.shape[1]:
            line = rows.line_of(np.argmax(X.indices >= n_features))
            warnings.warn(
                f"{os.fspath(path)}, line {line}: features past the first "
                f"{n_features} are left out",
                stacklevel=2,
            )
        X = with_width(X, n_features)
    return (X, rows.labels, rows.query_ids) if query_id else (X, rows.labels)

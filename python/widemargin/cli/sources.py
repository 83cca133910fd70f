"""What reading a training file and a test file have in common."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from widemargin.files.libsvm_data import Rows
from widemargin.files.streams import reading
from widemargin.files.tables import TableReader, TableStyle, is_table
from widemargin.files.words import at_line
from widemargin.matrices import Floats


def reads_table(path: str, arguments: argparse.Namespace) -> bool:
    return is_table(path) or arguments.target is not None or arguments.no_header


@contextmanager
def open_table(
    path: str, arguments: argparse.Namespace, known: Sequence[str]
) -> Iterator[TableReader]:
    style = TableStyle(
        not arguments.no_header, arguments.decimal_comma, arguments.encoding
    )
    with reading(path) as stream:
        yield TableReader(stream, style, known)


def kernel_values(rows: Rows, width: int) -> Floats:
    """Return the entries 1 to ``width``. Each row must state them, zeros too."""
    X = rows.X
    wanted = np.concatenate([[0], np.cumsum((X.indices >= 1) & (X.indices <= width))])
    whole = np.diff(wanted[X.indptr]) == width
    if not whole.all():
        raise at_line(
            rows.lines[whole.argmin()],
            f"with a precomputed kernel, a row has every index from 1 to {width}",
        )
    return np.asarray(X[:, 1 : width + 1].toarray())

"""The rows of a test file, in the columns that a model takes, and any labels."""

import argparse
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from widemargin.cli.sources import kernel_values, open_table, reads_table
from widemargin.columns import Columns, as_category
from widemargin.files.cells import to_numbers
from widemargin.files.libsvm_data import read_rows
from widemargin.files.streams import blaming
from widemargin.files.tables import TableReader
from widemargin.files.words import at_line, quote
from widemargin.matrices import Integers, Matrix
from widemargin.model import Model


@dataclass(frozen=True, eq=False)
class QueryData:
    X: Matrix
    # The rows that have a label, and those labels.
    labelled: Integers
    y: NDArray[Any]


def read_query_data(
    path: str, model: Model, arguments: argparse.Namespace
) -> QueryData:
    if reads_table(path, arguments) or model.columns is not None:
        return _query_table(path, model, arguments)
    rows = read_rows(path)
    with blaming(path):
        if model.kernel.function == "precomputed":
            X = kernel_values(rows, model.n_features)
        else:
            advice = "the model counts from 1, unless you pass --zero-based"
            X = rows.features(zero_based=model.zero_based, advice=advice)
    return QueryData(X, np.arange(len(rows.labels)), rows.labels)


def _query_table(path: str, model: Model, arguments: argparse.Namespace) -> QueryData:
    columns = model.columns
    if columns is None and model.feature_names is not None:
        columns = Columns(tuple(model.feature_names), {})
    given = [] if arguments.target is None else [arguments.target]
    with open_table(
        path, arguments, [*given, *(columns.names if columns else ())]
    ) as reader:
        target = None
        if given:
            target = reader.require(arguments.target)
        elif columns and columns.target is not None:
            target = reader.find(columns.target)
        columns = columns or _by_position(reader, target, model.n_features)
        own = {name: reader.require(name) for name in columns.names}
        numeric = [own[name] for name in own if name not in columns.categories]
        text = [own[name] for name in columns.categories]
        if target in own.values():
            raise ValueError(f"the target {quote(target or '')} is one of the features")
        cells, lines = reader.read(numeric, [*text, *filter(None, [target])])

        y = cells[target] if target else np.full(len(lines), "")
        labelled = np.flatnonzero(y != "")
        y = y[labelled]
        if target and model.formulation.endswith("svr"):
            y = to_numbers(target, y, lines[labelled], arguments.decimal_comma)
    table = {name: cells[own[name]] for name in own}
    for name, known in columns.categories.items():
        _warn_of_new_values(path, name, table[name], set(known), lines)
    return QueryData(columns.encode(table), labelled, y)


def _by_position(reader: TableReader, target: str | None, count: int) -> Columns:
    left_out = {target, *reader.unnamed}
    names = tuple(name for name in reader.names if name not in left_out)
    if len(names) != count:
        raise at_line(
            reader.header_line,
            f"the model has no column names and takes {count} features, but the table "
            f"has {len(names)}; name any column of labels with --target",
        )
    return Columns(names, {})


def _warn_of_new_values(
    path: str, name: str, cells: NDArray[Any], known: set[str], lines: Integers
) -> None:
    new = [row for row, cell in enumerate(cells) if as_category(cell) not in known]
    if new:
        warnings.warn(
            f"{path}, line {lines[new[0]]}: training never saw {quote(cells[new[0]])} "
            f"in the column {quote(name)}; such values ({len(new)} in all) count as "
            "none of the known ones",
            stacklevel=2,
        )

"""The rows and labels of a training file, whether LIBSVM text or a table."""

import argparse
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from widemargin.cli.sources import kernel_values, open_table, reads_table
from widemargin.columns import Columns, as_category
from widemargin.files.cells import to_labels, to_numbers, warn_of_lookalikes
from widemargin.files.libsvm_data import Rows, read_rows
from widemargin.files.libsvm_model import is_libsvm_label, serial_numbers
from widemargin.files.streams import blaming
from widemargin.files.words import at_line, quote, to_number
from widemargin.matrices import Integers, Matrix
from widemargin.model import Model
from widemargin.settings import CLASSIFIERS

# So few different fractions may be classes, such as ratings in half stars.
_MOST_GRADES = 20


@dataclass(frozen=True, eq=False)
class TrainingData:
    X: Matrix
    y: NDArray[Any] | None
    # What LIBSVM's default gamma is the inverse of.
    largest_index: int
    zero_based: bool = False
    columns: Columns | None = None
    # For a precomputed kernel, the column of the file that stands for each row.
    serials: Integers | None = None

    def describe(self, model: Model) -> Model:
        """Record in a model how later files are to be read."""
        if self.serials is not None:
            width = self.largest_index
            support = self.serials[model.support] - 1
            return replace(model, support=support, n_rows=width, n_features=width)
        if self.columns is None:
            return replace(model, zero_based=self.zero_based)
        names = (
            None if self.columns.categories else np.array(self.columns.names, object)
        )
        return replace(model, columns=self.columns, feature_names=names)


def read_training_data(arguments: argparse.Namespace) -> TrainingData:
    path = arguments.training_file
    if reads_table(path, arguments):
        return _training_table(path, arguments)
    if arguments.one_hot or arguments.ignore:
        raise ValueError("--one-hot and --ignore are for a table, with --target")
    rows = read_rows(path)
    largest_index = rows.X.shape[1] - 1
    with blaming(path):
        y = _class_labels(rows) if arguments.type in CLASSIFIERS else rows.labels
        if arguments.kernel == "precomputed":
            serials = serial_numbers(rows, largest_index)
            gram = kernel_values(rows, largest_index)[:, serials - 1]
            return TrainingData(gram, y, largest_index, serials=serials)
    # The model records this, so that no later file's columns depend on its content.
    zero_based = not rows.X.indices.all()
    X = rows.features(zero_based=zero_based, advice="")
    return TrainingData(X, y, largest_index, zero_based)


def _class_labels(rows: Rows) -> Integers:
    valid = is_libsvm_label(rows.labels)
    if not valid.all():
        row = valid.argmin()
        raise at_line(
            rows.lines[row],
            f"the class label {rows.labels[row]} is not a 32-bit whole number; "
            "for regression, pass -s 3",
        )
    return rows.labels.astype(np.int64)


def _training_table(path: str, arguments: argparse.Namespace) -> TrainingData:
    if arguments.target is None and arguments.type != "one_class":
        raise ValueError(f"{path}: name the column of labels with --target")
    if arguments.kernel == "precomputed":
        raise ValueError(f"{path}: a precomputed kernel must be in LIBSVM's format")
    targets = [] if arguments.target is None else [arguments.target]
    named = [*targets, *arguments.one_hot, *arguments.ignore]
    with open_table(path, arguments, named) as reader:
        targets = [reader.require(name) for name in targets]
        one_hot = {reader.require(name) for name in arguments.one_hot}
        left_out = {*targets, *map(reader.require, arguments.ignore)}
        unnamed = [name for name in reader.unnamed if name not in left_out]
        left_out.update(unnamed)
        names = [name for name in reader.names if name not in left_out]
        if not names:
            raise at_line(reader.header_line, "no column is left to be a feature")
        text = [name for name in names if name in one_hot]
        numeric = [name for name in names if name not in one_hot]
        cells, lines = reader.read(numeric, [*text, *targets, *unnamed])
        _require_empty(cells, unnamed, lines)

        y = None
        if arguments.type in CLASSIFIERS:
            y = to_labels(targets[0], cells[targets[0]], lines)
            warn_of_lookalikes(path, targets[0], cells[targets[0]], lines)
            _require_classes(targets[0], y, lines)
        elif arguments.type != "one_class":
            y = to_numbers(
                targets[0], cells[targets[0]], lines, arguments.decimal_comma
            )
    for name in text:
        warn_of_lookalikes(path, name, cells[name], lines)
    categories = {
        name: tuple(sorted(set(map(as_category, cells[name])))) for name in text
    }
    columns = Columns(tuple(names), categories, *targets)
    return TrainingData(columns.encode(cells), y, columns.n_features, columns=columns)


def _require_empty(cells: dict[str, Any], unnamed: list[str], lines: Integers) -> None:
    """Stop a data frame's row numbers, for one, from passing as a feature."""
    for name in unnamed:
        if (filled := cells[name] != "").any():
            raise at_line(
                lines[filled.argmax()],
                f"column {name} has a value but no name; name it, or leave it out with "
                f"--ignore {name}",
            )


def _require_classes(name: str, labels: NDArray[Any], lines: Integers) -> None:
    """Refuse a column of measurements, each of which would become a class."""
    if labels.dtype != object or len(set(labels)) <= _MOST_GRADES:
        return
    numbers = np.array([to_number(label.replace(",", ".")) for label in labels])
    if np.isfinite(numbers).all() and (fractional := numbers % 1 > 0).any():
        row = fractional.argmax()
        raise at_line(
            lines[row],
            f"the column {quote(name)} holds measurements such as "
            f"{quote(labels[row])}, not classes; for regression, pass -s 3",
        )

"""Predict with a model, as svm-predict does."""

import argparse
import csv
import io
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from widemargin.cli import estimates, options, results
from widemargin.cli.query_data import read_query_data
from widemargin.cli.sources import reads_table
from widemargin.files.cells import as_text_cell
from widemargin.files.models import read_model
from widemargin.files.streams import blaming, content_suffix, writing
from widemargin.files.tables import SEPARATORS, is_table
from widemargin.matrices import Floats, Matrix
from widemargin.model import Model
from widemargin.widths import match_widths


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("test_file", help="LIBSVM text, CSV or TSV")
    parser.add_argument("model_file", help="in LIBSVM's format or widemargin's")
    parser.add_argument("output_file", help="gets a line for each row")
    options.option(
        parser, "-b --probability", options.switch, False, "write probabilities too"
    )
    parser.add_argument(
        "--zero-based",
        action="store_true",
        help="index 0 is the first feature of a model that was saved from Python",
    )
    options.add_table_options(parser, training=False)
    options.add_running_options(parser)


def has_estimates(model: Model) -> bool:
    parts = model.calibration, model.noise_scale, model.density_marks
    return any(part is not None for part in parts)


def run(arguments: argparse.Namespace) -> None:
    source, output = arguments.test_file, arguments.output_file
    options.check_output(output, source, arguments.model_file)
    table = reads_table(source, arguments)
    # Between two LIBSVM files, each index simply stands for itself.
    model, _ = read_model(arguments.model_file, zero_based=not table)
    if arguments.zero_based:
        model = replace(model, zero_based=True)
    if arguments.probability and not has_estimates(model):
        raise ValueError(
            f"{arguments.model_file}: it has no probabilities; train it with -b 1"
        )
    data = read_query_data(source, model, arguments)
    with blaming(source):
        predicted, chances = _predict(model, data.X, arguments)

    if table or model.columns or is_table(output) or not results.is_numeric(predicted):
        text = _as_table(model, predicted, chances, arguments)
    else:
        text = _as_libsvm(model, predicted, chances)
    with writing(output) as stream:
        # Without the mark, Excel takes UTF-8 for its local encoding.
        stream.write(text.encode("ascii" if text.isascii() else "utf-8-sig"))

    if arguments.quiet:
        return
    if has_estimates(model) and not arguments.probability:
        print("Model supports probability estimates, but disabled in prediction.")
    if model.noise_scale is not None and arguments.probability:
        print(results.noise_lines(model.noise_scale))
    if len(data.labelled):
        print(*results.score_lines(model, predicted[data.labelled], data.y), sep="\n")


def _predict(
    model: Model, X: Matrix, arguments: argparse.Namespace
) -> tuple[NDArray[Any], Floats | None]:
    model, X = match_widths(model, X)
    query = X, arguments.jobs, arguments.device
    chances = None
    if arguments.probability and model.density_marks is not None:
        values = model.decision_values(*query)[:, 0]
        chances = estimates.inlier_chances(model.density_marks, values)
    elif arguments.probability and model.classes is not None:
        if model.reports is None:  # In LIBSVM, the chances overrule the vote.
            chances = model.probabilities(*query, follow_vote=False)
            return model.classes[chances.argmax(axis=1)], chances
        chances = model.probabilities(*query)
    return model.predict(*query), chances


def _words(labels: NDArray[Any]) -> list[str]:
    return [results.label_text(label) for label in labels.tolist()]


def _as_libsvm(model: Model, predicted: NDArray[Any], chances: Floats | None) -> str:
    lines = _words(predicted)
    if chances is not None:
        pattern = " %g" * chances.shape[1]
        rows = zip(lines, chances.tolist(), strict=True)
        header = "label normal outlier"
        if model.classes is not None:
            header = " ".join(["labels", *_words(model.classes)])
        lines = [header, *(label + pattern % tuple(row) for label, row in rows)]
    return "\n".join([*lines, ""])


def _as_table(
    model: Model,
    predicted: NDArray[Any],
    chances: Floats | None,
    arguments: argparse.Namespace,
) -> str:
    def numbers(column: NDArray[Any]) -> list[str]:
        mark = "," if arguments.decimal_comma else "."
        return [repr(value).replace(".", mark) for value in column.tolist()]

    if not results.is_numeric(predicted):
        columns = [[as_text_cell(word) for word in _words(predicted)]]
    else:
        columns = [_words(predicted) if model.n_classes else numbers(predicted)]
    header = ["prediction"]
    if chances is not None:
        classes = (
            np.array(["normal", "outlier"]) if model.classes is None else model.classes
        )
        header += [f"P({word})" for word in _words(classes)]
        columns += [numbers(column) for column in chances.T]

    separator = SEPARATORS.get(content_suffix(arguments.output_file), ",")
    if separator == "," and arguments.decimal_comma:
        separator = ";"
    text = io.StringIO()
    # A spreadsheet may split at another separator than ours, and find a formula there.
    risky = any(set(word) & set(",;\t\r") for word in {*header, *columns[0]})
    quoting: Any = csv.QUOTE_ALL if risky and model.n_classes else csv.QUOTE_MINIMAL
    writer = csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting)
    writer.writerows([header, *zip(*columns, strict=True)])
    return text.getvalue()

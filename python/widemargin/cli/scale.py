"""Scale a LIBSVM file's features onto standard output, as svm-scale does."""

import argparse
import math
import sys
import warnings
from dataclasses import replace

import numpy as np

from widemargin.cli.options import check_output, option
from widemargin.files.libsvm_data import Rows, read_rows, write_rows
from widemargin.files.ranges import Ranges
from widemargin.files.streams import blaming, reading, writing
from widemargin.files.tables import is_table

# svm-scale prints features as "%g" does.
_DIGITS = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data_file", help="LIBSVM text")
    option(parser, "-l --lower", float, -1.0, "what a feature's least value becomes")
    option(parser, "-u --upper", float, 1.0, "what its greatest value becomes")
    parser.add_argument(
        "-y",
        "--labels",
        nargs=2,
        type=float,
        metavar=("LOWER", "UPPER"),
        help="scale the labels too, onto these limits",
    )
    files = parser.add_mutually_exclusive_group()
    files.add_argument("-s", "--save", metavar="FILE", help="save the ranges")
    files.add_argument("-r", "--restore", metavar="FILE", help="use saved ranges")


def run(arguments: argparse.Namespace) -> None:
    path, onto = arguments.data_file, (arguments.lower, arguments.upper)
    for lower, upper in filter(None, (onto, arguments.labels)):
        if not 0 < upper - lower < math.inf:
            raise ValueError(
                f"the lower limit {lower:g} must be below the upper, {upper:g}"
            )
    if is_table(path):
        raise ValueError(f"{path}: scale takes LIBSVM text; tune scales a table itself")
    if arguments.save:
        check_output(arguments.save, path)
    rows = read_rows(path)

    ranges = Ranges.of(rows.X, onto)
    if arguments.restore:
        with reading(arguments.restore) as stream:
            own, ranges = ranges, Ranges.read(stream)
        if len(unseen := np.setdiff1d(own.indices, ranges.indices)):
            warnings.warn(
                f"{len(unseen)} features of {path}, from index {unseen[0]}, have no "
                f"range in {arguments.restore}, and are scaled to 0",
                stacklevel=2,
            )
    if arguments.labels and ranges.labels is None:
        extent = float(rows.labels.min()), float(rows.labels.max())
        ranges = replace(ranges, labels=(tuple(arguments.labels), extent))
    if arguments.save:
        with writing(arguments.save) as stream:
            ranges.write(stream)
    with blaming(path):
        _write_scaled(rows, ranges)


def _write_scaled(rows: Rows, ranges: Ranges) -> None:
    labels = ranges.scale_labels(rows.labels)
    entries = 0
    for run_of_rows, block in ranges.scale_blocks(rows.X):
        write_rows(
            sys.stdout.buffer, labels[run_of_rows], block, first_index=0, digits=_DIGITS
        )
        entries += block.nnz
    if entries > rows.X.nnz:
        warnings.warn(
            f"scaling turned {rows.X.nnz} entries into {entries}; "
            "-l 0 keeps sparse, non-negative features sparse",
            stacklevel=2,
        )

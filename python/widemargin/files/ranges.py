"""The range files and the arithmetic of LIBSVM's ``svm-scale``."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, Self

import numpy as np
from scipy import sparse

from widemargin._core import LARGEST_INDEX
from widemargin.files.libsvm_data import BLOCK_ENTRIES
from widemargin.files.words import Line, read_lines
from widemargin.matrices import Floats, Integers
from widemargin.scaling import column_ranges
from widemargin.sparse_columns import narrowed, used_columns, widened

type Interval = tuple[float, float]


def rescale(
    values: Floats, least: Floats | float, greatest: Floats | float, onto: Interval
) -> Floats:
    """Map linearly, with exact ends, and rounding as ``svm-scale`` does."""
    lower, upper = onto
    with np.errstate(all="ignore"):
        mapped = lower + (upper - lower) * (values - least) / (greatest - least)
    mapped = np.where(
        values == least, lower, np.where(values == greatest, upper, mapped)
    )
    if not np.isfinite(mapped).all():
        raise ValueError("a scaled value is not a finite float64")
    return mapped


@dataclass(frozen=True, eq=False)
class Ranges:
    """The ranges of the features that vary, and perhaps of the labels."""

    indices: Integers
    least: Floats
    greatest: Floats
    onto: Interval
    labels: tuple[Interval, Interval] | None = None
    """The interval that labels are mapped onto, and their own range."""

    @classmethod
    def of(cls, X: sparse.csr_array, onto: Interval) -> Self:
        indices = used_columns(X)
        least, greatest = column_ranges(narrowed(X, indices))
        varies = least < greatest
        return cls(indices[varies], least[varies], greatest[varies], onto)

    def scale_labels(self, labels: Floats) -> Floats:
        if self.labels is None:
            return labels
        onto, (least, greatest) = self.labels
        return rescale(labels, least, greatest, onto)

    def scale_blocks(
        self, X: sparse.csr_array
    ) -> Iterator[tuple[slice, sparse.csr_array]]:
        """Yield runs of rows, scaled. Features without a range are left out."""
        width = int(self.indices.max(initial=0)) + 1
        X = narrowed(X, self.indices)
        zeros = rescale(np.zeros(X.shape[1]), self.least, self.greatest, self.onto)
        # Absent entries become present in just these columns.
        filled = sparse.csr_array(zeros[np.newaxis])
        step = max(1, BLOCK_ENTRIES // (1 + filled.nnz + X.nnz // X.shape[0]))
        for start in range(0, X.shape[0], step):
            rows = slice(start, start + step)
            block = X[rows]
            columns = block.indices
            block.data = rescale(
                block.data, self.least[columns], self.greatest[columns], self.onto
            )
            covered = sparse.csr_array(
                (zeros[columns], columns, block.indptr), shape=block.shape
            )
            absent = filled[np.zeros(block.shape[0], dtype=int)] - covered
            yield rows, widened(block + absent, self.indices, width)

    def write(self, stream: BinaryIO) -> None:
        def pair(interval: Interval) -> str:
            return f"{interval[0]:.17g} {interval[1]:.17g}"

        lines = ["y", *map(pair, self.labels)] if self.labels else []
        lines += ["x", pair(self.onto)]
        for index, least, greatest in zip(
            self.indices, self.least, self.greatest, strict=True
        ):
            lines.append(f"{index} {pair((least, greatest))}")
        stream.write("\n".join([*lines, ""]).encode())

    @classmethod
    def read(cls, stream: BinaryIO) -> Self:
        lines = read_lines(stream)

        def take() -> Line:
            for line in lines:
                return line
            raise ValueError(
                "the file ends before the line 'x' and the limits below it"
            )

        labels = None
        section = take()
        if section.words == ["y"]:
            labels = _interval(take()), _interval(take())
            section = take()
        if section.words != ["x"]:
            raise section.error("expected the 'x' or 'y' that starts a range file")
        onto = _interval(take())

        ranges: dict[int, Interval] = {}
        for line in lines:
            (index,) = line[:1].integers(1, 0, LARGEST_INDEX)
            if index in ranges:
                raise line.error(f"the index {index} appears twice")
            ranges[index] = _interval(line[1:])
        varying = sorted(index for index, (a, b) in ranges.items() if a < b)
        ends = np.array([ranges[index] for index in varying]).reshape(-1, 2)
        return cls(np.array(varying, np.int64), ends[:, 0], ends[:, 1], onto, labels)


def _interval(line: Line) -> Interval:
    least, greatest = line.numbers(2)
    if not 0 <= greatest - least < math.inf:
        raise line.error(f"{least:g} to {greatest:g} is not a range")
    return least, greatest

"""The cells of a table as numbers and labels, and labels as cells."""

import contextlib
import math
import re
import unicodedata
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from widemargin.files.words import at_line, quote, to_number
from widemargin.matrices import Floats, Integers

# What spreadsheets, R and data frames write for no value. "NA" may be a real label.
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])|<NA>|NaN|nan|")
_MISSING = re.compile(
    rf"{_SPREADSHEET_ERROR.pattern}|n/?a|null|none|[?-]", re.IGNORECASE
)
_GROUPED_DIGITS = re.compile(r"[-+]?\d[\d.,'\s]*")
_LEADING_ZERO = re.compile(r"[-+]?0\d")
# A spreadsheet would run these as formulas, or turn them into numbers, dates or times.
_NOT_KEPT_AS_TEXT = re.compile(
    r"\s*[-=+@\uff0d\uff1d\uff0b\uff20]|[\t\r]|[\d\s.,:/%eE+-]*\d[\d\s.,:/%-]*$"
)

# Past this, float64 holds only some of the whole numbers.
_LARGEST_EXACT = 2**53


def to_numbers(
    name: str,
    cells: Sequence[str] | NDArray[Any],
    lines: Sequence[int] | Integers,
    decimal_comma: bool,
) -> Floats:
    """Convert a column, or say which cell is not a finite number and what to do."""
    if not decimal_comma and "_" not in "".join(cells):
        with contextlib.suppress(ValueError):
            numbers = np.array(cells, dtype=np.float64)
            if np.isfinite(numbers).all():
                return numbers
    spelling = {0x2212: "-"} | ({ord(","): ".", ord("."): ","} if decimal_comma else {})
    numbers = np.array([to_number(cell.translate(spelling)) for cell in cells])
    if np.isfinite(numbers).all():
        return numbers
    bad = int(np.isfinite(numbers).argmin())
    cause = _explain(name, cells[bad].strip(), numbers[bad], decimal_comma)
    raise at_line(lines[bad], f"the column {quote(name)} {cause}")


def _explain(name: str, cell: str, number: float, decimal_comma: bool) -> str:
    if _MISSING.fullmatch(cell):
        return f"lacks a value ({quote(cell)}); fill it in, or remove the row"
    if math.isinf(number):
        return f"holds {quote(cell)}, which is not a finite float64"
    if _GROUPED_DIGITS.fullmatch(cell):
        flag = "drop --decimal-comma" if decimal_comma else "pass --decimal-comma"
        return (
            f"holds {quote(cell)}; save it without thousands separators, or {flag} if "
            f"the {'point' if decimal_comma else 'comma'} is its decimal mark"
        )
    return (
        f"holds text ({quote(cell)}), not a number; correct the cell, or if it is a "
        f"feature of categories, train with --one-hot {name!r} or --ignore {name!r}"
    )


def to_labels(name: str, cells: NDArray[Any], lines: Integers) -> NDArray[Any]:
    """Return class labels: integers if every cell is plainly one, else the text."""
    values, first_rows = np.unique(cells, return_index=True)
    for value, row in zip(values, first_rows, strict=True):
        if _SPREADSHEET_ERROR.fullmatch(value):
            raise at_line(
                lines[row], f"the column {quote(name)} lacks a label ({quote(value)})"
            )
    integers = {value: to_integer(value) for value in values}
    if None in integers.values():
        return cells
    return np.array([integers[cell] for cell in cells])


def to_integer(cell: str) -> int | None:
    """Return the whole number that a cell spells, unless it is a code such as 007."""
    number = to_number(cell.replace("\N{MINUS SIGN}", "-"))
    plain = number.is_integer() and abs(number) < _LARGEST_EXACT
    return int(number) if plain and not _LEADING_ZERO.match(cell) else None


def warn_of_lookalikes(
    where: str, name: str, cells: NDArray[Any], lines: Integers
) -> None:
    """Point out values that count as different, but may be one value mistyped."""
    spellings: dict[str, str] = {}
    values, first_rows, counts = np.unique(cells, return_index=True, return_counts=True)
    for i in np.argsort(-counts, kind="stable"):
        key = unicodedata.normalize("NFKC", values[i]).casefold().rstrip(".")
        usual = spellings.setdefault(key, values[i])
        if usual != values[i] and len(key) > 1:  # "a" and "A" are letters to recognise.
            warnings.warn(
                f"{where}, line {lines[first_rows[i]]}: in the column {quote(name)}, "
                f"{quote(values[i])} counts as different from {quote(usual)}",
                stacklevel=2,
            )
            return


def as_text_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would not keep as it is."""
    return f"'{text}" if _NOT_KEPT_AS_TEXT.match(text) else text

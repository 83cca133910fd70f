"""CSV and TSV files, as people and spreadsheets save them."""

import csv
import io
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from widemargin._core import LONGEST_LINE
from widemargin.columns import clean_text
from widemargin.files.cells import to_numbers
from widemargin.files.streams import FilePath, content_suffix
from widemargin.files.words import at_line, quote, to_number
from widemargin.matrices import Integers

SEPARATORS = {".csv": ",", ".tsv": "\t"}

# The separator is chosen by this much text, and titles may take this many rows.
_SAMPLE_CHARACTERS = 1 << 14
_MOST_TITLE_ROWS = 20
# Cells become numbers this many at a time, since as strings they are 7 times as large.
_BLOCK_CELLS = 1 << 16

type _Row = tuple[int, list[str]]


def is_table(path: FilePath) -> bool:
    return content_suffix(path) in SEPARATORS


@dataclass(frozen=True)
class TableStyle:
    """What a table does not say about itself."""

    header: bool = True
    decimal_comma: bool = False
    encoding: str = "utf-8"


class TableReader:
    """Finds a table's header, and then reads the columns that are asked for.

    A column without a name goes by its position, counted from 1.
    """

    def __init__(
        self, stream: BinaryIO, style: TableStyle, known: Sequence[str]
    ) -> None:
        """Look for a header with the ``known`` names, or else take the first row."""
        self._style = style
        rows = _split(_decode(stream, style.encoding))
        top = list(itertools.islice(rows, _MOST_TITLE_ROWS + 1))
        if not top:
            raise ValueError("the file has no rows")
        start = _find_header(top, known) if style.header else 0
        self.header_line, cells = top[start]
        titles = [_title(cell) if style.header else "" for cell in cells]
        self._width = max((i + 1 for i, cell in enumerate(cells) if cell.strip()))
        self.names = [title or str(i + 1) for i, title in enumerate(titles)]
        self.unnamed = [str(i + 1) for i, title in enumerate(titles) if not title]
        if not style.header:
            self.unnamed = self.unnamed[self._width :]
        self._rows = itertools.chain(top[start + style.header :], rows)

    def find(self, name: str) -> str | None:
        """Return the header's spelling of a name, which may be in another case."""
        name = _title(name)
        matches = [own for own in self.names if own == name] or [
            own for own in self.names if own.casefold() == name.casefold()
        ]
        if len(matches) > 1:
            raise at_line(self.header_line, f"two columns are named {quote(name)}")
        return matches[0] if matches else None

    def require(self, name: str) -> str:
        if found := self.find(name):
            return found
        shown = ", ".join(map(quote, self.names[:8])) + ", ..." * (len(self.names) > 8)
        advice = "; for a file without names, pass --no-header" * self._style.header
        raise at_line(
            self.header_line, f"no column is named {quote(name)} among {shown}{advice}"
        )

    def read(
        self, numeric: Sequence[str], text: Sequence[str]
    ) -> tuple[dict[str, NDArray[Any]], Integers]:
        """Return some of ``names`` as arrays, and the line on which each row starts."""
        positions = {name: i for i, name in enumerate(self.names)}
        if len(positions) < len(self.names):
            for name in (*numeric, *text):
                self.find(name)
        parts: dict[str, list[NDArray[Any]]] = {name: [] for name in (*numeric, *text)}
        all_lines: list[int] = []
        step = 1 + _BLOCK_CELLS // len(self.names)
        for block in itertools.batched(self._rows, step):
            lines = [line for line, _ in block]
            columns = list(zip(*(self._squared(*row) for row in block), strict=True))
            for name in numeric:
                cells = columns[positions[name]]
                parts[name].append(
                    to_numbers(name, cells, lines, self._style.decimal_comma)
                )
            for name in text:
                cleaned = [clean_text(cell) for cell in columns[positions[name]]]
                parts[name].append(np.array(cleaned, dtype=object))
            all_lines += lines
        if not all_lines:
            raise at_line(self.header_line, "the header has no rows below it")
        table = {name: np.concatenate(arrays) for name, arrays in parts.items()}
        return table, np.array(all_lines)

    def _squared(self, line: int, cells: list[str]) -> list[str]:
        """Pad or trim empty cells past the last named column."""
        width = len(self.names)
        if len(cells) == width:
            return cells
        if len(cells) < self._width or "".join(cells[width:]).strip():
            raise at_line(
                line,
                f"the row has {len(cells)} cells, but line {self.header_line} has "
                f"{width}",
            )
        return (cells + [""] * width)[:width]


def _title(cell: str) -> str:
    return " ".join(clean_text(cell).split())


def _numbers_in(cells: list[str]) -> list[float]:
    numbers = (to_number(cell.replace(",", ".")) for cell in cells)
    return [number for number in numbers if not math.isnan(number)]


def _count_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _find_header(top: list[_Row], known: Sequence[str]) -> int:
    """Return the position of the header, which has only titles above it."""
    wanted = {_title(name).casefold() for name in known}

    def score(position: int) -> tuple[int, int]:
        # A title or a label may repeat a name, but the header has the most words.
        cells = top[position][1]
        found = wanted.intersection(_title(cell).casefold() for cell in cells)
        return len(found), _count_filled(cells) - len(_numbers_in(cells))

    if len(_numbers_in(list(wanted))) == len(wanted):
        _require_names(*top[0])
        return 0
    best = max(range(len(top)), key=score)
    if not score(best)[0]:
        return 0
    header_line, header = top[best]
    for line, cells in top[:best]:
        if _numbers_in(cells) and _count_filled(cells) >= _count_filled(header):
            raise at_line(
                line, f"the row has data, but the header is on line {header_line}"
            )
    return best


def _require_names(line: int, cells: list[str]) -> None:
    """With no name to look for, only its cells can show that a row is a header."""
    numbers = _numbers_in(cells)
    counts_columns = len(numbers) > 2 and set(np.diff(numbers)) == {1}
    if 2 * len(numbers) > len(cells) and not counts_columns:
        raise at_line(line, "the row has numbers, not names; pass --no-header")


def _decode(stream: BinaryIO, encoding: str) -> Iterator[str]:
    text = io.TextIOWrapper(stream, encoding)
    number = 1
    advice = "save it as CSV in UTF-8, or name its encoding, as in --encoding cp1252"
    try:
        while line := text.readline(LONGEST_LINE):
            if "\0" in line:
                raise at_line(number, f"the file is not {encoding} text; {advice}")
            if len(line) == LONGEST_LINE:
                raise at_line(
                    number, f"the line is longer than {LONGEST_LINE >> 20} MiB"
                )
            yield line.removeprefix("\N{BYTE ORDER MARK}")
            number += 1
    except UnicodeDecodeError as error:
        number += error.object.count(b"\n", 0, error.start)
        raise at_line(number, f"the file is not {encoding} text; {advice}") from None
    finally:
        if not stream.closed:
            text.detach()


def _split(lines: Iterator[str]) -> Iterator[_Row]:
    """Yield the rows that are not empty, each with its first line's number."""
    try:
        import clevercsv
    except ImportError:
        raise ImportError(
            'tables need the extra "csv": in the source folder, pip install ".[csv]"'
        ) from None
    sample: list[str] = []
    size = 0
    while size < _SAMPLE_CHARACTERS and (line := next(lines, "")):
        sample.append(line)
        size += len(line)
    dialect = clevercsv.Sniffer().sniff(
        "".join(sample)[: 4 * _SAMPLE_CHARACTERS], delimiters=",;\t|"
    )
    separator = (dialect and dialect.delimiter) or ","
    # Quotes may first appear after the sample, so they are always expected.
    reader = csv.reader(
        itertools.chain(sample, lines),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
    )
    start = 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise at_line(start, f"a cell is badly quoted or too long: {error}") from None

"""Lines of words and numbers, as LIBSVM's range files and model headers have."""

import math
import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from widemargin._core import LONGEST_LINE


def to_number(word: str) -> float:
    """Return the number that ``word`` spells, or NaN."""
    try:
        # Python alone would read the code 2024_01 as 202401.
        return math.nan if "_" in word else float(word)
    except ValueError:
        return math.nan


def quote(text: str) -> str:
    """Show text from a file in a message: short, and with control codes escaped."""
    return reprlib.repr(text)


def at_line(number: int, cause: str) -> ValueError:
    return ValueError(f"line {number}: {cause}")


@dataclass(frozen=True)
class Line:
    number: int
    words: list[str]

    def __getitem__(self, part: slice) -> "Line":
        return Line(self.number, self.words[part])

    def error(self, cause: str) -> ValueError:
        return at_line(self.number, cause)

    def numbers(self, count: int) -> list[float]:
        """Convert the words, which must be ``count`` finite numbers."""
        if len(self.words) != count:
            raise self.error(f"it has {len(self.words)} numbers instead of {count}")
        numbers = [to_number(word) for word in self.words]
        for word, number in zip(self.words, numbers, strict=True):
            if not math.isfinite(number):
                raise self.error(f"{quote(word)} is not a finite number")
        return numbers

    def integers(self, count: int, least: int, most: int) -> list[int]:
        """Convert the words, which must be ``count`` whole numbers within limits."""
        numbers = self.numbers(count)
        for word, number in zip(self.words, numbers, strict=True):
            if not (number.is_integer() and least <= number <= most):
                raise self.error(
                    f"{quote(word)} is not a whole number from {least} to {most}"
                )
        return [int(number) for number in numbers]


def read_lines(stream: BinaryIO) -> Iterator[Line]:
    """Yield each line that has words, reading no further than its end."""
    for number, text in enumerate(iter(lambda: stream.readline(LONGEST_LINE), b""), 1):
        line = Line(number, text.decode("utf-8-sig", "replace").split())
        if b"\0" in text:
            raise line.error("the file is binary or UTF-16, and must be UTF-8 text")
        if b"\r" in text.strip():
            raise line.error("lines must end in LF or CRLF, not in CR alone")
        if len(text) == LONGEST_LINE:
            raise line.error(f"the line is longer than {LONGEST_LINE >> 20} MiB")
        if line.words:
            yield line

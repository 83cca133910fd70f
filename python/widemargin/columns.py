"""The named columns that a model was trained on, and how they become features."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from widemargin.matrices import Matrix
from widemargin.sparse_columns import dense_if_cheap


def clean_text(text: str) -> str:
    """Remove differences that do not show: outer blanks, and how accents are stored."""
    return unicodedata.normalize("NFC", text.strip())


@dataclass(frozen=True)
class Columns:
    """A table's columns.

    Attributes
    ----------
    names : tuple of str
        The input columns, in the order of their features.
    categories : dict of str to tuple of str
        For each one-hot column, the values that get a feature each. Any other value
        sets none of them.
    target : str or None
        The column that held the labels.
    """

    names: tuple[str, ...]
    categories: Mapping[str, tuple[str, ...]]
    target: str | None = None

    @property
    def n_features(self) -> int:
        return sum(len(self.categories.get(name, (name,))) for name in self.names)

    def encode(self, table: Any) -> Matrix:
        """Return the features of a data frame, or of a dict of columns."""
        if missing := [
            name for name in self.names if name not in getattr(table, "columns", table)
        ]:
            raise ValueError(f"X lacks the columns {missing}.")
        if not self.categories:
            return np.column_stack([np.asarray(table[name]) for name in self.names])
        parts = [self._features(name, np.asarray(table[name])) for name in self.names]
        return dense_if_cheap(sparse.hstack(parts, format="csr"))

    def _features(self, name: str, cells: Any) -> sparse.coo_array:
        if name not in self.categories:
            return sparse.coo_array(cells.astype(np.float64)[:, np.newaxis])
        positions = {value: i for i, value in enumerate(self.categories[name])}
        codes = np.array([positions.get(as_category(cell), -1) for cell in cells])
        rows = np.flatnonzero(codes >= 0)
        shape = len(cells), len(positions)
        return sparse.coo_array((np.ones(len(rows)), (rows, codes[rows])), shape=shape)


def as_category(cell: object) -> str:
    """Return a cell as text. Data frames turn 3 into 3.0, and no text into NaN."""
    text = "" if cell is None or str(cell) in ("nan", "<NA>") else str(cell)
    text = clean_text(text)
    whole, _, fraction = text.partition(".")
    return whole if fraction == "0" and whole.lstrip("-").isdecimal() else text

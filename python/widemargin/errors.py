"""The exceptions that a caller may want to tell from other bad input."""

from collections.abc import Sequence
from typing import Any


class NotSeparableError(ValueError):
    """Two classes have no margin between them, because their convex hulls meet.

    Attributes
    ----------
    classes : tuple
        The two labels.
    rows : tuple of two ndarrays
        Training rows of each class.
    weights : tuple of two ndarrays
        The proof. Each sums to one, and the two weighted means of ``rows`` are the
        same point in the kernel's feature space.
    """

    def __init__(
        self,
        message: str,
        classes: Sequence[Any] = (),
        rows: Sequence[Any] = (),
        weights: Sequence[Any] = (),
    ) -> None:
        super().__init__(message)
        self.classes = tuple(classes)
        self.rows = tuple(rows)
        self.weights = tuple(weights)

"""Training data, checked, with its classes numbered and its weights settled."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from widemargin.kernels import KernelFunction
from widemargin.matrices import (
    Floats,
    Integers,
    Matrix,
    as_matrix,
    count_rows,
    is_sparse,
)
from widemargin.resources import memory_bytes
from widemargin.settings import CLASSIFIERS, Settings

# What even the smallest pair of classes costs, from its solution to its predictor.
BYTES_PER_PAIR = 1024


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows as the core takes them.

    ``y`` holds targets, or positions in ``classes``. A class without weight is moved
    to ``dropped_classes``; its rows stay, with a sample weight of zero, under class 0.
    """

    X: Matrix
    y: Floats
    sample_weights: Floats
    classes: NDArray[Any] | None = None
    class_weights: Floats | None = None
    dropped_classes: NDArray[Any] | None = None

    @property
    def n_classes(self) -> int:
        return 0 if self.classes is None else len(self.classes)

    @property
    def n_features(self) -> int:
        """The columns of ``X``; 0 for a callable kernel's rows that have none."""
        shape: tuple[int, ...] = getattr(self.X, "shape", ())
        return int(shape[1]) if len(shape) > 1 else 0

    @property
    def weights(self) -> Floats:
        """Each row's sample weight times its class's weight."""
        if self.class_weights is None or (self.class_weights == 1).all():
            return self.sample_weights
        return self.sample_weights * self.class_weights[self.y.astype(np.intp)]


def prepare(X: Any, y: Any, settings: Settings, sample_weight: Any = None) -> Examples:
    """Check the data for a fit. The core itself looks for NaN and infinity in ``X``."""
    X = check_rows(X, settings.kernel)
    rows = count_rows(X)
    if settings.kernel == "precomputed" and X.shape[1] != rows:
        raise ValueError(
            f"A precomputed kernel must be a square matrix, not {rows} x {X.shape[1]}."
        )
    weights = check_sample_weights(sample_weight, rows)
    if settings.formulation not in CLASSIFIERS:
        return Examples(X, check_targets(y, rows, settings.formulation), weights)

    classes, numbers = number_classes(check_column(y, rows, "y"))
    totals = np.bincount(numbers, weights, len(classes))
    class_weights = _weigh_classes(settings.class_weight, classes, totals)
    kept = (totals > 0) & (class_weights > 0)
    _check_class_count(int(kept.sum()), len(classes), rows)
    if not kept.all():
        weights = weights * kept[numbers]
        numbers = np.where(kept, np.cumsum(kept) - 1, 0)[numbers]
    y = numbers.astype(np.float64)
    return Examples(X, y, weights, classes[kept], class_weights[kept], classes[~kept])


def check_rows(X: Any, kernel: str | KernelFunction) -> Matrix:
    """Return ``X`` in the form that the kernel takes."""
    if not callable(kernel):
        X = as_matrix(X)
        if kernel == "precomputed" and is_sparse(X):
            raise TypeError("Sparse precomputed kernels cannot be used: pass an array.")
        if X.shape[1] == 0:
            raise ValueError("X has no features.")
    elif is_sparse(X):
        X = X.tocsr()
    if count_rows(X) == 0:
        raise ValueError("X has no rows.")
    return X


def check_column(values: Any, rows: int, name: str, dtype: Any = None) -> NDArray[Any]:
    """Return ``values`` as an array with one finite entry for each row."""
    column = np.asarray(values, dtype)
    if column.shape != (rows,):
        raise ValueError(
            f"X has {rows} rows, so {name} must have the shape ({rows},), "
            f"not {column.shape}."
        )
    if column.dtype.kind == "f" and not np.isfinite(column).all():
        raise ValueError(f"{name} contains NaN or infinity.")
    return column


def check_targets(y: Any, rows: int, formulation: str) -> Floats:
    """Return the targets of a formulation without classes."""
    if formulation == "one_class":
        return np.zeros(rows)
    return np.ascontiguousarray(check_column(y, rows, "y", np.float64))


def check_sample_weights(sample_weight: Any, rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(rows)
    if np.isscalar(sample_weight):
        sample_weight = np.full(rows, sample_weight)
    weights = check_column(sample_weight, rows, "sample_weight", np.float64)
    if weights.min() < 0:
        raise ValueError(f"sample_weight is negative in row {weights.argmin()}.")
    if not weights.any():
        raise ValueError("Every sample weight is zero, so there is nothing to fit.")
    return np.ascontiguousarray(weights)


def number_classes(labels: NDArray[Any]) -> tuple[NDArray[Any], Integers]:
    """Return the distinct labels in order, and each row's position among them."""
    if labels.dtype != object:
        classes = np.unique(labels)
        return classes, np.searchsorted(classes, labels)
    # Hashing Python objects is far quicker than sorting them all.
    try:
        names = sorted(set(labels))
        missing = any(name is None or name != name for name in names)
    except TypeError:
        missing = True
    if missing:
        raise ValueError(
            "y has missing labels (None or NaN), or labels of mixed types."
        )
    positions = {name: position for position, name in enumerate(names)}
    numbers = np.fromiter(map(positions.get, labels), np.int64, len(labels))
    return np.fromiter(names, object, len(names)), numbers


def _weigh_classes(
    class_weight: Mapping[Any, float] | str | None,
    classes: NDArray[Any],
    totals: Floats,
) -> Floats:
    weights = np.ones(len(classes))
    if isinstance(class_weight, str):
        present = totals > 0
        weights[present] = totals.sum() / (present.sum() * totals[present])
    elif class_weight:
        labels = classes.tolist()
        # A fold may lack a class, so an unknown key alone is no sign of a mistake.
        unknown = class_weight.keys() - labels
        unnamed = [label for label in labels if label not in class_weight]
        if unknown and unnamed:
            raise ValueError(
                f"The classes, {unnamed}, are not in class_weight, "
                f"which names {sorted(unknown, key=str)} instead."
            )
        weights[:] = [class_weight.get(label, 1.0) for label in labels]
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError(
                f"class_weight must be finite and not negative: {class_weight}"
            )
    return weights


def _check_class_count(kept: int, classes: int, rows: int) -> None:
    if kept < 2:
        which = "y has" if kept == classes else "the rows of positive weight have"
        raise ValueError(
            f"A classifier needs two classes or more, but {which} {kept} class."
        )
    pairs = kept * (kept - 1) // 2
    if pairs * BYTES_PER_PAIR > memory_bytes():
        raise ValueError(
            f"y has {kept:,} classes in {rows:,} rows, and their {pairs:,} pairs would "
            "exhaust the memory. Is y a continuous target (use regression) or an id?"
        )

"""A kernel with its parameters settled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from widemargin import _core
from widemargin.matrices import Floats, Matrix, count_rows, is_sparse

KERNEL_NAMES = ("linear", "poly", "rbf", "sigmoid", "laplacian", "precomputed")

# Takes two sets of rows, and returns their kernel values as a matrix.
type KernelFunction = Callable[[Any, Any], Any]


@dataclass(frozen=True)
class Kernel:
    """One of ``KERNEL_NAMES`` or a Python callable, with the gamma that a fit used."""

    function: str | KernelFunction
    gamma: float = 0.0
    coef0: float = 0.0
    degree: int = 3

    def to_core(self) -> _core.Kernel:
        """Return the core's kernel, to which a callable's values are precomputed."""
        name: Any = "precomputed" if callable(self.function) else self.function
        return _core.Kernel(name, self.gamma, self.coef0, self.degree)


def call_kernel(function: KernelFunction, left: Matrix, right: Matrix) -> Floats:
    """Return the block of a callable kernel for two sets of rows."""
    shape = (count_rows(left), count_rows(right))
    if 0 in shape:
        return np.zeros(shape)
    values = function(left, right)
    block = np.asarray(values.toarray() if is_sparse(values) else values, np.float64)
    if block.shape != shape:
        raise ValueError(
            f"The kernel was given {shape[0]} and {shape[1]} rows, so it must return "
            f"the shape {shape}, but it returned {block.shape}."
        )
    if not np.isfinite(block).all():
        raise ValueError("The kernel returned NaN or infinity.")
    return block

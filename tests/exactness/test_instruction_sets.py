"""Every instruction set that this CPU runs gives the right kernels and optima."""

import os
import subprocess
import sys

import numpy as np
import pytest
import widemargin
from exact_samples import EXACT, KERNELS, overlapping, sample_for
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels
from widemargin import SVC, _core, reference
from widemargin.reference.problem import KINDS

# Widths on both sides of every vector's length, so that each remainder loop runs.
WIDTHS = (1, 3, 8, 17, 70)


def check_optima():
    for kind in KINDS:
        for kernel in KERNELS.values():
            X, y = sample_for(kind, seed=7)
            X, y = X[:61] + 1, y[:61]
            params = kernel | ({"nu": 0.8} if kind == "NuSVC" else {})
            model = getattr(widemargin, kind)(**params).fit(X, y)
            comparison = reference.compare(model, X, y)
            assert comparison.largest < EXACT, (model, comparison)


def check_kernel_values(kernel, X, y):
    """Recompute the decision values, and from them the margins, with scikit-learn."""
    model = SVC(**kernel).fit(X, y)
    params = {"gamma": model.gamma_, "coef0": model.coef0, "degree": model.degree}
    exact = X.astype(np.float64)
    K = pairwise_kernels(exact, metric=model.kernel, filter_params=True, **params)
    signs, a = 2 * y - 1, model.multipliers_
    values = K @ (signs * a) + model.intercept_
    assert_allclose(model.decision_function(X), values, 1e-9, 1e-9, err_msg=str(model))
    assert (model.predict(X) == (values > 0)).all(), model
    assert (signs * values)[a < model.C].min(initial=1) > 1 - model.tol, model
    assert (signs * values)[a > 0].max() < 1 + model.tol, model


def check_this_process():
    assert _core.instruction_set() == os.environ["WIDEMARGIN_SIMD"]
    check_optima()
    for kernel in [*KERNELS.values(), {"kernel": "sigmoid"}]:
        for width in WIDTHS:
            X, y = overlapping(width, rows=101 + width, columns=width)
            for rows in (X, X.astype(np.float32), sparse.csr_array(X * (X > 1))):
                check_kernel_values(kernel, rows, y)
        # This many rows take the float32 kernels, the working sets and shrinking.
        check_kernel_values(kernel, *overlapping(0, rows=1_501, columns=11))


@pytest.mark.parametrize("name", _core.instruction_sets())
def test_instruction_set(name):
    child = subprocess.run(
        [sys.executable, "-W", "error", __file__],
        env=os.environ | {"WIDEMARGIN_SIMD": name},
        capture_output=True,
        text=True,
    )
    assert child.returncode == 0, child.stderr


if __name__ == "__main__":
    check_this_process()

"""``tol`` tightens on small problems, and a fit that cannot meet it says so."""

import numpy as np
import pytest
from hard_inputs import EXACT, assert_same_output, blobs, fit, fit_exactly, wave
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning
from widemargin import SVC, SVR, NuSVC, NuSVR, OneClassSVM, reference

# Problems too large for the exact finish agree to a few times the tolerance.
APPROXIMATE = 1e-2
each_size = pytest.mark.parametrize(
    ("rows", "within"), [(150, EXACT), (3_000, APPROXIMATE)]
)


def test_one_class_tiny_nu():
    X, _, _ = blobs(24)
    model = fit_exactly(OneClassSVM(gamma=0.1, nu=1e-6), X)
    values = model.decision_function(X) / model.offset_
    assert values.min() > -EXACT
    assert abs(values[model.support_]).max() < EXACT


@each_size
def test_below_one_row_nu_only_scales_a_one_class_model(rows, within):
    X, _, T = blobs(80, rows)
    small, tiny = (fit(OneClassSVM(gamma=0.1, nu=nu), X) for nu in (0.5 / rows, 1e-12))
    expected = small.score_samples(T) / small.offset_
    assert_allclose(tiny.score_samples(T) / tiny.offset_, expected, 0, within)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_classifier_with_tiny_nu_has_the_hard_margin(kernel):
    X, y, T = blobs(81, gap=8)
    hard = fit_exactly(SVC(kernel=kernel, C=np.inf), X, y)
    assert_same_output(fit(NuSVC(kernel=kernel, nu=1e-7), X, y), T, hard, T)


def test_a_regressor_with_tiny_nu():
    X, y, _ = wave(82)
    fit_exactly(NuSVR(gamma=0.5, nu=1e-6, C=1e4), X, y)


@each_size
@pytest.mark.parametrize("scale", [1e-5, 1e-30, 1e6])
def test_svr_tiny_targets(scale, rows, within):
    X, y, T = wave(26, rows)
    plain = (fit_exactly if within == EXACT else fit)(SVR(gamma=0.5), X, y)
    model = fit(SVR(gamma=0.5, epsilon=0.1 * scale, C=scale), X, y * scale)
    assert_allclose(model.predict(T) / scale, plain.predict(T), 0, within)


@each_size
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_nu_svr_tiny_targets_around_an_offset(kernel, rows, within):
    X, y, T = wave(83, rows)
    plain = fit(NuSVR(kernel=kernel), X, y)
    model = fit(NuSVR(kernel=kernel, C=1e-6), X, 1 + y * 1e-6)
    assert_allclose((model.predict(T) - 1) * 1e6, plain.predict(T), 0, within)


@each_size
@pytest.mark.parametrize("kind", [NuSVC, OneClassSVM])
def test_tiny_weights_or_kernel_values_do_not_loosen_a_nu_model(kind, rows, within):
    X, y, T = blobs(84, rows)
    X, T = X + 2, T + 2
    plain = fit(kind(kernel="linear", nu=0.7), X, y)
    unit = 1e-8 if kind is OneClassSVM else 1
    expected = plain.decision_function(T)
    for values in (
        fit(plain, X, y, np.full(rows, 1e-8)).decision_function(T),
        fit(plain, X * 1e-4, y).decision_function(T * 1e-4),
    ):
        assert_allclose(values / unit, expected, 0, within * abs(expected).max())


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_tiny_c_still_orders_the_rows_rightly(kernel):
    X, y, _ = blobs(85, rows=201)
    fit_exactly(SVC(kernel=kernel, C=1e-7), X, y)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_unreachable_tolerance(kernel):
    X, y, _ = blobs(7)
    with pytest.warns(ConvergenceWarning, match="stalled"):
        model = SVC(kernel=kernel, gamma=0.5, C=10.0, tol=1e-18).fit(X, y)
    assert model.certificate_.status == "stalled"
    assert reference.compare(model, X, y).largest < EXACT


def test_iteration_limit():
    X, y, T = wave(8)
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = SVR(gamma=0.5, max_iter=3).fit(X, y)
    stopped, optimum = (
        model.certificate_,
        fit_exactly(SVR(gamma=0.5), X, y).certificate_,
    )
    assert (model.n_iter_, stopped.status) == (3, "iteration_limit")
    assert stopped.dual_objective < optimum.dual_objective < stopped.primal_objective
    assert model.verify(X, y).duality_gap == pytest.approx(stopped.duality_gap)
    assert np.isfinite(model.predict(T)).all()

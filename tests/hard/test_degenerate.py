"""Problems with no free variable, no support vector, no margin or no convexity."""

import numpy as np
import pytest
from hard_inputs import EXACT, blobs, fit, fit_exactly, output, sample_for, wave
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel, sigmoid_kernel
from widemargin import SVC, SVR, NuSVC, NuSVR, OneClassSVM, reference

each_kernel = pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])


def under_both_labels(rows=60):
    X, _, T = blobs(21, rows)
    return np.vstack([X, X]), np.repeat([0, 1], rows), T


def one_in_ten():
    X, _, T = blobs(23)
    return X, (X[:, 0] >= np.sort(X[:, 0])[-20]).astype(int), T


@each_kernel
@pytest.mark.parametrize("rows", [60, 1_000])
def test_conflicting_duplicates(rows, kernel):
    X, y, T = under_both_labels(rows)
    model = fit(SVC(kernel=kernel, gamma=0.5, C=1e3), X, y)
    values = model.decision_function(T)
    assert np.ptp(values) < EXACT
    assert abs(values).max() <= 1 + EXACT
    assert_allclose(model.multipliers_, 1e3, EXACT)


@each_kernel
def test_nu_conflicting_duplicates(kernel):
    X, y, _ = under_both_labels()
    with pytest.raises(ValueError, match="zero margin"):
        NuSVC(kernel=kernel, gamma=0.5, nu=0.5).fit(X, y)


def test_a_nu_below_the_overlap_of_the_classes_has_no_margin():
    X, y, _ = blobs(100)
    with pytest.raises(ValueError, match="zero margin"):
        NuSVC(kernel="linear", nu=0.05).fit(X, y)


@pytest.mark.parametrize("nu", [0.5, 0.2 + 1e-9])
def test_nu_infeasible(nu):
    X, y, _ = one_in_ten()
    with pytest.raises(ValueError, match=r"infeasible.*limit is 0\.2\b"):
        NuSVC(gamma=0.5, nu=nu).fit(X, y)


@each_kernel
def test_nu_at_limit(kernel):
    X, y, T = one_in_ten()
    model = fit_exactly(NuSVC(kernel=kernel, gamma=0.5, nu=0.2), X, y)
    assert model.n_support_[1] == 20
    assert np.isfinite(model.decision_function(T)).all()


@pytest.mark.parametrize("kind", [NuSVC, NuSVR, OneClassSVM])
def test_nu_of_one(kind):
    X, y, _ = sample_for(kind(), 101, rows=60)
    fit_exactly(kind(nu=1.0), X, y)


@each_kernel
def test_with_no_free_multiplier_b_is_the_middle_of_its_interval(kernel):
    X, y, _ = blobs(102)
    model = fit_exactly(SVC(kernel=kernel, C=1e-4), X, y)
    assert (model.multipliers_ == 1e-4).all()


@each_kernel
@pytest.mark.parametrize("layout", [sparse.csr_array, np.asarray])
def test_svr_no_support_vectors(layout, kernel):
    X, y, T = wave(27)
    model = fit(SVR(kernel=kernel, gamma=0.5, epsilon=5.0), layout(X), y + 10)
    assert len(model.support_) == 0
    assert_allclose(model.predict(layout(T)), 10 + (y.min() + y.max()) / 2)


@each_kernel
@pytest.mark.parametrize("template", [SVR(epsilon=0), NuSVR()], ids=str)
@pytest.mark.parametrize(("rows", "target"), [(1, 7.0), (50, 7.0), (50, 0.0)])
def test_a_constant_target_is_predicted(rows, target, template, kernel):
    X, _, T = wave(103, rows)
    model = fit(template.set_params(kernel=kernel), X, np.full(rows, target))
    assert_allclose(model.predict(T), target, atol=EXACT)


@each_kernel
@pytest.mark.parametrize("layout", [sparse.csr_array, np.asarray])
@pytest.mark.parametrize("value", [0.0, 3.0])
def test_identical_rows_leave_the_majority_or_the_median(value, layout, kernel):
    X, y = layout(np.full((9, 2), value)), np.arange(9.0) ** 2
    assert_allclose(output(fit(SVC(kernel=kernel), X, y > 5), X), 1)
    assert_allclose(output(fit(SVR(kernel=kernel, epsilon=0), X, y), X), 16)


@pytest.mark.parametrize(
    "params", [{"gamma": 0.0}, {"gamma": 1e-300}, {"kernel": "poly", "degree": 0}]
)
def test_a_constant_kernel_leaves_the_majority(params):
    X, y, T = one_in_ten()
    assert_allclose(output(fit(SVC(**params), X, y), T), -1)


@pytest.mark.parametrize("gamma", [1e6, 1e300])
def test_an_identity_kernel_memorises_the_rows(gamma):
    X, y, T = blobs(104)
    model = fit(SVC(gamma=gamma, C=10), X, y)
    assert_allclose(model.multipliers_, 1)
    assert_allclose(output(model, X), 2 * y - 1)
    assert_allclose(output(model, T), 0, atol=EXACT)


def test_a_linear_one_class_model_around_the_origin_has_no_direction():
    X, _, _ = blobs(105)
    assert abs(fit(OneClassSVM(kernel="linear"), X).coef_).max() < EXACT


def test_a_grid_with_many_rows_on_the_margin():
    X = np.indices((6, 10)).reshape(2, -1).T
    model = fit(SVC(kernel="linear", C=np.inf), X, X[:, 0] > 2)
    assert not reference.solve(model, X, X[:, 0] > 2).unique
    assert_allclose([*model.coef_[0], *model.intercept_], [2, 0, -5], atol=EXACT)


def test_a_class_of_one_row():
    X, y, _ = blobs(106, rows=60)
    y[0] = 2
    fit_exactly(SVC(C=10), X, y)


def test_asymmetric_gram():
    K = np.random.default_rng(28).standard_normal((100, 100))
    with pytest.raises(ValueError, match="symmetric"):
        SVC(kernel="precomputed").fit(K, np.arange(100) % 2)


def test_one_asymmetric_entry_is_found():
    X, y, _ = blobs(107, rows=700)
    K = rbf_kernel(X)
    K[311, 642] += 0.5
    with pytest.raises(ValueError, match="symmetric"):
        SVC(kernel="precomputed").fit(K, y)


@pytest.mark.parametrize("rows", [100, 1_500])
def test_an_asymmetric_callable_is_refused(rows):
    X, y, _ = blobs(108, rows)
    with pytest.raises(ValueError, match="symmetric"):
        SVC(kernel=lambda A, B: rbf_kernel(A, B + 1)).fit(X, y)


def test_asymmetry_from_float32_rounding_is_accepted():
    X, y, _ = blobs(109)
    K = rbf_kernel(X)
    noise = np.random.default_rng(0).uniform(-1e-7, 1e-7, K.shape)
    model = fit(SVC(kernel="precomputed"), (K * (1 + noise)).astype(np.float32), y)
    assert_allclose(output(model, K), output(fit_exactly(model, K, y), K), 0, 2e-3)


def assert_stationary(model, K, y):
    signs, a = 2 * y - 1, model.multipliers_
    margins = signs * (K @ (signs * a) + model.intercept_)
    assert abs(signs @ a) < 1e-9
    assert margins[a < model.C].min(initial=1) > 1 - model.tol
    assert margins[a > 0].max() < 1 + model.tol


def test_indefinite_sigmoid():
    X, y, _ = blobs(29)
    model = fit(SVC(kernel="sigmoid", gamma=2.0, coef0=-1.0, C=100.0), X, y)
    assert_stationary(model, sigmoid_kernel(X, gamma=2.0, coef0=-1.0), y)


@pytest.mark.parametrize("shape", ["random", "negative", "zero diagonal", "zero"])
def test_an_indefinite_gram_matrix_ends_at_a_stationary_point(shape):
    X, y, _ = blobs(110, rows=100)
    noise = np.random.default_rng(0).standard_normal((100, 100))
    K = {
        "random": noise + noise.T,
        "negative": -rbf_kernel(X),
        "zero diagonal": rbf_kernel(X) - np.eye(100),
        "zero": 0 * noise,
    }[shape]
    assert_stationary(fit(SVC(kernel="precomputed"), K, y), K, y)


@pytest.mark.parametrize(
    "template",
    [SVC(kernel="sigmoid", gamma=2.0, C=np.inf), SVR(kernel="linear", C=np.inf)],
    ids=["indefinite", "no tube fits"],
)
def test_an_unbounded_problem_is_refused(template):
    X, y, _ = sample_for(template, 111)
    with pytest.raises(ValueError, match="finite"):
        template.fit(X, y)

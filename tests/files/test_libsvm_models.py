"""LIBSVM's model format, against the real library."""

import ctypes

import numpy as np
import pytest
import widemargin
from libsvm import svm, svmutil
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits
from widemargin import SVC, SVR, NuSVC, NuSVR, OneClassSVM

RNG = np.random.default_rng(0)
# One feature is far from zero, so that a linear one-class model has a margin.
X, QUERIES = (RNG.normal([0, 0, 0, 2], size=(rows, 4)) for rows in (90, 300))
TWO = np.where(X[:, 0] + RNG.normal(size=90) > 0, 1, -1)
FOUR = np.array([7, -2, 3, 0])[
    (X[:, 0] > 0) * 2 + (X[:, 1] + RNG.normal(size=90) / 4 > 0)
]
REAL = np.sin(X[:, 0]) + X[:, 1]
KERNELS = ["linear", "poly", "rbf", "sigmoid", "precomputed"]
CASES = [
    (SVC, 0, TWO),
    (SVC, 0, FOUR),
    (NuSVC, 1, FOUR),
    (OneClassSVM, 2, TWO),
    (SVR, 3, REAL),
    (NuSVR, 4, REAL),
]
GOOD = (
    "svm_type c_svc\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 2\nrho 0.25\n"
    "label 1 -1\nnr_sv 1 1\nSV\n1 1:1 2:1 \n-1 1:2 2:0.25 \n"
)


@pytest.fixture(autouse=True, scope="module")
def _libsvm_on_one_thread():
    """Its threads spin, which is very slow on a busy machine."""
    with threadpool_limits(1, "openmp"):
        yield


def ours_takes(rows, kernel):
    return rows @ X.T if kernel == "precomputed" else rows


def libsvm_takes(rows, kernel):
    numbered = [dict(enumerate(row, 1)) for row in ours_takes(rows, kernel).tolist()]
    if kernel == "precomputed":
        return [{0: i} | row for i, row in enumerate(numbered, 1)]
    return numbered


def libsvm_predicts(path, kernel, *, chances=False):
    """Call the C library: svmutil.svm_predict has too small a buffer for nu_svc."""
    model = svmutil.svm_load_model(str(path))
    count = model.get_nr_class()
    buffer = (ctypes.c_double * (count if chances else count * (count - 1) // 2))()
    predict = (
        svm.libsvm.svm_predict_probability if chances else svm.libsvm.svm_predict_values
    )
    labels, values = [], []
    for row in libsvm_takes(QUERIES, kernel):
        nodes, _ = svm.gen_svm_nodearray(row, isKernel=kernel == "precomputed")
        labels.append(predict(model, nodes, buffer))
        values.append(list(buffer))
    return np.array(labels), np.array(values), model.get_labels()


def assert_same_predictions(estimator, path, kernel):
    labels, values, order = libsvm_predicts(path, kernel)
    queries = ours_takes(QUERIES, kernel)
    assert_allclose(estimator.predict(queries), labels, rtol=0, atol=1e-6)
    if isinstance(estimator, SVC | NuSVC):
        estimator.set_params(decision_function_shape="ovo")
        assert len(order) > 2 or order == [1, -1]
    if hasattr(estimator, "decision_function"):
        assert_allclose(
            estimator.decision_function(queries), values.squeeze(), atol=1e-6
        )


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("kind", "number", "y"), CASES)
def test_each_library_predicts_from_the_others_file(tmp_path, kind, number, y, kernel):
    path = tmp_path / "model"
    ours = kind(kernel=kernel, gamma=0.2, coef0=0.3, degree=2)
    ours.fit(ours_takes(X, kernel), y).save_libsvm(path)
    assert_same_predictions(ours, path, kernel)

    flags = f"-q -s {number} -t {KERNELS.index(kernel)} -g 0.2 -r 0.3 -d 2"
    theirs = svmutil.svm_train(y.tolist(), libsvm_takes(X, kernel), flags)
    svmutil.svm_save_model(str(path), theirs)
    loaded = widemargin.load(path)
    assert type(loaded) is kind
    assert_same_predictions(loaded, path, kernel)


@pytest.mark.parametrize("y", [TWO, TWO + 1, FOUR])
def test_probabilities_cross_in_both_directions(tmp_path, y):
    path = tmp_path / "model"

    def assert_same_chances(estimator):
        labels, chances, order = libsvm_predicts(path, "rbf", chances=True)
        columns = [order.index(label) for label in estimator.classes_]
        # Ours are adjusted in the few rows where they would contradict the vote.
        agree = labels == estimator.predict(QUERIES)
        assert agree.mean() > 0.8
        # LIBSVM stops coupling more than two classes at a residual of about 1e-3.
        assert_allclose(
            estimator.predict_proba(QUERIES)[agree],
            chances[agree][:, columns],
            atol=1e-6 if len(order) == 2 else 5e-3,
        )

    ours = SVC(probability=True, random_state=0).fit(X, y)
    ours.save_libsvm(path)
    assert_same_chances(ours)
    svmutil.svm_save_model(str(path), svmutil.svm_train(y, X, "-q -b 1"))
    assert_same_chances(widemargin.load(path))


@pytest.mark.parametrize("number", [2, 3])
def test_probability_models_without_classes_survive(tmp_path, number):
    first, second = tmp_path / "first", tmp_path / "second"
    svmutil.svm_save_model(
        str(first), svmutil.svm_train(REAL, X, f"-q -s {number} -b 1")
    )
    widemargin.load(first).save_libsvm(second)
    headers = [path.read_text().partition("\nSV")[0] for path in (first, second)]
    assert "prob" in headers[0]
    assert headers[0] == headers[1]


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, **options):
        (tmp_path / "model").write_bytes(text.encode())
        return widemargin.load(tmp_path / "model", **options)

    return write_and_load


@pytest.mark.parametrize("text", [GOOD, "\ufeff" + GOOD.replace("\n", "\r\n\r\n")])
@pytest.mark.parametrize("row", [[1.0], [1, 0.5], [1, 0.5, 0, 2]])
def test_an_imported_model_takes_any_width(load, text, row):
    point = np.pad(row, (0, 4 - len(row)))
    distances = ((point - [[1, 1, 0, 0], [2, 0.25, 0, 0]]) ** 2).sum(axis=1)
    expected = np.exp(-0.5 * distances) @ [1, -1] - 0.25
    assert_allclose(load(text).decision_function([row]), [expected])


def test_scorers_see_the_greater_label_as_positive(load):
    scores = load(GOOD).decision_function([[1, 1], [2, 0]])
    assert roc_auc_score([1, -1], scores) == 1


def test_index_zero_needs_to_be_asked_for(load, tmp_path):
    text = GOOD.replace(" 1:", " 0:").replace(" 2:", " 1:")
    with pytest.raises(
        ValueError, match="line 10: the index 0 is used; pass zero_based"
    ):
        load(text)
    model = load(text, zero_based=True)
    assert_array_equal(model.predict(QUERIES), load(GOOD).predict(QUERIES))
    model.save_libsvm(tmp_path / "again")
    assert (tmp_path / "again").read_text() == text


def test_a_model_cut_anywhere_is_refused(load):
    for length in range(len(GOOD)):
        with pytest.raises(ValueError, match=r"model, line \d+: "):
            load(GOOD[:length])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            "total_sv 2",
            "total_sv 4",
            "line 11: .* after 2 support vectors.* promises 4",
        ),
        ("total_sv 2", "total_sv 99999999999", "line 5: .* not a whole number"),
        ("nr_class 2", "nr_class 2000000000", "line 6: it has 1 numbers instead of"),
        ("nr_class 2", "nr_class 1", "line 4: '1' is not a whole number from 2"),
        ("nr_sv 1 1", "nr_sv 2 1", "line 8: nr_sv adds up to 3"),
        ("nr_sv 1 1", "nr_sv 3 -1", "line 8: '-1' is not a whole number from 0"),
        ("label 1 -1", "label 1 1", "line 7: a label appears twice"),
        ("gamma 0.5\n", "", "line 8: the header above lacks gamma"),
        ("gamma 0.5", "gamma nan", "line 3: 'nan' is not a finite number"),
        ("rho", "gamma 1\nrho", "line 6: gamma appears twice"),
        ("SV", "probA 1\nSV", "lacks probB"),
        ("c_svc", "svc", "line 1: 'svc' is not one of"),
        ("-1 1:2", "1:2", "line 11: the row starts with '1:2'"),
        ("rbf", "precomputed", "line 10: with a precomputed kernel"),
    ],
)
def test_an_inconsistent_model_is_refused(load, old, new, cause):
    with pytest.raises(ValueError, match=cause):
        load(GOOD.replace(old, new))


@pytest.mark.parametrize(
    ("estimator", "y", "cause"),
    [
        (SVC(), TWO.astype(str), "labels that are not 32-bit"),
        (SVC(), TWO * 2**40, "labels that are not 32-bit"),
        (SVC(kernel="laplacian"), TWO, "the kernel 'laplacian'"),
        (SVC(break_ties=True), FOUR, "break_ties"),
    ],
)
def test_what_libsvm_would_misread_is_not_written(tmp_path, estimator, y, cause):
    with pytest.raises(ValueError, match=f"cannot hold {cause}"):
        estimator.fit(X, y).save_libsvm(tmp_path / "model")
    assert not list(tmp_path.iterdir())

import pickle
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics.pairwise import laplacian_kernel, rbf_kernel
from widemargin import SVC, SVR, matrices, training


def with_long_indices(X):
    X = sparse.csr_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def unsorted_with_duplicates(X):
    rows, width = X.shape
    halves = np.tile(X[:, ::-1] / 2, 2).ravel()
    columns = np.tile(np.arange(width)[::-1], 2 * rows)
    return sparse.csr_array((halves, columns, np.arange(rows + 1) * 2 * width))


def unaligned(X):
    return np.frombuffer(b"0" + X.tobytes(), offset=1).reshape(X.shape)


FORMS = [
    np.asfortranarray,
    np.float32,
    np.float16,
    np.int16,
    np.ndarray.tolist,
    lambda X: X.astype(">f8"),
    lambda X: np.repeat(X[::-1], 2, axis=1)[::-1, ::2],
    lambda X: sparse.csr_matrix(X.astype(int)),
    unaligned,
    with_long_indices,
    unsorted_with_duplicates,
    sparse.csc_array,
    sparse.coo_matrix,
    sparse.lil_array,
    sparse.dok_array,
    sparse.bsr_array,
    pd.DataFrame,
]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_x_gives_the_same_model(form, blobs):
    X, y = blobs()
    X = np.round(2 * X)
    plain, given = SVC().fit(X, y), form(X)
    model = SVC().fit(given, y)
    expected = plain.decision_function(X)
    assert_allclose(model.decision_function(X), expected, atol=1e-7)
    assert_allclose(plain.decision_function(given), expected, atol=1e-12)
    assert model.verify(given, y)
    assert plain.verify(given, y)


def test_sparse_input_is_left_as_it_was(kind, blobs):
    X, y = blobs()
    X = unsorted_with_duplicates(X)
    data, indices = X.data.copy(), X.indices.copy()
    kind().fit(X, y).predict(X)
    assert_array_equal(X.data, data)
    assert_array_equal(X.indices, indices)
    assert X.data.flags.writeable


def test_the_model_shares_nothing_with_its_input(blobs):
    X, y = blobs()
    model, rows = SVR(epsilon=0).fit(X, y), X.copy()
    before = model.predict(rows)
    X[:] = 0
    assert_array_equal(model.predict(rows), before)


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_keep_their_names_and_text_labels(library, blobs):
    X, y = blobs()
    labels = np.array(["oak", "ash", "elm"])[y]
    frame = library.DataFrame(dict(zip("abcd", X.T, strict=True)))
    model = SVC().fit(frame, library.Series(labels.tolist()))
    assert model.feature_names_in_.tolist() == list("abcd")
    assert model.classes_.tolist() == ["ash", "elm", "oak"]
    assert_array_equal(model.predict(frame), SVC().fit(X, labels).predict(X))
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[list("dcba")])
    assert not hasattr(model.fit(X, y), "feature_names_in_")


def test_memory_mapped_data_and_models(kind, blobs, output, tmp_path):
    X, y = blobs()
    model = kind().fit(X, y)
    joblib.dump((X, y, model), tmp_path / "all")
    mapped_X, mapped_y, mapped = joblib.load(tmp_path / "all", mmap_mode="r")
    assert_array_equal(output(mapped, mapped_X), output(model, X))
    assert_array_equal(output(kind().fit(mapped_X, mapped_y), X), output(model, X))


def test_many_threads_predict_from_one_fresh_model(blobs):
    X, y = blobs(600)
    model = SVC(probability=True).fit(X, y)
    fresh = pickle.loads(pickle.dumps(model))
    with ThreadPoolExecutor(8) as pool:
        parts = list(pool.map(fresh.predict_proba, np.split(X, 40)))
    assert_array_equal(np.vstack(parts), model.predict_proba(X))


@pytest.mark.parametrize(
    ("name", "function"), [("rbf", rbf_kernel), ("laplacian", laplacian_kernel)]
)
def test_named_precomputed_and_callable_kernels_agree(
    kind, name, function, blobs, output
):
    (X, y), (T, _) = blobs(), blobs(20, seed=1)
    expected = output(kind(kernel=name, gamma="auto").fit(X, y), T)
    precomputed = kind(kernel="precomputed").fit(function(X), y)
    called = kind(kernel=function).fit(X, y)
    assert_allclose(output(precomputed, function(T, X)), expected, atol=1e-6)
    assert_allclose(output(called, T), expected, atol=1e-6)
    assert precomputed.verify(function(X), y)
    assert called.verify(X, y)


def test_a_callable_kernel_is_asked_for_blocks(blobs, monkeypatch):
    monkeypatch.setattr(matrices, "BLOCK_VALUES", 100_000)
    X, y = blobs(3 * training.MAX_WHOLE_GRAM_ROWS, classes=2, gap=4)
    sizes = []

    def kernel(left, right):
        sizes.append(len(left) * len(right))
        return rbf_kernel(left, right)

    values = SVC(kernel=kernel).fit(X, y).decision_function(X)
    assert max(sizes) < len(X) ** 2 / 4
    assert_allclose(values, SVC(gamma="auto").fit(X, y).decision_function(X), atol=5e-3)


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series])
def test_a_callable_kernel_takes_rows_of_any_type(form):
    def shared_letters(left, right):
        return [[len(set(a) & set(b)) for b in right] for a in left]

    words = form(["aab", "ab", "abc", "xyz", "yz", "zzx"])
    model = SVC(kernel=shared_letters).fit(words, [0, 0, 0, 1, 1, 1])
    assert model.predict(form(["ba", "zy"])).tolist() == [0, 1]
    assert list(model.support_vectors_) == [list(words)[i] for i in model.support_]

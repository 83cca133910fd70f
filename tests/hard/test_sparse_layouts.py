"""However a sparse matrix is stored, it gives the dense model and stays unchanged."""

import pickle

import numpy as np
import pytest
from hard_inputs import assert_same_output, fit, fit_exactly, thin
from scipy import sparse
from widemargin import SVC


def with_index_types(X, indices, starts):
    M = sparse.csr_array(X)
    M.indices, M.indptr = M.indices.astype(indices), M.indptr.astype(starts)
    return M


def unsorted(X):
    flipped = sparse.csr_array(X[:, ::-1])
    indices = X.shape[1] - 1 - flipped.indices
    return sparse.csr_array((flipped.data, indices, flipped.indptr), shape=X.shape)


def spread(X, bits):
    M = sparse.csr_array(X)
    indices = M.indices.astype(np.int32 if bits < 31 else np.int64) << (bits - 3)
    return sparse.csr_array((M.data, indices, M.indptr), shape=(len(X), 2**bits))


def repeated(X):
    M = sparse.csr_array(X)
    arrays = (M.data.repeat(2) / 2, M.indices.repeat(2), 2 * M.indptr)
    return sparse.csr_array(arrays, shape=X.shape)


def stored_zeros(X):
    M = sparse.csr_array(np.ones_like(X))
    M.data[:] = X.ravel()
    return M


def strided(X):
    M = sparse.csr_array(X)
    M.data, M.indices = M.data.repeat(2)[::2], M.indices.repeat(2)[::2]
    return M


def spare_capacity(X):
    M = sparse.csr_array(X)
    M.data = np.append(M.data, np.nan)
    M.indices = np.append(M.indices, M.indices[:1])
    return M


LAYOUTS = {
    "sparse_int64_indices": lambda X: with_index_types(X, np.int64, np.int64),
    "sparse_unsorted": unsorted,
    "sparse_very_wide": lambda X: spread(X, 30),
    "wider than 32 bits": lambda X: spread(X, 45),
    "mixed index types": lambda X: with_index_types(X, np.int32, np.int64),
    "repeated entries": repeated,
    "repeated triples": lambda X: repeated(X).tocoo(),
    "stored zeros": stored_zeros,
    "strided arrays": strided,
    "spare capacity": spare_capacity,
    "columns": sparse.csc_matrix,
}
SEEDS = {"sparse_int64_indices": 30, "sparse_unsorted": 31, "sparse_very_wide": 34}


def stored(M):
    names = ("data", "indices", "indptr", "coords")
    return pickle.dumps([getattr(M, name, None) for name in names])


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "laplacian"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_the_layout_does_not_matter(name, kernel):
    X, y, T = thin(SEEDS.get(name, 120), rows=200 if name in SEEDS else 60)
    plain = fit_exactly(SVC(kernel=kernel, gamma=0.2), X, y)
    A, B = LAYOUTS[name](X), LAYOUTS[name](T)
    before = stored(A), stored(B)
    model = fit(plain, A, y)
    assert_same_output(model, B, plain, T)
    assert (model.predict(B) == plain.predict(T)).all()
    assert (stored(A), stored(B)) == before


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "laplacian"])
def test_empty_rows_and_columns_that_only_the_test_rows_use(kernel):
    X, y, T = thin(121)
    X[::5], X[:, [0, 7]], T[::5] = 0, 0, 0
    plain = fit_exactly(SVC(kernel=kernel), X, y)
    model = fit(plain, sparse.csr_array(X), y)
    assert_same_output(model, sparse.csr_array(T), plain, T)
    assert_same_output(model, T, plain, T)
    assert_same_output(plain, sparse.csr_array(T), plain, T)

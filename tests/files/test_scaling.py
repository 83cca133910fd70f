import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist

from widemargin.scaling import Scaling

ROWS = np.array([[0.0, 7, 10, 0], [2, 7, 30, 0], [8, 7, 20, -4]])


def test_dense_columns_span_minus_one_to_one_and_constant_ones_vanish():
    scaling = Scaling.fit(ROWS)
    assert_array_equal(
        scaling.apply(ROWS), [[-1, 0, -1, 1], [-0.5, 0, 1, 1], [1, 0, 0, -1]]
    )
    assert_array_equal(scaling.apply(np.array([[12.0, 99, 0, 0]])), [[2, 0, -2, 1]])


def test_sparse_rows_stay_sparse_at_the_same_distances():
    rows = sparse.csr_array(ROWS)
    scaled = Scaling.fit(rows).apply(rows)
    assert scaled.nnz == rows.nnz
    assert_allclose(pdist(scaled.toarray()), pdist(Scaling.fit(ROWS).apply(ROWS)))
    assert_array_equal(rows.toarray(), ROWS)


def test_a_scaling_treats_dense_and_sparse_rows_alike():
    rows = sparse.csr_array(ROWS)
    shifted, unshifted = Scaling.fit(ROWS), Scaling.fit(rows)
    assert_array_equal(shifted.apply(rows), shifted.apply(ROWS))
    assert_array_equal(unshifted.apply(rows).toarray(), unshifted.apply(ROWS))


def test_the_widest_range_does_not_overflow():
    rows = np.array([[-1.5e308], [0], [1.5e308]])
    assert_array_equal(Scaling.fit(rows).apply(rows), [[-1], [0], [1]])

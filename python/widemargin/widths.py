"""Predict on rows that do not state their width, as those in LIBSVM's files."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from scipy import sparse

from widemargin.matrices import Matrix, is_sparse
from widemargin.model import Model
from widemargin.sparse_columns import narrowed, used_columns, wasteful, with_width


def match_widths(model: Model, X: Matrix) -> tuple[Model, Matrix]:
    """Return an equivalent model and rows of one width. Absent features are zero."""
    width = X.shape[1]
    if model.kernel.function == "precomputed":
        return model, X[:, : model.n_features]
    # As in svm-scale, a feature with no range in training is scaled to zero.
    if width <= model.n_features or model.scaling is not None:
        if width != model.n_features:
            X = with_width(sparse.csr_array(X), model.n_features)
    else:  # The extra features count: they add to every distance.
        model = _widened(model, width)
    vectors = model.support_vectors
    both_sparse = is_sparse(X) and is_sparse(vectors)
    if both_sparse and model.scaling is None and wasteful(X, vectors):
        columns = used_columns(X, vectors)
        return with_vectors(model, narrowed(vectors, columns)), narrowed(X, columns)
    return model, X


def with_vectors(model: Model, vectors: Any) -> Model:
    """Return the model with its support vectors in other columns."""
    return replace(
        model,
        support_vectors=vectors,
        n_features=vectors.shape[1],
        feature_names=None,
        columns=None,
    )


@lru_cache(maxsize=1)  # A server asks for the same width every time.
def _widened(model: Model, width: int) -> Model:
    return with_vectors(
        model, with_width(sparse.csr_array(model.support_vectors), width)
    )

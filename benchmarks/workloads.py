"""The 13 standard workloads: ``load(name, folder)`` returns one, ready to fit.

The folder holds the files of Chang and Lin's "LIBSVM Data". Fashion-MNIST (Xiao, Rasul,
Vollgraf) comes from Debian's package ``dataset-fashion-mnist``.
"""

import gzip
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.datasets import load_svmlight_files
from sklearn.preprocessing import StandardScaler

type Floats = NDArray[np.float64]
type Matrix = Any  # An array or a CSR matrix.

MEGABYTE = 2**20
FASHION_FOLDER = Path("/usr/share/datasets/fashion-mnist")
IDX_IMAGE_HEADER_BYTES = 16
IDX_LABEL_HEADER_BYTES = 8


class Data(NamedTuple):
    X: Matrix
    y: Floats
    X_test: Matrix
    y_test: Floats


@dataclass(frozen=True)
class Workload:
    """Data, and the estimator to fit: the same name in every library."""

    name: str
    X: Matrix
    y: Floats
    X_test: Matrix
    y_test: Floats
    estimator: str = "SVC"
    params: dict[str, Any] = field(default_factory=dict)
    sample_weight: Floats | None = None

    @property
    def input_bytes(self) -> int:
        X = self.X
        arrays = (X.data, X.indices, X.indptr) if sparse.issparse(X) else (X,)
        return sum(array.nbytes for array in arrays)

    def astype(self, dtype: str) -> Self:
        return replace(
            self,
            X=self.X.astype(dtype, copy=False),
            X_test=self.X_test.astype(dtype, copy=False),
        )


def read(folder: Path, *names: str, dense: bool = True) -> list[Matrix]:
    """Return ``X, y`` of each file in turn, all with the same columns."""
    paths = [folder / f"{name}.bz2" for name in names]
    parts: list[Matrix] = load_svmlight_files(paths)
    parts[::2] = [X.toarray() if dense else narrow_indices(X) for X in parts[::2]]
    return parts


def narrow_indices(X: Matrix) -> Matrix:
    """Return CSR with 32-bit indices, the only kind that scikit-learn's SVMs take."""
    indices, starts = sparse.safely_cast_index_arrays(X, np.int32)
    return sparse.csr_matrix((X.data, indices, starts), shape=X.shape)


def published(folder: Path, name: str, dense: bool = True) -> Data:
    """Return a set that comes with its own test file."""
    return Data(*read(folder, name, f"{name}.t", dense=dense))


def split(X: Matrix, y: Floats, rows: int, test_rows: int | None = None) -> Data:
    order = np.random.default_rng(0).permutation(len(y))
    train, test = order[:rows], order[rows:][:test_rows]
    return Data(X[train], y[train], X[test], y[test])


def shuffled(folder: Path, name: str, rows: int, test_rows: int | None = None) -> Data:
    """Return a split of a set that comes as one file."""
    X, y = read(folder, name)
    return split(X, y, rows, test_rows)


def standardised(data: Data, targets: bool = False) -> Data:
    scaler = StandardScaler().fit(data.X)
    mean, scale = (data.y.mean(), data.y.std()) if targets else (0.0, 1.0)
    return Data(
        scaler.transform(data.X),
        (data.y - mean) / scale,
        scaler.transform(data.X_test),
        (data.y_test - mean) / scale,
    )


def fashion(rows: int | None = None, test_rows: int | None = None) -> Data:
    def numbers(name: str, header: int) -> NDArray[np.uint8]:
        content = gzip.decompress((FASHION_FOLDER / f"{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    def part(name: str, count: int | None) -> tuple[Floats, Floats]:
        labels = numbers(f"{name}-labels-idx1", IDX_LABEL_HEADER_BYTES)
        pixels = numbers(f"{name}-images-idx3", IDX_IMAGE_HEADER_BYTES)
        images = pixels.reshape(len(labels), -1)
        return images[:count] / 255, labels[:count].astype(np.float64)

    return Data(*part("train", rows), *part("t10k", test_rows))


class Recipe(NamedTuple):
    data: Callable[[Path], Data]
    params: dict[str, Any]
    # The peers' test score in percent, for runs that do not wait for scikit-learn.
    score: float
    estimator: str = "SVC"


RECIPES = {
    "a9a": Recipe(lambda d: published(d, "a9a"), {"C": 1, "gamma": 0.05}, 85.09),
    "ijcnn1": Recipe(lambda d: published(d, "ijcnn1"), {"C": 32, "gamma": 2}, 98.7),
    "cod-rna": Recipe(
        lambda d: shuffled(d, "cod-rna", 50_000), {"C": 10, "gamma": 0.125}, 95.64
    ),
    "covtype": Recipe(
        lambda d: shuffled(d, "covtype", 50_000, 10_000), {"C": 32, "gamma": 8}, 87.81
    ),
    "letter": Recipe(
        lambda d: standardised(shuffled(d, "letter", 15_000)),
        {"C": 10, "gamma": 0.0625},
        96.76,
    ),
    "usps": Recipe(lambda d: published(d, "usps"), {"C": 10, "gamma": 0.008}, 95.27),
    "fashion-10k": Recipe(
        lambda _: fashion(10_000, 2_000), {"C": 10, "gamma": 0.01}, 87.35
    ),
    "fashion-60k": Recipe(lambda _: fashion(), {"C": 10, "gamma": 0.01}, 90.0),
    "w7a": Recipe(
        lambda d: published(d, "w7a", dense=False), {"C": 5, "gamma": 0.05}, 98.82
    ),
    "reuters": Recipe(
        lambda d: published(d, "reuters", dense=False), {"C": 10, "gamma": 1}, 97.15
    ),
    "sector": Recipe(
        lambda d: published(d, "sector", dense=False),
        {"kernel": "linear", "C": 10},
        91.83,
    ),
    "a9a-linear": Recipe(
        lambda d: published(d, "a9a"), {"kernel": "linear", "C": 1}, 84.98
    ),
    "cadata": Recipe(
        lambda d: standardised(shuffled(d, "cadata", 16_000), targets=True),
        {"C": 10, "gamma": 0.5, "epsilon": 0.1},
        76.97,
        "SVR",
    ),
}


def load(name: str, folder: Path | str) -> Workload:
    """Return the named workload in float64."""
    recipe = RECIPES[name]
    data = recipe.data(Path(folder))
    return Workload(name, *data, recipe.estimator, dict(recipe.params))

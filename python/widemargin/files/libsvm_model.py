"""LIBSVM's model format.

Below the header, each support vector has a line. It starts with the vector's
coefficient against each other class, in the order of the ``label`` line.
"""

import io
from typing import Any, BinaryIO

import numpy as np
from scipy import sparse

from widemargin._core import LARGEST_INDEX
from widemargin.files.libsvm_data import Rows, parse_rows, write_rows
from widemargin.files.words import Line, at_line, quote, read_lines
from widemargin.kernels import Kernel
from widemargin.matrices import Coefficients, Integers
from widemargin.model import DENSITY_MARKS, Model
from widemargin.settings import CLASSIFIERS, FORMULATIONS

# LIBSVM's name for each kernel, in the order of its -t flag; then ours, and the
# parameters that the header states.
KERNELS = {
    "linear": ("linear", ()),
    "polynomial": ("poly", ("degree", "gamma", "coef0")),
    "rbf": ("rbf", ("gamma",)),
    "sigmoid": ("sigmoid", ("gamma", "coef0")),
    "precomputed": ("precomputed", ()),
}
_KEYS = (
    *("svm_type", "kernel_type", "degree", "gamma", "coef0", "nr_class", "total_sv"),
    *("rho", "label", "probA", "probB", "prob_density_marks", "nr_sv", "SV"),
)

# Labels and counts are C ints in LIBSVM.
_INT_MAX = 2**31 - 1


def is_libsvm_label(labels: Any) -> Any:
    """Tell which of some numbers LIBSVM can have as the label of a class."""
    return (labels == np.trunc(labels)) & (np.abs(labels) <= _INT_MAX)


def write_libsvm_model(stream: BinaryIO, model: Model) -> None:
    """Write a model, unless LIBSVM would predict differently from the file."""
    if obstacle := _obstacle(model):
        raise ValueError(
            f"LIBSVM's model format cannot hold {obstacle}; use widemargin's format"
        )
    for key, values in _header(model).items():
        words = (v if isinstance(v, str) else f"{v:.17g}" for v in values)
        stream.write(f"{' '.join([key, *words])}\n".encode())

    order = np.arange(len(model.support))
    if model.support_classes is not None:
        order = np.argsort(model.support_classes, kind="stable")
    table = np.zeros((len(order), max(model.n_classes - 1, 1)))
    values, columns, _ = model.coefficients
    table[np.argsort(order)[columns], model.other_classes()] = values
    if model.kernel.function == "precomputed":
        serials = sparse.csr_array(model.support[order, np.newaxis] + 1.0)
        write_rows(stream, table, serials, first_index=0, digits=17)
    else:
        vectors = sparse.csr_array(model.support_vectors)[order]
        write_rows(stream, table, vectors, first_index=0 if model.zero_based else 1)


def _obstacle(model: Model) -> str | None:
    if all(model.kernel.function != ours for ours, _ in KERNELS.values()):
        return f"the kernel {model.kernel.function!r}"
    if model.scaling is not None:
        return "a scaling"
    if model.columns is not None and model.columns.categories:
        return "one-hot columns"
    if model.break_ties and model.n_classes > 2:
        return "break_ties=True"
    if model.n_features > LARGEST_INDEX + model.zero_based:
        return "so many features"
    if model.classes is not None:
        labels = np.array(model.classes.tolist())
        if labels.dtype.kind not in "iuf" or not is_libsvm_label(labels).all():
            return "labels that are not 32-bit whole numbers"
    return None


def _header(model: Model) -> dict[str, Any]:
    kernel = next(
        k for k, (ours, _) in KERNELS.items() if ours == model.kernel.function
    )
    header: dict[str, Any] = {
        "svm_type": [model.formulation],
        "kernel_type": [kernel],
        **{key: [getattr(model.kernel, key)] for key in KERNELS[kernel][1]},
        "nr_class": [model.n_classes or 2],
        "total_sv": [len(model.support)],
        "rho": 0 - model.intercepts,
    }
    if model.classes is not None and model.support_classes is not None:
        header["label"] = [int(label) for label in model.classes]
        header["nr_sv"] = np.bincount(model.support_classes, minlength=model.n_classes)
    if model.calibration is not None:
        header["probA"], header["probB"] = model.calibration.T
    if model.noise_scale is not None:
        header["probA"] = [model.noise_scale]
    if model.density_marks is not None:
        header["prob_density_marks"] = model.density_marks
    header["SV"] = []
    return {key: header[key] for key in _KEYS if key in header}


class _Header:
    """The lines down to "SV", by their first word."""

    def __init__(self, stream: BinaryIO) -> None:
        self._lines: dict[str, Line] = {}
        line = Line(1, [])
        for line in read_lines(stream):
            key = line.words[0]
            if key not in _KEYS:
                raise line.error(f"{quote(key)} is not part of a model file's header")
            if key in self._lines:
                raise line.error(f"{key} appears twice")
            self._lines[key] = line[1:]
            if key == "SV":
                return
        raise line.error("the model ends before its support vectors")

    def __contains__(self, key: str) -> bool:
        return key in self._lines

    def __getitem__(self, key: str) -> Line:
        if key not in self._lines:
            raise self._lines["SV"].error(f"the header above lacks {key}")
        return self._lines[key]

    def choice(self, key: str, choices: Any) -> Any:
        word = " ".join(self[key].words)
        if word not in choices:
            raise self[key].error(f"{quote(word)} is not one of {', '.join(choices)}")
        return word

    def count(self, key: str, least: int = 0, most: int = _INT_MAX) -> int:
        return self[key].integers(1, least, most)[0]


def read_libsvm_model(stream: BinaryIO, *, zero_based: bool) -> Model:
    """Read a model, as wide as its support vectors show."""
    header = _Header(stream)
    formulation = header.choice("svm_type", FORMULATIONS)
    kernel = _read_kernel(header)
    classifies = formulation in CLASSIFIERS
    n_classes = header.count("nr_class", 2, _INT_MAX if classifies else 2)
    # This line must be as long as the count claims, which bounds all that follows.
    rho = header["rho"].numbers(n_classes * (n_classes - 1) // 2)
    rows = _read_vectors(stream, header, n_classes)

    total = len(rows.lines)
    parts = _read_probabilities(header, formulation, len(rho))
    if classifies:
        parts["classes"], parts["support_classes"] = _read_classes(
            header, n_classes, total
        )
    if kernel.function == "precomputed":
        support, vectors = serial_numbers(rows, _INT_MAX) - 1, np.empty((0, 0))
        n_rows = n_features = int(support.max(initial=0)) + 1
    else:
        vectors = rows.features(zero_based=zero_based, advice="pass zero_based=True")
        support, (n_rows, n_features) = np.arange(total), vectors.shape
    none = np.zeros(0, np.int64)
    model = Model(
        formulation=formulation,
        kernel=kernel,
        n_features=n_features,
        n_rows=n_rows,
        support=support,
        support_vectors=vectors,
        coefficients=Coefficients(np.zeros(0), none, np.zeros(len(rho) + 1, np.int64)),
        intercepts=-np.array(rho),
        zero_based=zero_based,
        any_width=True,
        **parts,
    )
    table = rows.labels.reshape(total, n_classes - 1)
    positions, others = np.nonzero(table)
    return model.with_table(table[positions, others], others, positions)


def serial_numbers(rows: Rows, most: int) -> Integers:
    """Return the training row that each row of a precomputed kernel names first."""
    serials = rows.X[:, :1].toarray().ravel()
    valid = (serials == np.trunc(serials)) & (serials >= 1) & (serials <= most)
    if not valid.all():
        raise at_line(
            rows.lines[valid.argmin()],
            "with a precomputed kernel, a row starts with 0:N, for its number N from 1 "
            f"to {most}",
        )
    return np.asarray(serials, np.int64)


def _read_kernel(header: _Header) -> Kernel:
    name, keys = KERNELS[header.choice("kernel_type", KERNELS)]
    parameters: dict[str, Any] = {
        key: header.count(key) if key == "degree" else header[key].numbers(1)[0]
        for key in keys
    }
    if parameters.get("gamma", 0) < 0:
        raise header["gamma"].error("gamma is negative")
    return Kernel(name, **parameters)


def _read_vectors(stream: BinaryIO, header: _Header, n_classes: int) -> Rows:
    total, text = header.count("total_sv"), stream.read()
    rows = parse_rows(io.BytesIO(text), n_classes - 1, header["SV"].number + 1)
    last = int(rows.lines.max(initial=header["SV"].number))
    if len(rows.lines) != total:
        raise at_line(
            last,
            f"the model ends after {len(rows.lines)} support vectors, but its header "
            f"promises {total}",
        )
    # LIBSVM ends every line, so this is the one sign of a cut within the last one.
    if total and not text.rstrip(b" \t").endswith(b"\n"):
        raise at_line(
            last, "the model is cut short, or its last line lacks a line break"
        )
    return rows


def _read_classes(header: _Header, count: int, total: int) -> tuple[Integers, Integers]:
    labels = header["label"].integers(count, -_INT_MAX - 1, _INT_MAX)
    if len(set(labels)) < count:
        raise header["label"].error("a label appears twice")
    sizes = header["nr_sv"].integers(count, 0, _INT_MAX)
    if sum(sizes) != total:
        raise header["nr_sv"].error(f"nr_sv adds up to {sum(sizes)}, not to {total}")
    return np.array(labels), np.repeat(np.arange(count), sizes)


def _read_probabilities(
    header: _Header, formulation: str, count: int
) -> dict[str, Any]:
    if formulation == "one_class":
        key = "prob_density_marks"
        marks = header[key].numbers(DENSITY_MARKS) if key in header else None
        if marks and marks != sorted(marks):
            raise header[key].error("the marks do not ascend")
        return {"density_marks": marks}
    if "probA" not in header and "probB" not in header:
        return {}
    slopes = header["probA"].numbers(count)
    if formulation not in CLASSIFIERS:
        return {"noise_scale": slopes[0]}
    return {"calibration": np.column_stack([slopes, header["probB"].numbers(count)])}

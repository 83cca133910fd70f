"""The result lines of LIBSVM's tools, which scripts search for."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from widemargin.columns import clean_text
from widemargin.examples import Examples
from widemargin.files.words import to_number
from widemargin.matrices import Floats
from widemargin.model import Model

# A multiplier within this share of its bound is at it: nu formulations rescale them.
_AT_BOUND = 1 - 1e-12


def is_numeric(labels: NDArray[Any]) -> bool:
    return labels.dtype.kind in "iuf"


def label_text(label: Any) -> str:
    return f"{label:.17g}" if isinstance(label, float) else str(label)


def count_correct(predicted: NDArray[Any], labels: NDArray[Any]) -> int:
    """Compare as numbers if the model's labels are numbers, and otherwise as text."""
    if not is_numeric(predicted):
        pairs = zip(predicted.tolist(), labels.tolist(), strict=True)
        return sum(clean_text(label_text(a)) == label_text(b) for a, b in pairs)
    if not is_numeric(labels):
        labels = np.array([to_number(label) for label in labels])
    return int((predicted == labels).sum())


def regression_scores(predicted: Floats, targets: Floats) -> dict[str, float]:
    with np.errstate(all="ignore"):
        return {
            "Mean squared error": float(np.mean((predicted - targets) ** 2)),
            "Squared correlation coefficient": (
                float(np.corrcoef(predicted, targets)[0, 1] ** 2)
                if len(targets) > 1
                else np.nan
            ),
        }


def score_lines(model: Model, predicted: NDArray[Any], y: NDArray[Any]) -> list[str]:
    if model.formulation.endswith("svr"):
        scores = regression_scores(predicted, y).items()
        return [f"{name} = {score:g} (regression)" for name, score in scores]
    correct = count_correct(predicted, y)
    return [
        f"Accuracy = {100 * correct / len(y):g}% ({correct}/{len(y)}) (classification)"
    ]


def noise_lines(scale: float, gap: str = "") -> str:
    return (
        "Prob. model for test data: target value = predicted value + z,\n"
        f"z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma={gap}{scale:g}"
    )


def training_lines(model: Model, examples: Examples) -> Iterator[str]:
    """Yield what ``svm-train`` prints about each problem."""
    assert model.reports is not None
    values, vectors, starts = model.coefficients
    weights = examples.weights
    sizes = np.bincount(examples.y.astype(np.intp) if model.n_classes else [0])
    pairs = np.column_stack(np.triu_indices(model.n_classes, 1))
    for problem, report in enumerate(model.reports):
        entries = slice(starts[problem], starts[problem + 1])
        rows, multipliers = model.support[vectors[entries]], abs(values[entries])
        total, bound = multipliers.sum(), model.C
        objective = report["squared_norm"] / 2
        yield f"optimization finished, #iter = {report['iterations']}"
        if model.formulation == "c_svc":
            assert model.class_weights is not None
            objective -= total
            first, second = model.class_weights[pairs[problem]]
            if first == second:
                yield f"nu = {total / (first * bound * sizes[pairs[problem]].sum()):f}"
        elif model.formulation == "nu_svc":
            bound = report["implied"]
            yield f"C = {bound:f}"
        elif model.formulation == "one_class":
            bound = 1
        else:
            objective -= values[entries] @ examples.y[rows]
            if model.formulation == "nu_svr":
                yield f"epsilon = {report['implied']:f}"
            else:
                objective += model.epsilon * total
                yield f"nu = {total / (bound * model.n_rows):f}"
        yield f"obj = {objective:f}, rho = {-report['intercept']:f}"
        bounded = (multipliers >= bound * weights[rows] * _AT_BOUND).sum()
        yield f"nSV = {len(rows)}, nBSV = {bounded}"
    if model.n_classes:
        yield f"Total nSV = {len(model.support)}"

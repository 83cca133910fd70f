"""Save and load models in either format."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from widemargin.files.libsvm_model import read_libsvm_model, write_libsvm_model
from widemargin.files.streams import FilePath, blaming, reading, writing
from widemargin.model import Model

if TYPE_CHECKING:
    from widemargin.estimators import BaseSVM

_ARCHIVE_START = b"PK"
_LIBSVM_START = b"svm_type"

# These describe the machine and the session, not the model. A model that was trained on
# a GPU must predict where there is none.
_LOCAL_PARAMETERS = ("device", "n_jobs", "verbose")


def read_model(path: FilePath, *, zero_based: bool) -> tuple[Model, dict[str, Any]]:
    """Return a file's model and estimator parameters.

    ``zero_based`` applies to LIBSVM's format, which does not record it.
    """
    with reading(path) as stream:
        assert hasattr(stream, "peek")
        if not stream.peek(len(_ARCHIVE_START)).startswith(_ARCHIVE_START):
            return read_libsvm_model(stream, zero_based=zero_based), {}
        # Imported late, to keep zipfile and json from the start-up of the commands.
        from widemargin.files.archive import read_archive

        return read_archive(stream)


def write_model(
    path: FilePath,
    model: Model,
    parameters: dict[str, Any] | None = None,
    *,
    libsvm: bool = False,
) -> None:
    """Replace the file at ``path``, or leave it as it was."""
    with blaming(path), writing(path) as stream:
        if libsvm:
            write_libsvm_model(stream, model)
        else:
            from widemargin.files.archive import write_archive

            write_archive(stream, model, parameters or {})


def looks_like_model(path: FilePath) -> bool:
    with reading(path) as stream:
        return stream.read(len(_LIBSVM_START)).startswith(
            (_ARCHIVE_START, _LIBSVM_START)
        )


def save_estimator(path: FilePath, model: Model, parameters: dict[str, Any]) -> None:
    kept = {
        name: value
        for name, value in parameters.items()
        # A generator of random numbers has moved on since the fit, and may be shared.
        if name not in _LOCAL_PARAMETERS
        and not isinstance(value, np.random.RandomState)
    }
    write_model(path, model, kept)


def export_libsvm(path: FilePath, model: Model, zero_based: bool | None) -> None:
    if zero_based is not None:
        model = replace(model, zero_based=zero_based)
    # LIBSVM's decision value is positive for its first class, and ours for the last.
    write_model(path, _swapped(model) if model.n_classes == 2 else model, libsvm=True)


def load(path: FilePath, *, zero_based: bool = False) -> "BaseSVM":
    """Read a model file, in widemargin's format or in LIBSVM's. No code in it is run.

    Parameters
    ----------
    path : str or path-like
    zero_based : bool, default=False
        For LIBSVM's format: whether column 0 is index 0 rather than index 1.

    Returns
    -------
    SVC, NuSVC, OneClassSVM, SVR or NuSVR
        A fitted estimator. LIBSVM's format does not record the number of features, so
        such a model takes rows of any width, as ``svm-predict`` does.

    Raises
    ------
    ValueError
        If the file is damaged, cut short, or of a later format version.
    """
    from widemargin.estimators import from_model

    model, parameters = read_model(path, zero_based=zero_based)
    # scikit-learn's scorers take the greater of two labels as the positive one. More
    # classes stay in the file's order, which settles tied votes.
    classes = model.classes
    imported = model.reports is None
    if (
        imported
        and classes is not None
        and len(classes) == 2
        and classes[0] > classes[1]
    ):
        model = _swapped(model)
    estimator = from_model(model)
    known = estimator.get_params().keys() & parameters.keys()
    estimator.set_params(**{name: parameters[name] for name in known})
    return estimator


def _swapped(model: Model) -> Model:
    """Return a model of two classes with those in the other order, for prediction."""
    assert model.classes is not None
    assert model.support_classes is not None
    return replace(
        model,
        classes=model.classes[::-1],
        support_classes=1 - model.support_classes,
        coefficients=model.coefficients._replace(values=-model.coefficients.values),
        intercepts=-model.intercepts,
        calibration=None if model.calibration is None else model.calibration * [1, -1],
        class_weights=None,
        reports=None,
    )

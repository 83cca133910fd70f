"""Summarise a model file."""

import argparse
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from widemargin.cli.predict import has_estimates
from widemargin.files.models import read_model
from widemargin.model import Model

_MOST_LISTED = 20

_KERNEL_PARAMETERS = {
    "poly": ("degree", "gamma", "coef0"),
    "sigmoid": ("gamma", "coef0"),
    "rbf": ("gamma",),
    "laplacian": ("gamma",),
}
_FORMULATION_PARAMETERS = {
    "c_svc": ("C",),
    "nu_svc": ("nu",),
    "one_class": ("nu",),
    "epsilon_svr": ("C", "epsilon"),
    "nu_svr": ("C", "nu"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model_file", help="in LIBSVM's format or widemargin's")


def run(arguments: argparse.Namespace) -> None:
    model, _ = read_model(arguments.model_file, zero_based=True)
    for name, text in _facts(model):
        print(f"{name:<17}{text}")
    if model.certificate is not None:
        print(model.certificate)


def _listed(values: Sequence[Any]) -> str:
    hidden = len(values) - _MOST_LISTED
    shown = ", ".join(map(repr, values[:_MOST_LISTED]))
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown


def _with_parameters(name: str, owner: object, keys: Sequence[str]) -> str:
    return ", ".join([name, *(f"{key} = {getattr(owner, key):g}" for key in keys)])


def _facts(model: Model) -> Iterator[tuple[str, str]]:
    # LIBSVM's format keeps only what prediction needs.
    trained = model.reports is not None
    keys = _FORMULATION_PARAMETERS[model.formulation] if trained else ()
    yield "type", _with_parameters(model.formulation, model, keys)
    kernel = str(model.kernel.function)
    yield (
        "kernel",
        _with_parameters(kernel, model.kernel, _KERNEL_PARAMETERS.get(kernel, ())),
    )
    if trained:
        yield "training rows", f"{model.n_rows:,}"
        yield "features", f"{model.n_features:,}"
    elif kernel != "precomputed":
        yield "largest index", f"{model.n_features - model.zero_based}"
    if model.columns is not None:
        yield "columns", _listed(model.columns.names)
        for name, values in model.columns.categories.items():
            yield "one-hot", f"{name!r}: {_listed(values)}"
        yield "target", repr(model.columns.target)
    elif model.feature_names is not None:
        yield "columns", _listed(model.feature_names.tolist())
    yield "support vectors", f"{len(model.support):,}"
    if model.classes is not None and model.support_classes is not None:
        counts = np.bincount(model.support_classes, minlength=model.n_classes)
        yield "classes", _listed(model.classes.tolist())
        yield "vectors by class", _listed(counts.tolist())
    yield "scaling", "no" if model.scaling is None else "yes"
    yield "probabilities", "yes" if has_estimates(model) else "no"

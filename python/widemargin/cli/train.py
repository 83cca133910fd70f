"""Train a model, as svm-train does."""

import argparse
import math
import sys
import warnings
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from widemargin.cli import estimates, options, results
from widemargin.cli.options import option
from widemargin.cli.training_data import TrainingData, read_training_data
from widemargin.columns import clean_text
from widemargin.examples import Examples
from widemargin.files.models import write_model
from widemargin.files.streams import blaming
from widemargin.files.words import to_number
from widemargin.matrices import is_sparse
from widemargin.model import Model, count_problems
from widemargin.settings import CLASSIFIERS, Settings
from widemargin.sparse_columns import narrowed, used_columns, wasteful, widened
from widemargin.training import prepare, train_on
from widemargin.widths import with_vectors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = options.add_model_options(parser, cache=100)
    option(
        group, "-c --cost", float, 1.0, "C, the price of slack; inf is a hard margin"
    )
    option(group, "-g --gamma", float, None, "the kernel's scale (default: 1/features)")
    option(group, "-n --nu", float, 0.5, "nu, for nu_svc, one_class and nu_svr")
    option(
        group, "-p --epsilon", float, 0.1, "errors up to this are free in epsilon_svr"
    )
    option(
        group, "-v --folds", options.folds, None, "cross-validate, and save no model"
    )
    group.add_argument(
        "--format",
        choices=["libsvm", "widemargin"],
        help="of the model (default: libsvm, but widemargin for a table or laplacian)",
    )


def shared_settings(arguments: argparse.Namespace) -> Settings:
    """Return the settings of the flags that ``tune`` has too."""
    if arguments.seed < 0:
        raise ValueError("--seed must not be negative")
    return Settings(
        formulation=arguments.type,
        kernel=arguments.kernel,
        degree=arguments.degree,
        coef0=arguments.coef0,
        tol=arguments.tol,
        shrinking=arguments.shrinking,
        cache_size=arguments.cache_size,
        probability=arguments.probability and arguments.type in CLASSIFIERS,
        seed=arguments.seed,
        n_jobs=arguments.jobs,
        device=arguments.device,
    )


def class_weights(arguments: argparse.Namespace, y: Any) -> dict[Any, float] | None:
    if not arguments.weight:
        return None
    if arguments.type != "c_svc":
        warnings.warn("as in LIBSVM, class weights apply only to -s 0", stacklevel=2)
        return None
    weights = dict.fromkeys(y.tolist(), 1.0)
    for name, word in arguments.weight:
        label = to_number(name) if results.is_numeric(y) else clean_text(name)
        if not 0 <= to_number(word) < math.inf:
            raise ValueError(
                f"the weight of class {name} must be 0 or more, not {word}"
            )
        if label in weights:
            weights[label] *= to_number(word)
        else:
            warnings.warn(f"no row has the weighted label {name}", stacklevel=2)
    return weights


def run(arguments: argparse.Namespace) -> None:
    settings = replace(
        shared_settings(arguments),
        C=arguments.cost,
        nu=arguments.nu,
        epsilon=arguments.epsilon,
        gamma=arguments.gamma or 0.0,
    )
    path = options.model_path(arguments)
    if not arguments.folds:
        options.check_output(path, arguments.training_file)
    data = read_training_data(arguments)
    settings = replace(
        settings,
        gamma=settings.gamma or 1 / max(data.largest_index, 1),
        class_weight=class_weights(arguments, data.y),
    )
    columns = used_columns(data.X) if is_sparse(data.X) and wasteful(data.X) else None
    X = data.X if columns is None else narrowed(data.X, columns)
    plain = data.columns is None and arguments.kernel != "laplacian"
    libsvm = arguments.format == "libsvm" if arguments.format else plain

    with blaming(arguments.training_file):
        if arguments.folds:
            _cross_validate(X, data, settings, arguments.folds)
            return
        examples = prepare(X, data.y, settings)
        if libsvm and examples.n_classes:
            examples = _in_libsvm_order(examples)
        model = _fit(
            examples, settings, show=not arguments.quiet and sys.stderr.isatty()
        )
        if arguments.probability:
            model = with_estimates(model, X, data.y, settings)
    if columns is not None:
        vectors = widened(model.support_vectors, columns, data.X.shape[1])
        model = with_vectors(model, vectors)
    write_model(path, data.describe(model), libsvm=libsvm)
    if not arguments.quiet:
        if model.noise_scale is not None:
            print(results.noise_lines(model.noise_scale, gap=" "))
        print(*results.training_lines(model, examples), model.certificate, sep="\n")
    estimates.warn_if_unfinished(model)


def _fit(examples: Examples, settings: Settings, *, show: bool) -> Model:
    if not show:
        return train_on(examples, settings)
    from widemargin.progress import ProgressBar  # tqdm is slow to import.

    bar = ProgressBar("training", count_problems(examples.n_classes), settings.tol)
    with closing(bar):
        model = train_on(examples, settings, progress=bar)
        if certificate := model.certificate:
            bar(model.n_problems, certificate.iterations, certificate.violation)
    return model


def with_estimates(model: Model, X: Any, y: Any, settings: Settings) -> Model:
    """Add what ``-b 1`` means for a model without classes."""
    if model.formulation == "one_class":
        values = model.decision_values(X, settings.n_jobs, settings.device)[:, 0]
        return replace(model, density_marks=estimates.density_marks(values))
    if model.formulation not in CLASSIFIERS:
        return replace(model, noise_scale=estimates.noise_scale(X, y, settings))
    return model


def _in_libsvm_order(examples: Examples) -> Examples:
    """Order the classes as they first appear, but +1 before -1.

    This decides the signs in the model file, the columns of probabilities, and ties.
    """
    assert examples.classes is not None
    assert examples.class_weights is not None
    numbers = examples.y.astype(np.intp)
    _, first_rows = np.unique(numbers[examples.sample_weights > 0], return_index=True)
    signs = examples.classes.tolist() == [-1, 1]
    order = np.array([1, 0]) if signs else np.argsort(first_rows)
    return replace(
        examples,
        y=np.argsort(order)[numbers].astype(np.float64),
        classes=examples.classes[order],
        class_weights=examples.class_weights[order],
    )


def _cross_validate(X: Any, data: TrainingData, settings: Settings, folds: int) -> None:
    predicted = estimates.cross_validate(X, data.y, settings, folds)
    y = np.ones(len(predicted)) if data.y is None else data.y
    if settings.formulation.endswith("svr"):
        for name, score in results.regression_scores(predicted, y).items():
            print(f"Cross Validation {name} = {score:g}")
    else:
        share = results.count_correct(predicted, y) / len(y)
        print(f"Cross Validation Accuracy = {100 * share:g}%")

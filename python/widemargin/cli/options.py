"""The flags that several commands share."""

import argparse
import codecs
import os
from collections.abc import Callable, Sequence
from typing import Any

from widemargin.files.streams import check_writable
from widemargin.settings import FORMULATIONS

# The first five are in the order of LIBSVM's -t flag.
_KERNELS = ("linear", "poly", "rbf", "sigmoid", "precomputed", "laplacian")


def expand_weights(words: Sequence[str]) -> list[str]:
    """Spell out LIBSVM's ``-wLABEL``, in which the flag and the label are one word."""
    expanded = []
    for word in words:
        joined = word.startswith("-w") and len(word) > 2 and "--" not in expanded
        expanded += ["--weight", word[2:]] if joined else [word]
    return expanded


def _numbered(names: Sequence[str]) -> Callable[[str], str]:
    def choose(word: str) -> str:
        choices = {str(i): name for i, name in enumerate(names)}
        name = choices.get(word, word.lower().replace("-", "_"))
        if name not in names:
            raise argparse.ArgumentTypeError(f"choose from {_listed(names)}")
        return name

    return choose


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f"{i} or {name}" for i, name in enumerate(names))


def switch(word: str) -> bool:
    if word not in ("0", "1"):
        raise argparse.ArgumentTypeError("choose 0 or 1")
    return word == "1"


def folds(word: str) -> int:
    if int(word) < 2:
        raise argparse.ArgumentTypeError("cross-validation needs 2 folds or more")
    return int(word)


def megabytes(word: str) -> float | str:
    return word if word == "auto" else float(word)


def encoding(word: str) -> str:
    try:
        "text".encode(word)
    except LookupError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return codecs.lookup(word).name


def option(group: Any, flags: str, kind: Any, default: Any, text: str) -> None:
    """Add an option that takes one value, and state its default in the help."""
    shown = int(default) if kind is switch else default
    group.add_argument(
        *flags.split(),
        type=kind,
        default=default,
        metavar="0|1" if kind is switch else None,
        help=text if default is None else f"{text} (default: {shown})",
    )


def add_model_options(parser: argparse.ArgumentParser, cache: float | str) -> Any:
    """Add the files and the flags that ``train`` and ``tune`` both take."""
    parser.add_argument("training_file", help="LIBSVM text, CSV or TSV")
    parser.add_argument(
        "model_file",
        nargs="?",
        help="default: the training file's name with .model added, in this folder",
    )
    group = parser.add_argument_group("the model")
    option(group, "-s --type", _numbered(FORMULATIONS), "c_svc", _listed(FORMULATIONS))
    option(group, "-t --kernel", _numbered(_KERNELS), "rbf", _listed(_KERNELS))
    option(group, "-d --degree", int, 3, "the power of the poly kernel")
    option(group, "-r --coef0", float, 0.0, "the constant in poly and sigmoid")
    option(group, "-e --tol", float, 1e-3, "the largest KKT violation to accept")
    option(group, "-m --cache-size", megabytes, cache, "megabytes of cache, or auto")
    option(group, "-h --shrinking", switch, True, "set aside rows that seem settled")
    option(group, "-b --probability", switch, False, "fit probability estimates")
    group.add_argument(
        "--weight",
        nargs=2,
        action="append",
        default=[],
        metavar=("LABEL", "WEIGHT"),
        help="multiply C for one class of c_svc; also written -wLABEL WEIGHT",
    )
    option(group, "--seed", int, 0, "draws the folds")
    add_table_options(parser, training=True)
    add_running_options(parser)
    return group


def add_running_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("running")
    group.add_argument("-q", "--quiet", action="store_true", help="print no reports")
    option(group, "-j --jobs", int, None, "threads (default: all cores)")
    option(group, "--device", str, "cpu", "cpu, cuda, or a numbered GPU such as cuda:1")


def add_table_options(parser: argparse.ArgumentParser, *, training: bool) -> None:
    group = parser.add_argument_group("CSV and TSV files")
    group.add_argument("--target", metavar="COLUMN", help="the column of labels")
    repeatable = {
        "--one-hot": "give each value of a text column a feature",
        "--ignore": "leave out a column",
    }
    for flag, text in repeatable.items() if training else ():
        group.add_argument(
            flag, action="append", default=[], metavar="COLUMN", help=f"{text}; repeats"
        )
    group.add_argument(
        "--no-header", action="store_true", help="the columns are named 1, 2, 3, ..."
    )
    group.add_argument(
        "--decimal-comma", action="store_true", help="numbers are written as 12,5"
    )
    option(group, "--encoding", encoding, "utf-8", "such as cp1252 or utf-16")


def model_path(arguments: argparse.Namespace) -> str:
    default = f"{os.path.basename(arguments.training_file)}.model"
    return str(arguments.model_file or default)


def check_output(path: str, *inputs: str | None) -> None:
    """Refuse, before any work, a file that cannot be written or is being read."""
    check_writable(path)
    for source in filter(None, inputs):
        if os.path.isfile(path) and os.path.samefile(path, source):
            raise ValueError(f"{path}: the output would replace the input {source}")

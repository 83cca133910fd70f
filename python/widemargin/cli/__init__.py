"""Train and apply support vector machines, with LIBSVM's flags and files."""

import argparse
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from widemargin.cli import info, predict, scale, train
from widemargin.cli.options import expand_weights

# Each has a docstring, ``add_arguments(parser)`` and ``run(arguments)``.
COMMANDS = {
    "train": train,
    "predict": predict,
    "scale": scale,
    "info": info,
}

# As a shell reports a command that a signal ended.
_SIGNALLED = 128


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(1, f"{self.prog}: {message} (see {self.prog} --help)\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("widemargin", version("widemargin"))
        parser.exit()


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="widemargin", description=__doc__)
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        # Where a command trains, -h is shrinking, as in LIBSVM.
        command = commands.add_parser(
            name,
            help=module.__doc__,
            description=module.__doc__,
            add_help=False,
            allow_abbrev=False,
        )
        flags = ["--help"] if name in ("train", "tune") else ["-h", "--help"]
        command.add_argument(*flags, action="help", help="show this message")
        module.add_arguments(command)
    return parser.parse_args(expand_weights(words))


def _complain(message: object) -> None:
    print("widemargin:", *str(message).splitlines(), file=sys.stderr)


def main(words: Sequence[str] | None = None) -> int:
    """Run a command. Bad input gives one line on standard error, and the status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = _parse(sys.argv[1:] if words is None else words)
    try:
        with warnings.catch_warnings(action="default", category=UserWarning):
            warnings.showwarning = lambda text, *_: _complain(f"warning: {text}")
            COMMANDS[arguments.command].run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _SIGNALLED + signal.SIGINT
    except BrokenPipeError:
        # Python would otherwise report the pipe again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _SIGNALLED + signal.SIGPIPE
    except OSError as error:
        _complain(f"{error.filename}: {error.strerror}" if error.filename else error)
    except MemoryError as error:
        _complain(f"out of memory: {error}")
    except (ValueError, ImportError, RuntimeError) as error:
        _complain(error)
    else:
        return 0
    return 1

import shlex
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file
from widemargin.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Run a command line in an empty folder, and require a status."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        capfd.readouterr()
        try:
            code = main(shlex.split(line))
        except SystemExit as stop:
            code = stop.code
        result = Result(code, *capfd.readouterr())
        assert result.status == status, result.err
        return result

    return run


@pytest.fixture
def refuse(run):
    """Run a command that must fail and change no file. Return its one line."""

    def refuse(line):
        def files():
            return {path: path.read_bytes() for path in Path().iterdir()}

        before = files()
        (message,) = run(line, status=1).err.splitlines()
        assert files() == before
        return message

    return refuse


@pytest.fixture
def data(run):
    """Write training and test files for two classes, three, and a regression."""
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(200, 5)) * (rng.random((200, 5)) < 0.8)).round(3)
    noisy = X[:, 0] + X[:, 1] + rng.normal(size=200) / 2
    targets = {
        "two": np.where(noisy > 0, 1, -1),
        "three": np.array([5, -3, 2])[np.digitize(noisy, [-0.6, 0.6])],
        "real": noisy.round(3),
    }
    for name, y in targets.items():
        dump_svmlight_file(X[:100], y[:100], name, zero_based=False)
        dump_svmlight_file(X[100:], y[100:], f"{name}.t", zero_based=False)

"""Atheris targets for the parsers in Python. README.md says how to run them.

Each must return, or raise a ValueError of one line.
"""

import io
import sys
import warnings
import zipfile

import atheris
import numpy as np
from scipy import sparse

with atheris.instrument_imports(include=["widemargin"]):
    from widemargin.files.archive import read_archive
    from widemargin.files.cells import to_labels
    from widemargin.files.libsvm_data import write_rows
    from widemargin.files.libsvm_model import read_libsvm_model, write_libsvm_model
    from widemargin.files.ranges import Ranges
    from widemargin.files.tables import TableReader, TableStyle

ROWS = sparse.csr_array([[0, 1.0, 0, -3], [0, 2, 5, 0]])


def written(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def libsvm_model(data):
    model = read_libsvm_model(io.BytesIO(data), zero_based=True)
    try:
        text = written(lambda stream: write_libsvm_model(stream, model))
        again = read_libsvm_model(io.BytesIO(text), zero_based=True)
    except ValueError as error:
        raise AssertionError("a model that was read cannot be read again") from error
    assert written(lambda stream: write_libsvm_model(stream, again)) == text


def ranges(data):
    found = Ranges.read(io.BytesIO(data))
    text = written(found.write)
    assert written(Ranges.read(io.BytesIO(text)).write) == text
    labels = found.scale_labels(np.array([0.0, 1]))
    for rows, block in found.scale_blocks(ROWS):
        assert np.isfinite(block.data).all()
        write_rows(io.BytesIO(), labels[rows], block, first_index=0, digits=6)


def table(data):
    style = TableStyle(header=len(data) % 5 > 0, decimal_comma=len(data) % 3 == 0)
    reader = TableReader(io.BytesIO(data), style, ["y" if len(data) % 7 else "2"])
    *numeric, target = reader.names
    cells, lines = reader.read(numeric, [target])
    assert all(np.isfinite(cells[name]).all() for name in numeric)
    assert len(to_labels(target, cells[target], lines)) == len(lines)


def archive(data):
    """Take a zip file, or else its members, since checksums would stop every change."""
    if not data.startswith(b"PK"):
        manifest, *arrays = data.split(b"\x93NUMPY")
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as members:
            members.writestr("manifest.json", manifest)
            for number, array in enumerate(arrays):
                members.writestr(f"array{number}.npy", b"\x93NUMPY" + array)
        data = buffer.getvalue()
    model, _ = read_archive(io.BytesIO(data))
    repr(model.certificate)
    if model.n_features < 100:
        model.predict(np.ones((2, model.n_features)))


TARGETS = {target.__name__: target for target in (libsvm_model, ranges, table, archive)}


def main():
    target = TARGETS[sys.argv.pop(1)]
    warnings.simplefilter("error")

    def test_one_input(data):
        try:
            target(data)
        except ValueError as error:
            if not str(error).isprintable():
                raise

    atheris.Setup(sys.argv, test_one_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()

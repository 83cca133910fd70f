"""widemargin's model format: an uncompressed NumPy archive with a JSON manifest."""

import io
import json
import zipfile
from dataclasses import replace
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from widemargin import _core
from widemargin.files.values import decode, encode
from widemargin.model import Model

FORMAT = "widemargin model"
# Every later release reads every version. tests/files/models has a file of each.
VERSION = 1
_MANIFEST = "manifest.json"

# What zipfile, NumPy, json and the model's constructor raise on bytes they cannot use.
_DAMAGE = (
    *(zipfile.BadZipFile, EOFError, RuntimeError, SyntaxError, TokenError),
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
)


class _TooNewError(Exception):
    pass


def write_archive(stream: BinaryIO, model: Model, parameters: dict[str, Any]) -> None:
    """Write a model, and the parameters of the estimator that holds it."""
    arrays: dict[str, NDArray[Any]] = {}
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "statuses": _core.STATUSES,
        "model": encode(model, arrays),
        "parameters": encode(parameters, arrays),
    }
    # A zip file is finished by seeking back, which a pipe cannot do.
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        # ZipInfo has a fixed date, so that equal models give equal files.
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    stream.write(buffer.getbuffer())


def read_archive(stream: BinaryIO) -> tuple[Model, dict[str, Any]]:
    """Undo ``write_archive``."""
    content = stream.read()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return _read_model(archive, len(content))
    except _TooNewError as error:
        raise ValueError(
            f"it has format version {error}, and this release of widemargin reads "
            f"up to version {VERSION}"
        ) from None
    except _DAMAGE as error:
        cause = " ".join(str(error).split())
        raise ValueError(f"it is damaged, cut short or no model: {cause}") from None


def _read_model(archive: zipfile.ZipFile, size: int) -> tuple[Model, dict[str, Any]]:
    members = archive.infolist()
    compressed = any(member.compress_type != zipfile.ZIP_STORED for member in members)
    # So reading takes no more memory than the file has bytes.
    if compressed or sum(member.file_size for member in members) > size:
        raise ValueError("its parts are compressed")
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["format"] != FORMAT:
        raise ValueError("its manifest is not widemargin's")
    if manifest["version"] > VERSION:
        raise _TooNewError(manifest["version"])
    arrays = {
        name.removesuffix(".npy"): _read_array(archive.read(name))
        for name in archive.namelist()
        if name != _MANIFEST
    }
    model = decode(manifest["model"], arrays)
    model.kernel.to_core()
    if model.reports is not None:
        # The file names its statuses, so that the core is free to number them anew.
        numbers = np.array(
            [_core.STATUSES.index(name) for name in manifest["statuses"]]
        )
        reports = model.reports.copy()
        reports["status"] = numbers[reports["status"]]
        model = replace(model, reports=reports)
    return model, {**decode(manifest["parameters"], arrays)}


def _read_array(content: bytes) -> NDArray[Any]:
    """Read a .npy file. ``np.load`` would allocate whatever its header claims."""
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    flat = np.frombuffer(content, dtype, offset=stream.tell())
    array = flat.reshape(shape, order="F" if fortran else "C")
    return array.astype(dtype.newbyteorder("="))

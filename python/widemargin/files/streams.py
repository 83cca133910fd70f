"""Open files so that errors name them and no write is ever half done."""

import errno
import importlib
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

type FilePath = str | os.PathLike[str]

# Each suffix's module, and what that raises on damaged data.
_COMPRESSIONS = {
    ".gz": ("gzip", "BadGzipFile"),
    ".bz2": ("bz2", None),
    ".xz": ("lzma", "LZMAError"),
    ".zst": ("compression.zstd", "ZstdError"),
}


def content_suffix(path: FilePath) -> str:
    """Return the lower-case suffix that is left without a compression's."""
    name = Path(os.fspath(path).lower())
    return Path(name.stem).suffix if name.suffix in _COMPRESSIONS else name.suffix


@contextmanager
def blaming(path: FilePath) -> Iterator[None]:
    """Start the message of a ``ValueError`` with the name of the file at fault."""
    try:
        yield
    except ValueError as error:
        separator = ", " if str(error).startswith("line ") else ": "
        raise ValueError(f"{os.fspath(path)}{separator}{error}") from None


@contextmanager
def reading(path: FilePath) -> Iterator[BinaryIO]:
    """Open a file for ``blaming``, and decompress it if its suffix says so."""
    name, damage = _COMPRESSIONS.get(Path(path).suffix.lower(), ("io", None))
    module = importlib.import_module(name)
    own_error = getattr(module, damage) if damage else OSError
    with blaming(path), module.open(path, "rb") as stream:
        try:
            yield stream
        except (own_error, EOFError, zlib.error) as error:
            raise ValueError(f"the file is damaged or cut short: {error}") from None


def _is_stream(path: FilePath) -> bool:
    """Tell whether ``path`` is a device, a pipe or a descriptor, not a place."""
    name = os.path.abspath(path)
    if name.startswith(("/dev/std", "/dev/fd/", "/proc/")):
        return True
    return os.path.exists(name) and not os.path.isfile(name)


def check_writable(path: FilePath) -> None:
    """Raise the ``OSError`` that writing would, before any work is spent."""
    target = Path(path).resolve()
    if target.is_dir():
        code = errno.EISDIR
    elif _is_stream(path):
        return
    elif not target.parent.is_dir():
        code = errno.ENOENT
    elif target.exists() and not os.access(target, os.W_OK):
        code = errno.EACCES  # Renaming would get around the file's protection.
    elif not os.access(target.parent, os.W_OK):
        code = errno.EACCES
    else:
        return
    raise OSError(code, os.strerror(code), os.fspath(path))


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".widemargin-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing(path: FilePath) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of ``path`` once it is whole and on disk."""
    check_writable(path)
    target = Path(path).resolve()
    try:
        with open(path, "ab") if _is_stream(path) else _replacing(target) as stream:
            yield stream
    except OSError as error:
        error.filename = os.fspath(path)
        raise

"""Python values as JSON, with their arrays set aside.

JSON's own scalars stand for themselves. Anything else is ``[tag, content]``. Decoding
builds only the types named here, so a file cannot make it run code.
"""

import datetime
from collections.abc import Callable, Mapping
from dataclasses import fields
from decimal import Decimal
from fractions import Fraction
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from widemargin.columns import Columns
from widemargin.kernels import Kernel
from widemargin.matrices import is_valid_csr
from widemargin.model import Model
from widemargin.scaling import Scaling

# Tags, like the names of these records' fields, are part of the file format.
_RECORDS = {"model": Model, "kernel": Kernel, "scaling": Scaling, "columns": Columns}

# Each type's tag, its JSON content, and the way back. A subclass goes before its base.
_SIMPLE: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "float": (float, float.hex, float.fromhex),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "decimal": (Decimal, str, Decimal),
    "fraction": (Fraction, Fraction.as_integer_ratio, lambda pair: Fraction(*pair)),
    "uuid": (UUID, str, UUID),
    **{
        kind.__name__: (kind, kind.isoformat, kind.fromisoformat)
        for kind in (datetime.datetime, datetime.date, datetime.time)
    },
    "timedelta": (
        datetime.timedelta,
        lambda span: [span.days, span.seconds, span.microseconds],
        lambda parts: datetime.timedelta(*parts),
    ),
}


def encode(value: Any, arrays: dict[str, NDArray[Any]]) -> Any:
    """Return ``value`` as JSON, and add its arrays to ``arrays``."""

    def each(items: Any) -> list[Any]:
        return [encode(item, arrays) for item in items]

    if isinstance(value, np.generic):
        return ["scalar", encode(np.asarray(value), arrays)]
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject:
            return ["strings" if value.dtype.kind == "T" else "objects", each(value)]
        arrays[name := f"array{len(arrays)}"] = value
        return ["array", name]
    if sparse.issparse(value):
        return ["csr", each([value.data, value.indices, value.indptr, value.shape])]
    if isinstance(value, tuple | list):
        return ["tuple" if isinstance(value, tuple) else "list", each(value)]
    if isinstance(value, Mapping):
        return ["dict", [each(item) for item in value.items()]]
    for tag, record in _RECORDS.items():
        if isinstance(value, record):
            names = [field.name for field in fields(record)]
            return [tag, {name: encode(getattr(value, name), arrays) for name in names}]
    for tag, (kind, to_content, from_content) in _SIMPLE.items():
        if isinstance(value, kind) and from_content(to_content(value)) == value:
            return [tag, to_content(value)]
    raise ValueError(
        f"a model file holds no code, so it cannot hold {value!r}; use pickle instead"
    )


def decode(item: Any, arrays: Mapping[str, NDArray[Any]]) -> Any:
    """Undo ``encode``."""
    if not isinstance(item, list):
        return item
    tag, content = item
    if tag in _SIMPLE:
        return _SIMPLE[tag][2](content)
    if tag in _RECORDS:
        parts = {name: decode(part, arrays) for name, part in content.items()}
        return _RECORDS[tag](**parts)
    if tag == "array":
        return arrays[content]
    if tag == "scalar":
        return decode(content, arrays)[()]
    if tag == "dict":
        return {decode(key, arrays): decode(part, arrays) for key, part in content}
    return _SEQUENCES[tag]([decode(part, arrays) for part in content])


def _csr(parts: list[Any]) -> sparse.csr_array:
    if not is_valid_csr(*parts):
        raise ValueError("a sparse matrix is inconsistent")
    return sparse.csr_array(tuple(parts[:3]), shape=parts[3])


_SEQUENCES: dict[str, Callable[[list[Any]], Any]] = {
    "list": list,
    "tuple": tuple,
    "csr": _csr,
    "objects": lambda items: np.fromiter(items, object),
    "strings": lambda items: np.array(items, np.dtypes.StringDType()),
}

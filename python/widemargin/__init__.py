"""Fast support vector machines that prove their answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from widemargin.certificate import Certificate as Certificate
    from widemargin.errors import NotSeparableError as NotSeparableError
    from widemargin.estimators import SVC as SVC
    from widemargin.estimators import SVR as SVR
    from widemargin.estimators import NuSVC as NuSVC
    from widemargin.estimators import NuSVR as NuSVR
    from widemargin.estimators import OneClassSVM as OneClassSVM
    from widemargin.files.libsvm_data import load_libsvm as load_libsvm
    from widemargin.files.models import load as load

# Names are imported on first use, so the command line starts without scikit-learn.
_HOMES = {
    "Certificate": "certificate",
    "NotSeparableError": "errors",
    "NuSVC": "estimators",
    "NuSVR": "estimators",
    "OneClassSVM": "estimators",
    "SVC": "estimators",
    "SVR": "estimators",
    "load": "files.models",
    "load_libsvm": "files.libsvm_data",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})

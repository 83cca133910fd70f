"""What to train, and how."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal

from widemargin.kernels import KERNEL_NAMES, KernelFunction
from widemargin.resources import device_ordinal

type FormulationName = Literal["c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr"]

# In the order of LIBSVM's -s flag.
FORMULATIONS = ("c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr")
CLASSIFIERS = ("c_svc", "nu_svc")

# The core holds the degree in a C int.
MAX_DEGREE = 2**31 - 1


def _is_number(value: Any) -> bool:
    return isinstance(value, float | int | Real)


def _is_integer(value: Any) -> bool:
    return isinstance(value, int | Integral)


def _is_one_of(value: Any, *names: str) -> bool:
    return isinstance(value, str) and value in names


# For each setting, what it must be, in words and as a test. NaN fails every comparison.
_RULES: dict[str, tuple[str, Any]] = {
    "formulation": (f"one of {FORMULATIONS}", lambda v: _is_one_of(v, *FORMULATIONS)),
    "kernel": (
        f"a callable or one of {KERNEL_NAMES}",
        lambda v: _is_one_of(v, *KERNEL_NAMES) or callable(v),
    ),
    "C": ("a positive number", lambda v: _is_number(v) and v > 0),
    "nu": ("a number in (0, 1]", lambda v: _is_number(v) and 0 < v <= 1),
    "epsilon": ("finite and at least 0", lambda v: _is_number(v) and 0 <= v < math.inf),
    "degree": (
        f"an integer from 0 to {MAX_DEGREE}",
        lambda v: _is_integer(v) and 0 <= v <= MAX_DEGREE,
    ),
    "gamma": (
        '"scale", "auto" or a finite number of at least 0',
        lambda v: (
            _is_one_of(v, "scale", "auto") or (_is_number(v) and 0 <= v < math.inf)
        ),
    ),
    "coef0": ("a finite number", lambda v: _is_number(v) and math.isfinite(v)),
    "tol": ("a finite, positive number", lambda v: _is_number(v) and 0 < v < math.inf),
    "cache_size": (
        '"auto" or a positive number of megabytes',
        lambda v: _is_one_of(v, "auto") or (_is_number(v) and v > 0),
    ),
    "class_weight": (
        'None, "balanced" or a dict',
        lambda v: v is None or _is_one_of(v, "balanced") or isinstance(v, Mapping),
    ),
    "max_iter": ("-1 or a count", lambda v: _is_integer(v) and -1 <= v < 2**63),
    "max_time": (
        "None or a positive number of seconds",
        lambda v: v is None or (_is_number(v) and v > 0),
    ),
    "n_jobs": (
        "None or an integer other than 0",
        lambda v: v is None or (_is_integer(v) and v != 0),
    ),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The parameters of a fit, as the estimators name them. A bad one is a ValueError.

    ``seed`` draws the folds for ``probability``.
    """

    formulation: FormulationName = "c_svc"
    kernel: str | KernelFunction = "rbf"
    C: float = 1.0
    nu: float = 0.5
    epsilon: float = 0.1
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 0.0
    tol: float = 1e-3
    shrinking: bool = True
    cache_size: float | str = "auto"
    class_weight: Mapping[Any, float] | str | None = None
    break_ties: bool = False
    probability: bool = False
    seed: int = 0
    max_iter: int = -1
    max_time: float | None = None
    n_jobs: int | None = None
    device: str = "cpu"

    def __post_init__(self) -> None:
        for name, (expected, holds) in _RULES.items():
            if not holds(value := getattr(self, name)):
                raise ValueError(f"{name} must be {expected}, not {value!r}.")
        device_ordinal(self.device)
        if self.probability and self.formulation not in CLASSIFIERS:
            raise ValueError(
                f"{self.formulation} has no probabilities: it has no classes."
            )

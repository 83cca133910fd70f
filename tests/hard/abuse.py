"""Programs that feed the library nonsense, each run in a process that may crash.

A Python exception is a right answer, and so is a result. Each step is printed first,
so the last line names what crashed.
"""

import copy
import os
import pickle
import re
import resource
import signal
import sys
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from hard_inputs import blobs
from scipy import sparse
from widemargin import SVC, SVR, _core

MEGABYTE = 2**20
# A size that is believed must fail here, not exhaust the machine.
HEADROOM = 2_000 * MEGABYTE
# A step takes a millisecond. The alarm ends a process that hangs in one.
HANG_SECONDS = 20

SCALARS = [None, "text", -1, 0, 1, 2, 7, 2**31, 2**62, -(2**63), 2**70, 1e-320, 1e308]
SCALARS += [-0.5, np.nan, np.inf, -np.inf, (), print]
outcomes = Counter()


def limit_memory(headroom):
    (size,) = re.findall(r"VmSize:\s*(\d+)", Path("/proc/self/status").read_text())
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    resource.setrlimit(resource.RLIMIT_AS, (int(size) * 1024 + headroom, hard))


def attempt(label, call, *args, **kwargs):
    print(label, flush=True)
    signal.alarm(HANG_SECONDS)
    try:
        call(*args, **kwargs)
    except Exception:
        outcomes["refused"] += 1
    else:
        outcomes["accepted"] += 1


def damaged_arrays(array):
    yield from (array[:0], array[:1], array[:-1], array[::-1], array[None], array.T)
    yield from (np.concatenate([array, array]), array.ravel(), array[..., :0])
    if array.ndim == 1:  # So tall a matrix would be valid, and only slow to read.
        yield np.broadcast_to(array[:1], 2**40)
    if array.dtype.names:
        for name in array.dtype.names:
            for value in (-1, 100, np.nan if array.dtype[name].kind == "f" else 0):
                changed = array.copy()
                changed[name] = np.array(value).astype(array.dtype[name])
                yield changed
    elif array.dtype.kind in "if":
        yield from (array.astype(kind) for kind in ("i1", "f2", "c16", "O", ">f8"))
        top = np.iinfo(array.dtype).max if array.dtype.kind == "i" else 1e308
        extremes = [np.nan, np.inf, 0.5] if array.dtype.kind == "f" else []
        for value in (-1, 0, array.size, top, -top, *extremes):
            for place in (slice(1), slice(1, 2), slice(-1, None), slice(None)):
                changed = array.copy()
                changed.flat[place] = value
                yield changed


def damaged(value):
    """Yield things to put in the place of a good value."""
    yield from SCALARS
    if isinstance(value, np.ndarray):
        yield from damaged_arrays(value)
    elif isinstance(value, tuple):
        yield value[:-1]
        for i, part in enumerate(value):
            yield from ((*value[:i], bad, *value[i + 1 :]) for bad in damaged(part))
    elif sparse.issparse(value):
        yield from (value.tocsc(), value.tocoo(), value.T, value[:0], value[0])
        for name in ("data", "indices", "indptr", "_shape"):
            for bad in damaged(getattr(value, name)):
                changed = value.copy()
                setattr(changed, name, bad)
                yield changed


def each_argument(label, call, **good):
    call(**good)
    for name, value in good.items():
        for i, bad in enumerate(damaged(value)):
            attempt(f"{label}, {name}, damage {i}", call, **good | {name: bad})


def call_core(kernel, name, X, y, classes):
    rows = len(y)
    kernel_args = {"name": kernel, "gamma": 0.5, "coef0": 1.0, "degree": 2}
    form_args = {"name": name, "weights": np.ones(rows), "C": 1.0, "nu": 0.5}
    form_args["epsilon"] = 0.1
    made, form = _core.Kernel(**kernel_args), _core.Formulation(**form_args)
    set_args = {"X": X, "y": y, "classes": classes, "kernel": made}
    set_args |= {"cache_bytes": 1e6, "threads": 2, "device": -1}
    fit_args = {"formulation": form, "tol": 1e-3, "threads": 2, "keep_values": True}
    training_set = _core.TrainingSet(**set_args)
    solution = training_set.fit(**fit_args)
    coefficients, reports = solution.coefficients, solution.reports

    def fit(**changes):
        _core.TrainingSet(**set_args | changes).fit(**fit_args)

    def fit_kernel(**args):
        fit(kernel=_core.Kernel(**args))

    def fit_formulation(**args):
        training_set.fit(**fit_args | {"formulation": _core.Formulation(**args)})

    def predict(X, threads, **args):
        predictor = _core.Predictor(**args)
        predictor.decision_values(X, threads)
        attempt("vote", predictor.vote, X, threads)

    label = f"{kernel} {name}"
    each_argument(f"{label} Kernel", fit_kernel, **kernel_args)
    each_argument(f"{label} Formulation", fit_formulation, **form_args)
    each_argument(f"{label} TrainingSet", fit, **set_args)
    more = {"start": coefficients, "problems": np.arange(len(reports)), "max_iter": -1}
    more |= {"max_time": np.inf, "progress": None}
    each_argument(f"{label} fit", training_set.fit, **fit_args, **more)
    few = np.arange(6)
    other = _core.TrainingSet(np.eye(6), few % 2.0, 2, made, cache_bytes=1e6, threads=1)
    foreign = other.fit(_core.Formulation("c_svc", few + 1.0), tol=1e-3, threads=1)
    attempt(f"{label} foreign start", training_set.fit, **fit_args, start=foreign)
    each_argument(
        f"{label} Predictor",
        predict,
        X=X,
        threads=2,
        support_vectors=np.arange(rows) if kernel == "precomputed" else X,
        coefficients=coefficients,
        intercepts=reports["intercept"].copy(),
        classes=classes,
        kernel=made,
    )
    judged = {"y": y, "classes": classes, "values": solution.values}
    each_argument(
        f"{label} certify",
        _core.certify,
        **judged,
        formulation=form,
        coefficients=coefficients,
        reports=reports,
    )
    linear = {"support_vectors": X, "coefficients": coefficients}
    each_argument(f"{label} linear_weights", _core.linear_weights, **linear)
    each_argument(f"{label} variance", _core.variance, X=X, weights=y**2 + 1, threads=2)


def arguments():
    X, y, _ = blobs(0, rows=18, classes=3, gap=4)
    y = y.astype(float)
    call_core("rbf", "c_svc", X, y, 3)
    call_core("linear", "nu_svc", sparse.csr_array(X), y, 3)
    call_core("poly", "epsilon_svr", sparse.csr_array(X), y, 0)
    call_core("precomputed", "one_class", X @ X.T + 50, y, 0)

    scores = {"values": X, "classes": 3, "threads": 2}
    each_argument("class_scores", _core.class_scores, **scores)
    sigmoids = {"sigmoids": X[:3, :2].copy(), "break_ties": False}
    each_argument("probabilities", _core.class_probabilities, **scores, **sigmoids)
    table = scores | {"values": X[:, :2].copy(), "y": y, "weights": y + 1}
    each_argument("fit_sigmoids", _core.fit_sigmoids, **table)

    def fit_blocks(block):
        kernel, form = _core.Kernel("precomputed"), _core.Formulation("c_svc", y + 1)
        rows = _core.TrainingSet(block, y, 3, kernel, cache_bytes=1e6, threads=1)
        rows.fit(form, tol=1e-3, threads=1)

    for i, bad in enumerate(damaged(X @ X.T)):
        attempt(
            f"a kernel that returns damage {i}", fit_blocks, lambda *_, bad=bad: bad
        )


def use(model, X, y):
    for name in ("predict", "decision_function", "predict_proba", "distance"):
        if hasattr(model, name):
            attempt(name, getattr(model, name), X)
    attempt("verify", model.verify, X, y)
    for name in ("coef_", "dual_coef_", "margin_", "multipliers_", "support_vectors_"):
        attempt(name, getattr, model, name)


def models():
    X, y, _ = blobs(0, rows=18, classes=3)
    for model, rows in [
        (SVC(probability=True, random_state=0), X),
        (SVC(kernel="linear"), sparse.csr_array(X)),
        (SVR(kernel="precomputed"), X @ X.T),
    ]:
        yield model.fit(rows, y), rows, y


def attributes():
    def assign(model, name, value, X, y):
        setattr(model, name, value)
        use(model, X, y)

    for model, X, y in models():
        for name in dir(model):
            if re.fullmatch("[a-z].*_", name) and hasattr(model, name):
                for i, bad in enumerate(damaged(getattr(model, name))):
                    label = f"{model}, {name}, damage {i}"
                    attempt(label, assign, copy.copy(model), name, bad, X, y)


def pickles():
    def restore(model, state, X, y):
        inner = object.__new__(type(model.model_))
        inner.__setstate__(state)
        model.model_ = inner
        use(model, X, y)

    for model, X, y in models():
        state = pickle.loads(pickle.dumps(model.model_.__getstate__()))
        for name, value in state.items():
            for i, bad in enumerate(damaged(value)):
                label = f"{model.kernel}, {name}, damage {i}"
                attempt(label, restore, copy.copy(model), state | {name: bad}, X, y)


def starvation():
    """Raise the memory limit by steps: each try is a MemoryError or the right model."""
    X, y, _ = blobs(0, rows=1_500, columns=400, classes=3, gap=6)
    for kernel in ("rbf", "linear"):
        model = SVC(kernel=kernel, n_jobs=2)
        results = []
        for megabytes in (1, 2, 4, 6, 9, 13, 18, 24, 32, 64, 128, 2_000):
            print(kernel, megabytes, "MB", flush=True)
            limit_memory(megabytes * MEGABYTE)
            try:
                results.append(model.fit(X, y).decision_function(X[:200]))
                outcomes["accepted"] += 1
            except MemoryError:
                outcomes["refused"] += 1
            limit_memory(HEADROOM)
        assert np.ptp(results, axis=0).max() < 10 * model.tol


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if "san" not in os.environ.get("LD_PRELOAD", ""):
        limit_memory(HEADROOM)
    globals()[sys.argv[1]]()
    assert outcomes["accepted"], outcomes
    assert outcomes["refused"], outcomes

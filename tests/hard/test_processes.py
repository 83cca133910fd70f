"""Threads, forks, signals, pickles and cache sizes."""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from hard_inputs import assert_same_output, blobs, fit
from numpy.testing import assert_array_equal
from scipy import sparse
from widemargin import SVC

# A child that needs this long has deadlocked.
DEADLOCK_SECONDS = 60


@pytest.mark.parametrize("megabytes", [1e13, 1e300, np.inf, 1e-9])
def test_huge_cache(megabytes):
    X, y, T = blobs(35, rows=2000, columns=40)
    plain = fit(SVC(gamma=0.02, C=100.0), X, y)
    model = fit(SVC(gamma=0.02, C=100.0, cache_size=megabytes), X, y)
    assert_same_output(model, T, plain, T, within=plain.tol)


def test_concurrent_fits():
    X, y, T = blobs(39, rows=600, classes=12)

    def chances(_):
        return SVC(probability=True, random_state=0).fit(X, y).predict_proba(T)

    serial = chances(None)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(chances, range(4)):
            assert_array_equal(found, serial)


def decide_after_fitting(kernel):
    X, y, T = blobs(40, rows=1500, columns=20)
    return SVC(kernel=kernel, gamma=0.05, n_jobs=2).fit(X, y).decision_function(T)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_fit_after_fork(kernel):
    parent = decide_after_fitting(kernel)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        child = pool.apply_async(decide_after_fitting, [kernel]).get(DEADLOCK_SECONDS)
    assert_array_equal(child, parent)


@pytest.mark.parametrize(
    ("size", "params"),
    [
        ({"rows": 2500}, {"n_jobs": 1}),
        ({"rows": 30_000}, {"n_jobs": 2}),
        ({"rows": 30_000, "classes": 6}, {"n_jobs": 2}),
    ],
    ids=["interrupted_fit", "threads in a pair", "threads across pairs"],
)
def test_ctrl_c_stops_a_fit_within_a_second(size, params):
    X, y, _ = blobs(41, columns=10, gap=0.2, **size)
    model, sent = SVC(gamma=0.01, C=1e8, **params), []

    def interrupt():
        sent.append(time.process_time())
        signal.raise_signal(signal.SIGINT)

    timer = threading.Timer(0.2, interrupt)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            model.fit(X, y)
    finally:
        timer.cancel()
    # Processor time, which a busy machine does not stretch.
    assert time.process_time() - sent[0] < params["n_jobs"]
    assert not hasattr(model, "support_")


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_pickle_round_trip(kernel, tmp_path):
    X, y, T = blobs(42, rows=210, classes=3)
    X, T = sparse.csr_array(X), sparse.csr_array(T)
    model = fit(SVC(kernel=kernel, gamma=0.5), X, y)
    joblib.dump(model, tmp_path / "model")
    for copy in (
        pickle.loads(pickle.dumps(model)),
        joblib.load(tmp_path / "model", "r"),
    ):
        assert_array_equal(copy.decision_function(T), model.decision_function(T))
        assert copy.verify(X, y).ok

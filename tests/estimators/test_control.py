"""Limits, warm starts, progress, callbacks and Ctrl-C."""

import signal
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.callback import FitCallback, ScoringMonitor
from sklearn.exceptions import ConvergenceWarning
from widemargin import SVC, SVR


@pytest.fixture
def slow_data(blobs):
    """Noise that takes the settings in ``SLOW`` minutes to fit."""
    return blobs(30_000, classes=2, columns=10, gap=0)


SLOW = {"C": 1e6, "gamma": 0.1}


class Stopper(FitCallback):
    def __init__(self):
        self.events = []

    def setup(self, estimator, context):
        self.events.append("setup")

    def on_fit_task_begin(self, estimator, context):
        self.events.append(f"begin {context.task_name}")

    def on_fit_task_end(self, estimator, context):
        self.events.append(f"end {context.task_name}")
        return self.events.count("end iterations") == 2

    def teardown(self, estimator, context):
        self.events.append("teardown")


def test_max_iter_leaves_a_model_that_says_how_far_off_it_is(kind, blobs):
    X, y = blobs(classes=2)
    with pytest.warns(ConvergenceWarning, match=r"max_iter=3.*duality gap"):
        model = kind(max_iter=3).fit(X, y)
    assert model.n_iter_ == 3
    assert model.fit_status_ == 1
    assert model.certificate_.status == "iteration_limit"
    checked = model.verify(X, y)
    assert not checked
    assert checked.violation == pytest.approx(model.certificate_.violation, rel=1e-4)
    assert np.isfinite(model.predict(X)).all()


def test_max_time_stops_the_fit(slow_data):
    with pytest.warns(ConvergenceWarning, match="max_time"):
        model = SVC(max_time=0.05, **SLOW).fit(*slow_data)
    assert model.certificate_.status == "time_limit"
    assert model.certificate_.duality_gap > 0
    assert len(model.predict(slow_data[0][:5])) == 5


def test_warm_start_resumes(kind, blobs, output):
    X, y = blobs(300)
    cold = kind().fit(X, y)
    with pytest.warns(ConvergenceWarning):
        warm = kind(warm_start=True, max_iter=20).fit(X, y)
    warm.set_params(max_iter=-1).fit(X, y)
    assert_allclose(output(warm, X), output(cold, X), atol=1e-6)
    assert np.sum(warm.fit(X, y).n_iter_) < np.sum(cold.n_iter_) / 10


@pytest.mark.parametrize("estimator", [SVC, SVR])
@pytest.mark.parametrize("C", [9.0, 11.0])
def test_warm_start_follows_a_change_of_c(estimator, C, blobs, output):
    X, y = blobs(300)
    warm = estimator(C=10, warm_start=True).fit(X, y).set_params(C=C).fit(X, y)
    cold = estimator(C=C).fit(X, y)
    assert_allclose(output(warm, X), output(cold, X), atol=1e-6)
    assert np.sum(warm.n_iter_) < np.sum(cold.n_iter_)


@pytest.mark.parametrize(
    "other", [{"rows": 60}, {"rows": 150}, {"classes": 4}, {"columns": 2}]
)
def test_warm_start_on_other_data_gives_the_cold_model(kind, other, blobs, output):
    X, y = blobs(seed=1, **other)
    warm = kind(warm_start=True).fit(*blobs()).fit(X, y)
    assert_allclose(output(warm, X), output(kind().fit(X, y), X), atol=1e-6)


def test_the_model_is_the_same_for_any_n_jobs(blobs):
    X, y = blobs(1500)
    models = [SVC(probability=True, random_state=0, n_jobs=n).fit(X, y) for n in (1, 3)]
    assert_array_equal(*(model.dual_coef_ for model in models))
    assert_array_equal(*(model.predict_proba(X) for model in models))


def test_verbose_shows_a_bar_with_the_gap(blobs, capsys):
    SVC().fit(*blobs())
    assert capsys.readouterr() == ("", "")
    SVC(verbose=True).fit(*blobs())
    last = capsys.readouterr().err.split("\r")[-1]
    assert last.startswith("SVC: 100%")
    assert "gap" in last


def test_a_callback_can_stop_the_fit(slow_data):
    stopper = Stopper()
    with pytest.warns(ConvergenceWarning, match="stopped on request"):
        model = SVC(probability=True, **SLOW).set_callbacks(stopper).fit(*slow_data)
    stretches = ["begin iterations", "end iterations"] * 2
    assert stopper.events == ["setup", "begin fit", *stretches, "end fit", "teardown"]
    assert model.certificate_.status == "stopped"


def test_a_scoring_monitor_sees_the_fitted_model(blobs):
    X, y = blobs()
    monitor = ScoringMonitor(scoring_train="accuracy")
    model = SVC().set_callbacks(monitor).fit(X, y)
    assert monitor.get_logs().train_scores[-1]["accuracy"] == model.score(X, y)


def assert_ctrl_c_stops(call):
    sent = []

    def press():
        sent.append(time.monotonic())
        signal.raise_signal(signal.SIGINT)

    # A test run in the background inherits an ignored SIGINT.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.2, press)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    assert time.monotonic() - sent[0] < 1


def test_ctrl_c_stops_a_fit(slow_data):
    model = SVC(**SLOW)
    assert_ctrl_c_stops(lambda: model.fit(*slow_data))
    assert vars(model) == vars(SVC(**SLOW))


def test_ctrl_c_stops_a_prediction(blobs):
    X, y = blobs(3000, classes=2, columns=30, gap=0)
    model, rows = SVC(n_jobs=2).fit(X, y), np.broadcast_to(X[0], (5_000_000, 30))
    assert_ctrl_c_stops(lambda: model.decision_function(rows))

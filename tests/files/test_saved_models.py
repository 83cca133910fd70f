import datetime
import io
import json
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import widemargin
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import NotFittedError
from widemargin import SVC, SVR, NuSVC, NuSVR, OneClassSVM
from widemargin.files.archive import VERSION

X = np.random.default_rng(0).normal(size=(45, 3))
Y = np.digitize(X[:, 0], [-0.4, 0.4])
MODELS = Path(__file__).parent / "models"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model"


def reloaded(estimator, path):
    estimator.save(path)
    return widemargin.load(path)


@pytest.mark.parametrize("rows", [X, X.astype(np.float32), sparse.csr_array(X)])
@pytest.mark.parametrize("kind", [SVC, NuSVC, OneClassSVM, SVR, NuSVR])
def test_everything_comes_back_bit_for_bit(path, kind, rows):
    estimator = kind(kernel="poly", coef0=0.1, tol=1e-4).fit(rows, Y)
    again = reloaded(estimator, path)
    assert type(again) is kind
    assert again.get_params() == estimator.get_params()
    assert_array_equal(
        again.model_.decision_values(rows), estimator.model_.decision_values(rows)
    )
    assert_array_equal(again.certificate_.reports, estimator.certificate_.reports)
    assert again.verify(rows, Y)


def test_names_weights_and_calibration_are_kept(path):
    frame = pd.DataFrame(X, columns=["a", "é", "=c"])
    estimator = SVC(class_weight={0: 2.0, np.int64(2): 0.5}, probability=True)
    again = reloaded(estimator.fit(frame, Y), path)
    assert again.class_weight == {0: 2, 2: 0.5}
    assert list(again.feature_names_in_) == ["a", "é", "=c"]
    assert_array_equal(again.predict_proba(frame), estimator.predict_proba(frame))


def test_a_precomputed_hard_margin_is_kept(path):
    estimator = SVC(kernel="precomputed", C=np.inf).fit(X @ X.T, Y)
    again = reloaded(estimator, path)
    assert np.isinf(again.C)
    assert_array_equal(again.predict(X @ X.T), Y)


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["007", "猫", ""]),
        np.array(["a\0", "b\n", "1"], object),
        np.array(["x", "y", "z"], "T"),
        np.array([b"a", b"\xff", b"c"]),
        np.array([2**64 - 1, 2**63 + 1, 0], np.uint64),
        np.array([2**70, -1, 0], object),
        np.array([True, False, True]),
        np.array(["2020-01-01", "2021-01-01", "1900-01-01"], "datetime64[D]"),
        np.array([datetime.date(2020, 1, day) for day in (1, 2, 3)]),
        np.array([Decimal("1.10"), Decimal(2), Decimal(3)]),
    ],
    ids=lambda labels: f"{labels.dtype}-{type(labels[0]).__name__}",
)
def test_labels_keep_their_type(path, labels):
    estimator = SVC().fit(X, labels[Y])
    expected, actual = estimator.predict(X), reloaded(estimator, path).predict(X)
    assert actual.dtype == expected.dtype
    assert list(map(repr, actual)) == list(map(repr, expected))


def test_a_model_does_not_remember_its_machine(path):
    estimator = SVC().fit(X, Y).set_params(device="cuda", n_jobs=64)
    assert_array_equal(reloaded(estimator, path).predict(X), SVC().fit(X, Y).predict(X))


def test_what_cannot_be_saved_leaves_the_old_file(path):
    path.write_text("old")
    with pytest.raises(ValueError, match="holds no code"):
        SVC(kernel=lambda a, b: a @ b.T).fit(X, Y).save(path)
    with pytest.raises(NotFittedError):
        SVC().save(path)
    assert path.read_text() == "old"


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_every_format_version_opens_whole(version):
    estimator = widemargin.load(MODELS / f"version{version}.model")
    expected = json.loads((MODELS / f"version{version}.json").read_text())
    frame = pd.DataFrame(expected["rows"])
    assert list(estimator.predict(frame)) == expected["labels"]
    assert_allclose(
        estimator.predict_proba(frame), expected["probabilities"], atol=1e-9
    )
    assert estimator.certificate_.status == expected["status"]
    assert estimator.certificate_.dual_objective == expected["dual_objective"]
    assert estimator.verify(frame, expected["targets"])


def test_damage_is_refused_or_harmless(path):
    estimator = SVC().fit(X[:9], Y[:9])
    estimator.save(path)
    whole = path.read_bytes()
    for position in range(0, len(whole), 23):
        path.write_bytes(whole[:position])
        with pytest.raises(ValueError, match=r"model[:,] "):
            widemargin.load(path)
        flipped = bytearray(whole)
        flipped[position] ^= 0x11
        path.write_bytes(flipped)
        try:
            values = widemargin.load(path).decision_function(X)
        except ValueError:
            continue
        assert_array_equal(values, estimator.decision_function(X))


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("member", "change", "cause"),
    [
        ("manifest.json", (b'"version": 1', b'"version": 99'), "format version 99"),
        ("manifest.json", (b'["kernel",', b'["os.system",'), "damaged"),
        ("manifest.json", (b"{", b"[" * 100_000), "damaged"),
        ("array0.npy", (b",), }         ", b"000000000,), }"), "damaged"),
        ("array0.npy", npy(np.array([print], object)), "damaged"),
        ("array0.npy", npy(np.array([-1])), "inconsistent"),
    ],
    ids=["later", "unknown-type", "deep", "huge-array", "pickle", "bad-rows"],
)
def test_a_file_with_valid_checksums_is_still_checked(path, member, change, cause):
    SVC().fit(X, Y).save(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    replaces = isinstance(change, tuple)
    members[member] = members[member].replace(*change, 1) if replaces else change
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with pytest.raises(ValueError, match=cause):
        widemargin.load(path)

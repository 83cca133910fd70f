"""``verify`` and the certificate, and what becomes of an edited or damaged model."""

import copy
import pickle
from dataclasses import fields

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from widemargin import SVC, SVR
from widemargin.model import Model

EDITABLE = ["dual_coef_", "intercept_", "support_vectors_"]


@pytest.mark.parametrize("classes", [2, 4])
def test_verify_repeats_the_certificate(kind, classes, blobs):
    X, y = blobs(classes=classes)
    weights = np.arange(len(y)) % 3
    model = kind().fit(X, y, weights)
    found, claimed = model.verify(X, y, weights), model.certificate_
    assert found
    assert found.status == claimed.status == "optimal"
    assert found.primal_objective == pytest.approx(claimed.primal_objective)
    assert found.dual_objective == pytest.approx(claimed.dual_objective)
    assert not model.verify(X, y)


def test_slacks_are_the_losses_of_the_rows(blobs):
    X, y = blobs(classes=2)
    svc, svr = SVC().fit(X, y), SVR().fit(X, y)
    hinge = 1 - (2 * y - 1) * svc.decision_function(X)
    assert_allclose(svc.verify(X, y).slacks, hinge.clip(0), atol=1e-12)
    excess = abs(y - svr.predict(X)) - 0.1
    assert_allclose(svr.verify(X, y).slacks, excess.clip(0), atol=1e-12)


def test_certificate_prints_the_conditions_and_the_worst_pairs(blobs):
    X, y = blobs(classes=6)
    text = str(SVC().fit(X, np.array(list("abcdef"))[y]).certificate_)
    assert text.startswith("Certificate: optimal")
    for words in ("15 pairs", "duality gap", "complementary slackness", "and 5 more"):
        assert words in text


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("name", EDITABLE)
def test_an_assigned_attribute_takes_effect_and_fails_verify(
    kind, name, layout, blobs, output
):
    X, y = blobs(classes=4)
    model = kind().fit(layout(X), y)
    before = output(model, X)
    setattr(model, name, getattr(model, name).copy())
    assert_allclose(output(model, X), before, atol=1e-12)
    assert model.verify(X, y)
    setattr(model, name, getattr(model, name) * 1.05)
    assert abs(output(model, X) - before).max() > 1e-4
    assert model.certificate_ is None
    assert model.verify(X, y).status == "violated"


def test_verify_notices_the_slightest_move_of_a_support_vector(blobs):
    X, y = blobs()
    model = SVC().fit(X, y)
    model.support_vectors_ = model.support_vectors_ + 1e-9
    assert not model.verify(X, y)


def test_verify_needs_the_training_data(blobs):
    X, y = blobs()
    model = SVC().fit(X, y)
    with pytest.raises(ValueError, match="90 training rows, but X has 89"):
        model.verify(X[1:], y[1:])
    with pytest.raises(ValueError, match="has not seen: 3"):
        model.verify(X, y + 1)
    assert not model.verify(X, np.roll(y, 1))


@pytest.mark.parametrize("name", [*EDITABLE, "support_", "coef_", "classes_"])
def test_edits_in_place_are_refused(name, blobs):
    model = pickle.loads(pickle.dumps(SVC(kernel="linear").fit(*blobs())))
    with pytest.raises(ValueError, match="read-only"):
        getattr(model, name)[0] += 1


def test_senseless_assignments_are_refused(blobs):
    model = SVC().fit(*blobs())
    with pytest.raises(AttributeError, match="cannot be set"):
        model.n_support_ = [10**6] * 3
    with pytest.raises(ValueError, match="keep its shape"):
        model.dual_coef_ = model.dual_coef_[:, 1:]
    with pytest.raises(ValueError, match="intercepts"):
        model.intercept_ = [0, np.nan, 0]
    assert model.certificate_


def test_classes_can_be_renamed(blobs):
    X, y = blobs()
    model = SVC().fit(X, y)
    numbers = model.predict(X)
    model.classes_ = ["c", "a", "b"]
    assert_array_equal(model.predict(X), np.array(["c", "a", "b"])[numbers])


def damaged_copies(value):
    yield from (None, -1, "text", np.zeros((2, 2, 2)))
    if isinstance(value, np.ndarray):
        yield value[1:]
        if value.dtype.kind == "i":
            yield from (value + 10**9, -1 - value)
    elif isinstance(value, tuple):
        for i, part in enumerate(value):
            yield from (
                (*value[:i], bad, *value[i + 1 :]) for bad in damaged_copies(part)
            )
    elif sparse.issparse(value):
        for part in ("data", "indices", "indptr"):
            for bad in damaged_copies(getattr(value, part)):
                matrix = copy.copy(value)
                setattr(matrix, part, bad)
                yield matrix


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    "name",
    ["support", "support_vectors", "support_classes", "coefficients", "intercepts"],
)
def test_a_damaged_pickle_is_refused(name, layout, blobs):
    X, y = blobs()
    model = SVC().fit(layout(X), y).model_
    state = model.__getstate__()
    assert state.keys() == {field.name for field in fields(Model)}
    for damaged in damaged_copies(state[name]):
        with pytest.raises(ValueError, match="damaged"):
            Model.__new__(Model).__setstate__(state | {name: damaged})

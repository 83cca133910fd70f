"""The core's sigmoid fit, pairwise coupling and scores, against direct solutions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import expit
from widemargin import _core


def pair_table(values, classes, mirror):
    table = np.zeros((classes, classes))
    first, second = np.triu_indices(classes, 1)
    table[first, second], table[second, first] = values, mirror(values)
    return table


def coupled(values, sigmoids, classes):
    chances = expit(-sigmoids[:, 0] * values - sigmoids[:, 1]).clip(1e-7, 1 - 1e-7)
    r = pair_table(chances, classes, lambda chance: 1 - chance)
    Q = np.diag((r**2).sum(axis=0)) - r * r.T
    bordered = np.block([[Q, np.ones((classes, 1))], [np.ones(classes), 0]])
    return np.linalg.solve(bordered, np.eye(classes + 1)[-1])[:-1]


def votes(values, classes):
    return pair_table(values > 0, classes, np.logical_not).sum(axis=1)


def random_pairs(classes, rows, spread):
    rng = np.random.default_rng(classes)
    first, second = np.triu_indices(classes, 1)
    merit = rng.normal(size=(rows, classes))
    noise = rng.normal(size=(rows, len(first)))
    sigmoids = rng.normal([-2, 0], 0.5, (len(first), 2))
    return spread * (merit[:, first] - merit[:, second] + noise), sigmoids


@pytest.mark.parametrize("spread", [0.3, 3, 100])
@pytest.mark.parametrize("classes", [2, 3, 10, 60])
def test_probabilities_are_the_nearest_to_the_coupled_ones_that_agree(classes, spread):
    values, sigmoids = random_pairs(classes, 60, spread)
    found = _core.class_probabilities(values, classes, sigmoids, False, 2)
    assert (found > 0).all()
    assert_allclose(found.sum(axis=1), 1, atol=1e-9)
    for row, p in zip(values, found, strict=True):
        winner = votes(row, classes).argmax()
        assert np.log(p).argmax() == winner
        # At the nearest point, mass has only left classes that now tie with the winner.
        change = np.delete(p - coupled(row, sigmoids, classes), winner)
        tied = np.delete(p, winner) > p[winner] - 2e-9
        assert (change[tied] < 1e-9).all()
        assert_allclose(change[~tied], 0, atol=1e-9)


def test_scores_are_votes_plus_confidence_and_decide_broken_ties():
    values, sigmoids = random_pairs(7, 200, 1)
    scores = _core.class_scores(values, 7, 2)
    counts = np.array([votes(row, 7) for row in values])
    sums = np.array([pair_table(row, 7, np.negative).sum(axis=1) for row in values])
    assert_allclose(scores, counts + sums / (3 * (abs(sums) + 1)))
    assert (scores.argmax(axis=1) != counts.argmax(axis=1)).any()
    chances = _core.class_probabilities(values, 7, sigmoids, True, 2)
    assert_array_equal(chances.argmax(axis=1), scores.argmax(axis=1))


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
@pytest.mark.parametrize("gap", [0.5, 3, 30])
def test_sigmoid_minimises_platts_loss_at_any_scale(gap, scale):
    rng = np.random.default_rng(0)
    y = (rng.random(300) < 0.15).astype(float)
    values = rng.normal(size=300) + gap * (0.5 - y)
    weights = rng.integers(0, 4, 300).astype(float)
    first, second = weights[y == 0].sum(), weights[y == 1].sum()
    targets = np.where(y == 0, (first + 1) / (first + 2), 1 / (second + 2))

    def loss(sigmoid):
        z = sigmoid[0] * values + sigmoid[1]
        return weights @ (np.logaddexp(0, z) - (1 - targets) * z)

    best = minimize(loss, [0, 0], method="Nelder-Mead", tol=1e-10).x
    found = _core.fit_sigmoids(scale * values[:, None], y, weights, 2, 1)[0]
    assert_allclose(found * [scale, 1], best, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("values", [[0, 0, 0, 0], [-1, 1, 1, 1]])
def test_values_that_say_nothing_give_the_prior(values):
    table = np.array(values, float)[:, None]
    found = _core.fit_sigmoids(table, np.array([0.0, 1, 1, 1]), np.ones(4), 2, 1)
    assert_allclose(found, [[0, np.log(4 / 2)]])


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        ("class_scores", (np.ones((2, 2)), 3), "column for each pair"),
        ("class_scores", (np.ones((2, 0)), 1), "two classes"),
        (
            "class_probabilities",
            (np.ones((2, 3)), 3, np.ones((2, 2)), False),
            "sigmoid",
        ),
        ("fit_sigmoids", (np.ones((2, 1)), [0, 2], [1, 1], 2), "class number"),
        ("fit_sigmoids", (np.ones((2, 1)), [0, 1], [1, 0], 2), "no weight"),
        ("fit_sigmoids", (np.ones((1, 1)), [0, 1], [1, 1], 2), "line for each row"),
    ],
)
def test_inconsistent_arguments_are_refused(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(_core, function)(*arguments, 1)

"""Random problems reach cvxopt's objective, whatever their order, origin or layout.

``WIDEMARGIN_PROPERTY_CASES=10000`` runs that many seeds.
"""

import os
import warnings

import numpy as np
import pytest
import widemargin
from hard_inputs import EXACT, output
from numpy.testing import assert_allclose
from random_problems import draw
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from widemargin.reference.comparison import multipliers_of, unpack
from widemargin.reference.dual import wolfe_dual
from widemargin.reference.optimum import minimise
from widemargin.reference.problem import problems
from widemargin.reference.programme import EPSILON

CASES = int(os.environ.get("WIDEMARGIN_PROPERTY_CASES", 300))
# Where this many roundings of the gradient exceed the tolerance, float64 may not do.
ROUNDINGS = 100
# With an error of EXACT in the objective, decision values can be this far off.
VALUES = 1e-3


def disguise(case, rng):
    """Return the rows shuffled, moved and perhaps sparse, and their order."""
    order = rng.permutation(len(case.y))
    if case.params["kernel"] == "precomputed":
        return case.X[np.ix_(order, order)], order
    X = case.X[order] + (0 if case.offset is None else case.offset)
    return sparse.csr_array(X) if rng.random() < 0.5 else X, order


def fit_or_refuse(template, X, y, weights):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            model = template.fit(X, y, weights)
        except widemargin.NotSeparableError:
            return None
    expected = [] if model.certificate_.ok else [ConvergenceWarning]
    assert [each.category for each in caught] == expected
    assert caught or model.verify(X, y, weights).ok
    return model


def margin_unit(problem, programme, a):
    """Return the size, in the programme's gradient, of a decision value of one."""
    return -programme.thresholds(a)[1] if problem.kind == "NuSVC" else 1.0


def check_pair(problem, optimum, coefficients, values, certificate):
    programme = wolfe_dual(problem)
    a = multipliers_of(problem, coefficients)
    noise = ROUNDINGS * programme.rounding(a)
    if not certificate.ok:
        assert certificate.status == "stalled"
        unit = margin_unit(problem, programme, a)
        assert noise > certificate.tolerance * unit, certificate
    elif optimum is not None:
        best = programme.objective(optimum)
        slack = EXACT * abs(best) + noise * a.sum()
        slack += ROUNDINGS * EPSILON * problem.K.max() * a.max() ** 2
        assert abs(programme.objective(a) - best) <= slack, certificate

    # The decision values are the multipliers' own, by the reference's kernel.
    bias = values - problem.K @ coefficients
    size = (abs(problem.K) @ abs(coefficients)).max() + abs(values).max()
    assert np.ptp(bias) <= 1e-9 * size


def check_model(model, parts, optima, X, order):
    """Check each pair, and return the decision values in the rows' first order."""
    restore = order.argsort()
    values = output(model, X).reshape(len(order), -1)[restore]
    lines = unpack(model, len(order), len(parts))[:, restore]
    pairs = zip(
        parts, optima, lines, values.T, model.certificate_.problems, strict=True
    )
    for problem, optimum, line, column, certificate in pairs:
        check_pair(
            problem, optimum, line[problem.rows], column[problem.rows], certificate
        )
    return values


def has_no_margin(problem, optimum):
    programme = wolfe_dual(problem)
    noise = ROUNDINGS * programme.rounding(optimum)
    return margin_unit(problem, programme, optimum) * VALUES <= noise


@pytest.mark.parametrize("seed", range(CASES))
def test_random_problem(seed):
    case = draw(seed)
    template = getattr(widemargin, case.kind)(**case.params)
    if case.kind.endswith("SVC"):
        template.set_params(decision_function_shape="ovo")
    parts = problems(template, case.X, case.y, case.weights)
    convex = case.params["kernel"] != "sigmoid"
    optima = [minimise(wolfe_dual(part)) if convex else None for part in parts]

    plain = case.X, np.arange(len(case.y))
    found = []
    for X, order in (plain, disguise(case, np.random.default_rng(seed))):
        weights = None if case.weights is None else case.weights[order]
        model = fit_or_refuse(template, X, case.y[order], weights)
        if model is None:
            assert case.kind == "NuSVC"
            assert not convex or any(map(has_no_margin, parts, optima))
            continue
        values = check_model(model, parts, optima, X, order)
        if model.certificate_.ok:
            found.append(values)

    if convex and len(found) == 2:
        noise = max(
            wolfe_dual(p).rounding(a) for p, a in zip(parts, optima, strict=True)
        )
        rounding = ROUNDINGS * (noise + np.spacing(abs(found[0]).max()))
        assert_allclose(*found, 0, VALUES * np.ptp(found[0]) + rounding)

"""A second opinion: the Wolfe dual, solved by cvxopt.

It shares no kernel or solving code with the core. It builds the whole kernel matrix and
takes cubic time, so it suits up to a few thousand rows.

Examples
--------
>>> from widemargin import SVC, reference
>>> X, y = [[0, 0], [2, 0], [3, 1]], [-1, 1, 1]
>>> model = SVC(kernel="linear", C=float("inf")).fit(X, y)
>>> reference.solve(model, X, y).multipliers.round(6).tolist()
[0.5, 0.5, 0.0]
>>> reference.compare(model, X, y).largest < 1e-6
True
"""

from widemargin.reference.comparison import Comparison, compare
from widemargin.reference.dual import Solution, solve

__all__ = ["Comparison", "Solution", "compare", "solve"]

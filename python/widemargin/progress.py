"""A progress bar for a fit, in a terminal or a notebook."""

import math

from tqdm.auto import tqdm

from widemargin.certificate import Certificate


class ProgressBar:
    """A ``progress`` callback for ``train``. Close it afterwards."""

    def __init__(self, name: str, problems: int, tol: float) -> None:
        self._problems, self._tol = problems, tol
        self._widest_gap = 0.0
        layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
        self._bar = tqdm(desc=name, total=1.0, bar_format=layout)

    def __call__(self, problems_done: int, iterations: int, gap: float) -> None:
        # The gap falls about geometrically, so its logarithm measures the way to go.
        share = 0.0
        if self._tol < gap < math.inf:
            self._widest_gap = max(self._widest_gap, gap)
            share = math.log(self._widest_gap / gap) / math.log(
                self._widest_gap / self._tol
            )
        self._bar.n = max(
            self._bar.n, min((problems_done + share) / self._problems, 1.0)
        )
        self._bar.set_postfix_str(f"gap {gap:.2g}, {iterations:,} iterations")

    def finish(self, certificate: Certificate) -> None:
        """Show the final figures. The bar fills only if the fit met its tolerance."""
        done = self._problems if certificate.ok else 0
        self(done, certificate.iterations, certificate.violation)

    def close(self) -> None:
        self._bar.close()

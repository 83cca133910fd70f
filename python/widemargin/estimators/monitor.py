"""Reports a fit to the progress bar and to scikit-learn's callbacks."""

from typing import Any

from sklearn import get_config
from sklearn.utils.metadata_routing import process_routing

from widemargin.model import Model
from widemargin.progress import ProgressBar


class Monitor:
    """The ``progress`` of one fit.

    To a callback, the fit is a task with a subtask for each stretch between two reports
    of the solver. A callback that returns True at the end of one stops the fit.
    """

    def __init__(
        self,
        estimator: Any,
        X: Any,
        y: Any,
        sample_weight: Any,
        bar: ProgressBar | None,
    ) -> None:
        self._bar = bar
        self._stopped = False
        self._root = estimator._init_callback_context(max_subtasks=None)
        if get_config()["enable_metadata_routing"]:
            routed = process_routing(
                estimator, "fit", sample_weight=sample_weight
            ).callback
        else:
            routed = estimator._get_manual_callback_params(sample_weight)
        shared = {"estimator": estimator, "X": X, "y": y}
        self._at_begin = shared | {"metadata": routed["on_fit_task_begin"]}
        self._at_end = shared | {"metadata": routed["on_fit_task_end"]}
        self._root.call_on_fit_task_begin(**self._at_begin)
        self._begin_stretch()

    def __call__(self, problems_done: int, iterations: int, gap: float) -> bool:
        if self._bar:
            self._bar(problems_done, iterations, gap)
        if not self._stopped:
            self._stopped = self._stretch.call_on_fit_task_end(**self._at_end)
            if not self._stopped:
                self._begin_stretch()
        return self._stopped

    def finish(self, model: Model) -> None:
        """End the open tasks, once the estimator holds ``model``."""
        if self._bar and (certificate := model.certificate) is not None:
            self._bar.finish(certificate)
        for task in [self._root] if self._stopped else [self._stretch, self._root]:
            task.call_on_fit_task_end(**self._at_end, reconstruction_attributes={})

    def _begin_stretch(self) -> None:
        self._stretch = self._root.subcontext(task_name="iterations")
        self._stretch.call_on_fit_task_begin(**self._at_begin)

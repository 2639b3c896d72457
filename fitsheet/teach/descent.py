"""Descent under way: the steps so far, with the held-out cost of each."""

import math
import threading
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from fitsheet.data.dataset import Dataset
from fitsheet.data.spec import Spec
from fitsheet.model.fit import Fit, fit_exact
from fitsheet.model.solver import Solver
from mlcore.descent import Descent, Step, descend
from mlcore.objective import Objective
from mlcore.types import Floats, Status

EVERY_STEP_UNTIL = 60  # weights are kept for each of the first steps...
KEEP_GROWTH = 1.05  # ...and then whenever the step count has grown by this factor


def descent_fit(dataset: Dataset, spec: Spec) -> Fit:
    """The exact answer on the very terms that descent will walk on."""
    return fit_exact(dataset, spec, dataset.train, spec.scaling, with_root=spec.solver is not None)


class Recording:
    def __init__(self, dataset: Dataset, spec: Spec, fit: Fit, start: Floats | None = None) -> None:
        self.settings = spec.solver or Descent()
        self.outcome, self.design, self.exact = fit.outcome, fit.design, fit.solution
        objective = fit.objective
        self.exact_loss = objective.loss(objective.scores(self.exact.theta))
        self.lowest = objective.cost(self.exact.theta)
        self.costs: list[tuple[float, float, float]] = []  # epoch, training, held out
        self.kept: list[tuple[int, Step]] = []  # with each one's position in `costs`
        self.finished = False
        steps = descend(
            _on_rows(fit, self.settings), self.settings, self.lowest, dataset.split.seed, start
        )
        self._steps = _with_holdout(steps, _holdout_objective(dataset, fit))
        self._turn = threading.Lock()  # a page's last run may still be stepping as the next begins
        self.advance(0)

    def advance(self, seconds: float = math.inf) -> "Recording":
        """Take steps for about this long, and at least one."""
        with self._turn, np.errstate(over="ignore", invalid="ignore"):  # a wild held-out row
            self._step_until(time.perf_counter() + seconds)
        return self

    def _step_until(self, deadline: float) -> None:
        for self.last, holdout_loss in self._steps:  # noqa: B020
            position = len(self.costs)
            self.costs.append((self.last.epoch, self.last.loss, holdout_loss))
            if position <= EVERY_STEP_UNTIL or position >= self.kept[-1][0] * KEEP_GROWTH:
                self.kept.append((position, self.last))
            if time.perf_counter() >= deadline:
                return
        if self.kept[-1][1] is not self.last:
            self.kept.append((len(self.costs) - 1, self.last))
        self.finished = True

    @property
    def status(self) -> Status:
        separated = self.exact.status == "separated" and self.last.status != "diverged"
        return "separated" if separated else self.last.status

    @property
    def history(self) -> pd.DataFrame:
        return history_frame(self.costs)


def history_frame(costs: list[tuple[float, float, float]]) -> pd.DataFrame:
    return pd.DataFrame(costs, columns=["epoch", "train_cost", "holdout_cost"])


def _on_rows(fit: Fit, settings: Descent) -> Objective:
    """Small batches need the rows themselves; whole ones can use whatever stands for them."""
    if (settings.batch_size or fit.objective.m) >= fit.objective.m:
        return fit.objective
    return replace(fit.objective, X=np.ascontiguousarray(fit.solver.X), y=fit.solver.y)


def _holdout_objective(dataset: Dataset, fit: Fit) -> Objective | None:
    if not len(rows := dataset.holdout):
        return None
    X, y = fit.design.apply(dataset.values, rows), fit.outcome.to_scale(dataset.y[rows])
    return Solver(fit.outcome.family, X, y).objective(0)


def _with_holdout(steps: Iterator[Step], held: Objective | None) -> Iterator[tuple[Step, float]]:
    # A generator, so that the rows are let go as soon as the last step is taken.
    for step in steps:
        yield step, held.loss(held.scores(step.theta)) if held else math.nan

"""What matters to a model and what each input is worth, for the pages, the report and `effects()`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fitsheet.advise.best_run import BestRun
from fitsheet.analysis.drawing import probe
from fitsheet.analysis.in_use import in_use
from fitsheet.analysis.memory import remembered
from fitsheet.analysis.recommendation import on_every_row
from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import Input
from fitsheet.data.values import Numbers
from fitsheet.evaluate.assessment import Scored
from fitsheet.evaluate.importance import accuracy_lost
from fitsheet.model.model import Model
from fitsheet.model.moves import Moves
from fitsheet.model.telling_changes import telling_effect
from fitsheet.model.worth import Effect, Worth
from fitsheet.present.sentences.effects import Matter, along_text, change_text, could_be_luck
from fitsheet.progress import Progress, no_progress
from fitsheet.words import quoted

if TYPE_CHECKING:
    from fitsheet.analysis.analysis import Analysis

TRIVIAL, DOUBTFUL = 0.007, 0.03  # of the error: losses not worth a line, or not without an effect
FEWEST_SHOWN, SURE = 5, 0.01


@dataclass(frozen=True, eq=False)
class Effects:
    worth: Worth
    groups: dict[tuple[Input, ...], float]  # each one's importance, the largest first
    error: float  # with every input

    @property
    def inputs(self) -> list[Input]:
        return [item for group in self.groups for item in group]

    @cached_property
    def _found(self) -> dict[Input, Effect]:
        return {}

    def of(self, item: Input) -> Effect:
        if item not in self._found:
            self._found[item] = telling_effect(self.worth, item)
        return self._found[item]

    def leading(self, most: int, progress: Progress = no_progress) -> list[Matter]:
        """All of them where there are few. Of many, those that matter, or else surely differ."""
        ranked: list[Matter] = []
        for group, lost in list(self.groups.items())[: 2 * most]:
            progress(len(ranked) / (2 * most))
            ranked.append(Matter(group, lost, self.of(group[0])))
        if len(ranked) <= most:
            return ranked
        shown = [
            matter
            for matter in ranked[:most]
            if matter.importance
            > self.error * (DOUBTFUL if could_be_luck(matter.effect) else TRIVIAL)
        ]
        sure = [m for m in ranked if m not in shown and m.effect.p_value < SURE]
        shown += sure[: max(FEWEST_SHOWN - len(shown), 0)]
        return [matter for matter in ranked if matter in shown] or ranked[:1]

    @property
    def all_but_alone(self) -> Input | None:
        """The number that carries nearly all of a model of several inputs, if one does."""
        (first, lost), *others = self.groups.items()
        is_number = len(first) == 1 and isinstance(self.worth.values[first[0]], Numbers)
        alone = others and lost > self.error and sum(rest for _, rest in others) < 0.1 * lost
        return first[0] if is_number and alone and not self.worth.model.target.classes else None

    def frame(self) -> pd.DataFrame:
        rows = {
            str(item): {
                "change": change_text(self.worth, (effect := self.of(item)).change)
                + along_text(self.worth, effect)
                + f" (chance of {quoted(effect.towards)})" * (self.worth.model.theta.shape[1] > 1),
                "effect": effect.size,
                "low": effect.low,
                "high": effect.high,
                "p_value": effect.p_value,
                "importance": lost,
            }
            for group, lost in self.groups.items()
            for item in group
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("input")


@remembered()
def _moves(analysis: Analysis, dataset: Dataset) -> Moves:
    return Moves(probe(analysis, dataset))


@remembered(3)
def effects(analysis: Analysis, run: Scored, model: Model) -> Effects:
    """`run` is tested for importance. `model` gives the effects: its own, or its refit on all rows."""
    worth = Worth(model, _moves(analysis, run.dataset))
    groups = [_strongest_first(worth, group) for group in worth.overlap.groups]
    followers = [{item for lever in group for item in worth.levers[lever]} for group in groups]
    with analysis.working("Finding what matters") as progress:
        # Searching for terms again in every fold would take five times as long as the fit did.
        error, lost = accuracy_lost(
            run.flexed(1) if isinstance(run, BestRun) else run, followers, progress
        )
    lost *= [not worth.used.isdisjoint(group) for group in groups]  # the refit may have dropped it
    order = np.argsort(-lost, kind="stable")
    return Effects(worth, {groups[k]: float(lost[k]) for k in order}, error)


def _strongest_first(worth: Worth, group: tuple[Input, ...]) -> tuple[Input, ...]:
    """A category leads its own 0/1 marks."""

    def rank(item: Input) -> tuple[int, float]:
        return -len(set(worth.overlap.bound(item)) & set(group)), -worth.sway(item)

    return group if len(group) == 1 else tuple(sorted(group, key=rank))


def effects_in_use(analysis: Analysis) -> Effects:
    """Of the model that predicts. A model file has no rows to ask, so there the table's own."""
    if analysis.plan.model_file is not None:
        analysis = analysis.but(model_file=None)
    use = in_use(analysis)
    assert use.run
    if isinstance(use.run, BestRun):  # without any figures for known groups, which are no effects
        return effects(analysis, use.run, on_every_row(analysis).model)
    return effects(analysis, use.run, use.model)

"""What matters to a model and what each input is worth, for the pages, the report and `effects()`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fitsheet.advise.best_run import BestRun
from fitsheet.analysis.in_use import in_use
from fitsheet.analysis.memory import remembered
from fitsheet.analysis.recommendation import on_every_row
from fitsheet.data.inputs import Input
from fitsheet.evaluate.assessment import Scored
from fitsheet.evaluate.importance import accuracy_lost
from fitsheet.model.model import Model
from fitsheet.model.telling_changes import telling_effect
from fitsheet.model.what_if import Probe
from fitsheet.model.worth import Effect, Worth
from fitsheet.present.sentences.effects import Matter, along_text, change_text
from fitsheet.words import quoted

if TYPE_CHECKING:
    from fitsheet.analysis.analysis import Analysis

TRIVIAL_SHARE = 0.01  # of the largest importance


@dataclass(frozen=True, eq=False)
class Effects:
    worth: Worth
    groups: dict[tuple[Input, ...], float]  # each one's importance, the largest first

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

    def leading(self, most: int) -> list[Matter]:
        """Those that matter at all, but all of them where there are few."""
        ranked, least = list(self.groups.items()), TRIVIAL_SHARE * max(self.groups.values())
        if len(ranked) > most:
            ranked = [entry for entry in ranked[:most] if entry[1] > least] or ranked[:1]
        return [Matter(group, lost, self.of(group[0])) for group, lost in ranked]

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


@remembered(3)
def effects(analysis: Analysis, run: Scored, model: Model) -> Effects:
    """`run` is tested for importance. `model` gives the effects: its own, or its refit on all rows."""
    worth = Worth(model, Probe(run.dataset))
    groups = [_strongest_first(worth, group) for group in worth.overlap.groups]
    followers = [{item for lever in group for item in worth.levers[lever]} for group in groups]
    with analysis.working("Finding what matters") as progress:
        # Searching for terms again in every fold would take five times as long as the fit did.
        lost = accuracy_lost(
            run.flexed(1) if isinstance(run, BestRun) else run, followers, progress
        )
    return Effects(worth, {groups[k]: float(lost[k]) for k in np.argsort(-lost, kind="stable")})


def _strongest_first(worth: Worth, group: tuple[Input, ...]) -> tuple[Input, ...]:
    return group if len(group) == 1 else tuple(sorted(group, key=worth.sway, reverse=True))


def effects_in_use(analysis: Analysis) -> Effects:
    """Of the model that predicts. A model file has no rows to ask, so there the table's own."""
    if analysis.plan.model_file is not None:
        analysis = analysis.but(model_file=None)
    use = in_use(analysis)
    assert use.run
    if isinstance(use.run, BestRun):  # without any figures for known groups, which are no effects
        return effects(analysis, use.run, on_every_row(analysis).model)
    return effects(analysis, use.run, use.model)

"""A figure of its own for each person, shop or machine, added to a model that is made for new ones.

Each is the group's own average miss, shrunk by how little it rests on: a random intercept.
"""

from dataclasses import dataclass, replace

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import table_values
from fitsheet.data.values import BLANK, Labels
from fitsheet.evaluate.cross_validation import Unseen
from fitsheet.evaluate.recommend.scales import Scale
from fitsheet.model.design import Design
from fitsheet.model.known_inputs import Category
from fitsheet.model.model import Model
from fitsheet.model.terms.lookups import NO_KNOTS, Lookup, Lookups
from mlcore.curvature import Parabola
from mlcore.types import Floats, Ints

STEPS, PARTS, FEWEST_TESTED = 12, 5, 8
MOST_GROUPS = 1_999  # the commonest; a model file holds no more levels


@dataclass(frozen=True, eq=False)
class Offsets:
    dataset: Dataset
    scale: Scale
    labels: Labels

    @classmethod
    def of(cls, dataset: Dataset, scale: Scale) -> "Offsets | None":
        """None unless whole groups are held out by a column of labels that is no input."""
        if (name := dataset.split.groups) is None or name in dataset.values:
            return None
        labels = table_values(dataset.table, name)[name]
        return cls(dataset, scale, labels) if isinstance(labels, Labels) else None

    def learn(self, rows: Ints, scores: Floats) -> Floats:
        """(labels and last the blank, outputs), by Newton's steps and MacKay's rule for the variance."""
        scale, count = self.scale, len(self.labels.names) + 1
        own, y = (scores - scale.shift) / scale.stretch, scale.target(self.dataset.y[rows])
        group, offsets = (
            self.labels.codes[rows].astype(np.intp) % count,
            np.zeros((count, own.shape[1])),
        )
        variance = 1.0
        for _ in range(STEPS):
            at = Parabola.at(scale.family, own + offsets[group], y)
            pulls, bends = (
                np.array([np.bincount(group, each, count) for each in figures.T]).T
                for figures in (at.pulls, at.bends)
            )
            noise = 1.0
            if scale.family.noisy:
                spare = max(len(rows) - int(np.count_nonzero(bends)), 1)
                noise = max(float(np.vdot(at.errors, at.errors)) / spare, 1e-12)
            penalty = noise / variance
            offsets += ((pulls - penalty * offsets) / (bends + penalty)).clip(-1, 1)
            offsets[-1] = 0
            variance = max(float((offsets**2).sum() / (bends / (bends + penalty)).sum()), 1e-9)
        return np.asarray(offsets * scale.stretch)

    def error(self, unseen: Unseen, times: Floats | None) -> float | None:
        """On the unseen rows, each helped by others of its group: by earlier ones, if they are dated."""
        rows, codes = unseen.rows, self.labels.codes[unseen.rows]
        part = np.random.default_rng(0).permutation(len(rows)) % PARTS
        tests = [part == each for each in range(PARTS)]
        if times is not None:
            tests = [times[rows] > np.nanquantile(times[rows], 1 - 1 / PARTS)]
        tested, scores = [], []
        for test in tests:
            offsets = self.learn(rows[~test], unseen.scores[~test])
            met = test & np.isin(codes, codes[~test]) & (codes >= 0)
            tested.append(rows[met])
            scores.append(unseen.scores[met] + offsets[codes[met]])
        if len(y := self.dataset.y[np.concatenate(tested)]) < FEWEST_TESTED:
            return None
        return self.scale.outcome.headline_error(np.vstack(scores), y)

    def added_to(self, model: Model) -> Model:
        """The model was fitted on the training rows. Its typical row is a new one's."""
        rows, name, k = self.dataset.train, str(self.dataset.split.groups), model.theta.shape[1]
        offsets = self.learn(rows, model.scores_on(self.dataset.values, rows))
        sizes = np.bincount(self.labels.codes[rows].astype(np.intp) + 1)[1:]
        kept = np.sort(
            np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), MOST_GROUPS)]
        )
        shares = (sizes[kept] / sizes[kept].sum()).tolist()
        known = Category(name, (*(self.labels.names[at] for at in kept), BLANK), (*shares, 0.0))
        term = Lookups(name, (Lookup(known, NO_KNOTS, np.pad(offsets[kept], ((0, 2), (0, 0)))),))
        return replace(
            model,
            design=Design((*model.design.known, known), (*model.design.terms, term)),
            theta=np.vstack([model.theta, np.eye(k)]),
            covariance=model.covariance and model.covariance.with_fixed_weights(k, k),
            columns={**model.columns, name: self.dataset.table.columns[name]},
            typical={**model.typical, name: BLANK},
        )

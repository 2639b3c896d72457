"""Which columns a fit is drawn along."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from fitsheet.advise.inputs import Advice
from fitsheet.data.values import places
from fitsheet.model.what_if import Probe

PAIRED_AMONG = 8


def drawable_columns(probe: Probe, advice: Mapping[str, Advice]) -> tuple[str, ...]:
    """Numbers first: the strongest, or for classes the pair that tells them apart best."""
    numeric = probe.numeric
    ranked = sorted(probe.columns, key=lambda name: (name not in numeric, -advice[name].strength))
    if probe.dataset.target.classes and len(numeric) > 2:
        pairs = combinations(ranked[: min(len(numeric), PAIRED_AMONG)], 2)
        ranked = [*min(pairs, key=lambda pair: _mixing(probe, pair)), *ranked]
    return tuple(dict.fromkeys(ranked))


def _mixing(probe: Probe, pair: Sequence[str]) -> float:
    """Wilks' lambda: the classes' scatter about their own means, as a share of the whole."""
    X = np.column_stack([places(probe.columns[name])[probe.sample] for name in pair])
    whole = ~np.isnan(X).any(axis=1)
    X, y = X[whole], probe.dataset.y[probe.sample][whole]
    if len(X) < 4 or not X.std(axis=0).all():
        return 1.0
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    within = np.vstack([X[y == k] - X[y == k].mean(axis=0) for k in np.unique(y)])
    own, total = (np.linalg.det(Z.T @ Z / len(X) + 1e-3 * np.eye(2)) for Z in (within, X))
    return float(own / total)


def drawn_axes(probe: Probe, drawable: Sequence[str], wanted: Sequence[str]) -> tuple[str, ...]:
    """One column, or for classes two numeric ones: those wanted, as far as they can be drawn."""
    mappable = bool(probe.dataset.target.classes)
    chosen = tuple(dict.fromkeys(name for name in wanted if name in drawable))[:2]
    chosen = chosen or tuple(drawable[: 1 + mappable])
    return chosen if mappable and set(chosen) <= set(probe.numeric) else chosen[:1]

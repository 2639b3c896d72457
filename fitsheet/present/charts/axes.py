"""Which columns a fit is drawn along."""

from collections.abc import Mapping, Sequence

from fitsheet.advise.inputs import Advice
from fitsheet.model.what_if import Probe


def drawable_columns(probe: Probe, advice: Mapping[str, Advice]) -> tuple[str, ...]:
    """Columns to draw along: numbers first, and the strongest first among those."""
    numeric = probe.numeric
    return tuple(
        sorted(probe.columns, key=lambda name: (name not in numeric, -advice[name].strength))
    )


def drawn_axes(probe: Probe, drawable: Sequence[str], wanted: Sequence[str]) -> tuple[str, ...]:
    """One column, or for classes two numeric ones: those wanted, as far as they can be drawn."""
    mappable = bool(probe.dataset.target.classes)
    chosen = tuple(dict.fromkeys(name for name in wanted if name in drawable))[:2]
    chosen = chosen or tuple(drawable[: 1 + mappable])
    return chosen if mappable and set(chosen) <= set(probe.numeric) else chosen[:1]

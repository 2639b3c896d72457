"""Races of step sizes, scalings and batch sizes down the same cost."""

from collections.abc import Mapping
from dataclasses import replace

from fitsheet.data.dataset import Dataset
from fitsheet.data.spec import Spec
from fitsheet.progress import Progress, no_progress
from fitsheet.teach.descent import Recording, descent_fit
from mlcore.descent import Descent
from mlcore.scaling import SCALINGS, Scaling

RATES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
RACE_STEPS, BATCH_RACE_EPOCHS, MINI_BATCH = 200, 20, 32


def rate_entries(spec: Spec) -> dict[str, Spec]:
    return {f"α = {a:g}": replace(spec, solver=Descent(a, RACE_STEPS)) for a in RATES}


def scaling_entries(spec: Spec) -> dict[Scaling, Spec]:
    """Each with the safe step size of its own, so that only the bowl's shape tells."""
    return {
        name: replace(spec, scaling=name, solver=Descent(epochs=RACE_STEPS)) for name in SCALINGS
    }


def batch_entries(spec: Spec, rows: int) -> dict[str, Spec]:
    epochs = min(BATCH_RACE_EPOCHS, max(200_000 // rows, 1))
    sizes = {"Batch": None, "Mini-batch": min(MINI_BATCH, max(rows // 4, 2)), "Stochastic": 1}
    return {name: replace(spec, solver=Descent(None, epochs, size)) for name, size in sizes.items()}


def race(
    dataset: Dataset, entries: Mapping[str, Spec], progress: Progress = no_progress
) -> dict[str, Recording]:
    runners: dict[str, Recording] = {}
    fit, scaling = None, None
    for name, spec in entries.items():
        if fit is None or spec.scaling != scaling:
            fit, scaling = descent_fit(dataset, replace(spec, solver=None)), spec.scaling
        recording = Recording(dataset, spec, fit)
        while not recording.advance(0.2).finished:
            progress(
                (len(runners) + recording.last.epoch / (recording.settings.epochs or 1))
                / len(entries)
            )
        runners[name] = recording
        progress(len(runners) / len(entries))
    return runners

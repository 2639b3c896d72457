"""What would get a descent to its lowest cost. Each is run before it is offered."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from fitsheet.analysis.analysis import Analysis
from fitsheet.analysis.memory import remembered
from fitsheet.data.spec import Spec
from fitsheet.errors import UserError
from fitsheet.plan import MOST_STEPS, Walk
from fitsheet.teach.descent import Recording, descent_fit
from mlcore.descent import Descent

MOST_OFFERED = 2
TRIAL_SECONDS, TURNS = 0.8, 8
PENALTIES = (0.1, 1.0, 10.0, 100.0)


@dataclass(frozen=True)
class Remedy:
    label: str
    changes: dict[str, Any]  # to the plan


def _candidates(spec: Spec, stalled: Recording) -> Iterator[Remedy]:
    """One change at a time first, and then more and more of them together."""
    walk, single = stalled.settings, []
    if spec.scaling != "zscore":
        label = "scale the inputs" if spec.scaling == "none" else "scale by z-score"
        single.append(Remedy(label, {"scaling": "zscore"}))
    if walk.alpha is not None:
        single.append(Remedy("use the automatic step size", {"alpha": None, "epochs": None}))
    if walk.batch_size is not None:
        single.append(Remedy("use all rows in each step", {"batch_size": None}))
    yield from single
    if stalled.status == "unfinished" and (steps := int(stalled.last.epoch)) < MOST_STEPS:
        for more in sorted(
            {min(max(times * steps, 100), MOST_STEPS) for times in (4, 40, MOST_STEPS)}
        ):
            yield Remedy("allow more steps", {"epochs": more})
    together = Remedy("", {"epochs": None})
    for remedy in single:
        label = " and ".join(filter(None, [together.label, remedy.label]))
        yield (together := Remedy(label, together.changes | remedy.changes))
    for lam in (lam for lam in PENALTIES if lam > spec.lam):  # a penalty rounds a narrow bowl
        label = " and ".join(filter(None, [together.label, f"use a penalty of {lam:g}"]))
        yield Remedy(label, together.changes | {"lam": lam})


def _arrives(analysis: Analysis, spec: Spec, walk: Descent, changes: dict[str, Any]) -> bool:
    spec = replace(
        spec, **{name: v for name, v in changes.items() if name not in Walk.model_fields}
    )
    walk = replace(walk, **{name: v for name, v in changes.items() if name in Walk.model_fields})
    try:
        fit = descent_fit(analysis.dataset, spec)
    except UserError:
        return False
    trial = Recording(analysis.dataset, replace(spec, solver=walk), fit)
    steady = walk.batch_size is None or walk.alpha is None  # once there, it stays
    for _ in range(TURNS):
        if trial.advance(TRIAL_SECONDS / TURNS).finished or (
            steady and trial.status == "converged"
        ):
            return trial.status == "converged"
    return False


@remembered()
def remedies(analysis: Analysis, spec: Spec, stalled: Recording) -> list[Remedy]:
    """`spec` names no solver. A remedy that only adds to one that works is not tried."""
    working: list[Remedy] = []
    candidates = list(_candidates(spec, stalled))
    with analysis.working("Trying remedies") as progress:
        for done, remedy in enumerate(candidates):
            progress(done / len(candidates))
            if len(working) == MOST_OFFERED or (working and "lam" in remedy.changes):
                break
            covered = any(each.changes.keys() <= remedy.changes.keys() for each in working)
            if not covered and _arrives(analysis, spec, stalled.settings, remedy.changes):
                working.append(remedy)
    return working

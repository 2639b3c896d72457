"""A sentence that reads each race, and what each scaling is for."""

from collections.abc import Mapping

from fitsheet.teach.descent import Recording
from fitsheet.words import count, listed
from mlcore.scaling import Scaling

ARRIVED = 0.01  # of the way from the starting cost down to the lowest, or of the lowest itself

SCALING_NAMES: dict[Scaling, str] = {
    "zscore": "Z-score",
    "mean": "Mean normalization",
    "minmax": "Min–max",
    "max": "Divide by the largest",
    "none": "None",
}
SCALING_USES: dict[Scaling, str] = {
    "zscore": "(x − average) ÷ standard deviation. The usual choice: outliers disturb it least.",
    "mean": "(x − average) ÷ (highest − lowest). Suits columns with firm limits and no outliers.",
    "minmax": "(x − lowest) ÷ (highest − lowest). Suits you when every value should be 0 to 1.",
    "max": "x ÷ the largest size. Suits columns where zero must stay zero, such as counts.",
    "none": "The values as they are. Descent crawls when columns differ in size.",
}


def _arrival(recording: Recording) -> float | None:
    """The first epoch from which the training cost stays near the exact fit's."""
    exact, arrived = recording.exact_loss, None
    near = exact + max(ARRIVED * exact, ARRIVED**3 * (recording.costs[0][1] - exact))
    for epoch, loss, _ in recording.costs:
        arrived = None if loss > near else epoch if arrived is None else arrived
    return arrived


def race_sentence(runners: Mapping[str, Recording], word: str) -> str:
    diverged = [name for name, runner in runners.items() if runner.status == "diverged"]
    times = {name: _arrival(runner) for name, runner in runners.items() if name not in diverged}
    arrived = {name: time for name, time in times.items() if time is not None}
    slow = [name for name in times if name not in arrived]
    sentences = []
    if arrived:
        best = min(arrived.values())
        winners = [name for name, time in arrived.items() if time == best]
        verb = "reaches" if len(winners) == 1 else "reach"
        sentences.append(
            f"{listed(winners, 7)} {verb} the exact fit first, in {count(max(round(best), 1), word)}."
        )
    elif slow:
        nearest = min(slow, key=lambda name: runners[name].last.loss)
        sentences.append(f"No run reaches the exact fit in this race; {nearest} comes nearest.")
    if arrived and slow:
        sentences.append(
            f"{listed(slow, 7)} {'is' if len(slow) == 1 else 'are'} still on the way at the end."
        )
    if diverged:
        verb = "overshoots and diverges" if len(diverged) == 1 else "overshoot and diverge"
        sentences.append(f"{listed(diverged, 7)} {verb}: the steps are too long.")
    return " ".join(sentences)

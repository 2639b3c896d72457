"""Inputs that may be known only after the event. Only the user can tell, so each is a question."""

from collections.abc import Sequence

import numpy as np

from fitsheet.advise.blank_patterns import only_for_one_outcome
from fitsheet.advise.inputs import SAMPLE_ROWS
from fitsheet.advise.rules import Rule, find_rule
from fitsheet.advise.strength import TOO_GOOD, Link
from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import sources, table_values
from fitsheet.data.split import thin
from fitsheet.data.values import Numbers, Values, distinct
from fitsheet.evaluate.assessment import Scored
from fitsheet.notes import Note
from fitsheet.words import named, quoted
from mlcore.types import Floats, Ints, Targets

CARRYING_ROWS, FEWEST_RIVALS, GLANCE = 1_000, 4, 100
CARRIES, AHEAD = 0.4, 2  # of the model's gain over guessing, and times what any other column does


def will_you_know(columns: Sequence[str]) -> str:
    return f"Will you know {'it' if len(columns) == 1 else 'them'} before you need the prediction?"


REPEATS = 3


def _in_use(text: str, columns: Sequence[str], kind: str, sure: bool = True) -> Note:
    return Note(
        f"{text} {will_you_know(columns)}",
        "warning" if sure else "question",
        remedy="leave out columns",
        kind=kind,
        columns=tuple(columns),
    )


def exact_rule(dataset: Dataset) -> Rule | None:
    """Among the columns behind the inputs."""
    if dataset.target.classes:
        return None
    rows, columns = thin(dataset.train, SAMPLE_ROWS), dataset.values
    if not all(isinstance(item, str) for item in columns):
        columns = dict(table_values(dataset.table, *dataset.inputs).items())
    numeric = {str(name): v.array[rows] for name, v in columns.items() if isinstance(v, Numbers)}
    return find_rule(numeric, dataset.y[rows])


def known_too_late(run: Scored) -> list[Note]:
    dataset, target, outcome = run.dataset, run.dataset.target, run.model.outcome
    places = thin(np.arange(len(dataset.train)), CARRYING_ROWS)
    rows, scores = dataset.train[places], run.train_scores[places]
    y, name = dataset.y[rows], quoted(target.name)
    guessing = outcome.mean_loss(outcome.guess(y)[None].repeat(len(y), axis=0), y)
    left = outcome.mean_loss(scores, y) / guessing if guessing else 1.0
    if left < 0.3 and (rule := exact_rule(dataset)):
        verb = "gives" if len(rule.columns) == 1 else "give"
        text = f"{named(rule.columns)} {verb} the answer away: {rule.text(target.name)}, exactly."
        return [_in_use(text, rule.columns, "exact rule")]
    own = {item: v.take(rows) for item, v in dataset.values.items() if isinstance(item, str)}
    late = [
        _in_use(f"{quoted(item)} may give the answer away: {how}.", [item], "known too late")
        for item, values in own.items()
        if (how := only_for_one_outcome(values.blank, y, target))
    ]
    # A lone input that is known to be strong is a calibration, and leaves nothing to decide.
    if late or len(sources(*dataset.inputs)) < 2 or len(rows) < 20:
        return late
    if left < 2 * (1 - TOO_GOOD**2) and (
        suspects := [
            item for item, values in own.items() if _is_too_good(values, y, len(target.classes))
        ]
    ):
        if len(own) == 2 and not target.classes and _is_set_by_hand(own[suspects[0]]):
            return []  # a calibration, with its plate or run beside it
        text = f"This score may be too good to be true: {named(suspects)} almost fixes {name}."
        return [_in_use(text, suspects, "known too late", sure=len(own) > 2)]
    if len(own) < FEWEST_RIVALS or left > 0.9 or len(rows) < 3 * len(own):
        return []
    losses = _losses_without(run, places)
    (second, _), (first, column) = sorted((loss, c) for c, loss in losses.items())[-2:]
    first, second = ((loss / guessing - left) / (1 - left) for loss in (first, second))
    if first < max(CARRIES, AHEAD * second) or not _may_follow(own.get(column), y, target.classes):
        return []
    text = f"The prediction rests mostly on {quoted(column)}."
    return [_in_use(text, [column], "known too late", sure=False)]


def _may_follow(values: Values | None, y: Targets, classes: Sequence[str]) -> bool:
    """An event leaves traces, and an amount has estimates of its own size. That one other input
    drives an amount, as rank does pay, is the usual thing."""
    if classes or not isinstance(values, Numbers):
        return len(classes) == 2
    return bool(np.nanmedian(np.abs(values.array - y)) < y.std())


def _is_set_by_hand(values: Values) -> bool:
    """As a laboratory's standards are: a few numbers, each used several times."""
    return isinstance(values, Numbers) and 2 < distinct(values) <= len(values.array) / REPEATS


def _is_too_good(values: Values, y: Targets, classes: int) -> bool:
    """A glance rules out nearly every column, where the target is a number."""
    if not classes and isinstance(values, Numbers) and values.blank is None and len(y) > GLANCE:
        # Rows that are neighbours in such a column are neighbours in the target too.
        ordered = y[values.array.argsort()]
        if (steps := ordered[1:] - ordered[:-1]) @ steps > 0.5 * len(y) * y.var():
            return False
    return Link(values, y, classes).too_good


def _losses_without(run: Scored, places: Ints) -> dict[str, float]:
    """For each column, the loss if its part of the scores had to be guessed from the other parts."""
    dataset, model, rows = run.dataset, run.model, run.dataset.train[places]
    X, names = model.design.apply(dataset.values, rows), sources(*dataset.inputs)
    position, k = {name: at for at, name in enumerate(names)}, model.theta.shape[1]
    shares = np.zeros((X.shape[1], len(names)))
    for column, behind in enumerate(model.design.behind):
        for name in (used := sources(*behind)):
            shares[column, position[name]] = 1 / len(used)
    unique: Floats = np.empty((len(rows), len(names), k))
    for output in range(k):
        parts = X @ (shares * model.theta[:, [output]])
        parts -= parts.mean(axis=0)
        products = parts.T @ parts
        inverse = np.linalg.inv(products + np.eye(len(names)) * (1e-9 * products.trace() + 1e-200))
        unique[:, :, output] = parts @ (inverse / inverse.diagonal())
    losses = model.outcome.losses(run.train_scores[places, None] - unique, dataset.y[rows])
    return dict(zip(names, losses.mean(axis=0).tolist(), strict=True))

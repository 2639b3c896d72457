"""What goes with what, in the user's units. Associations, never causes."""

import math
from dataclasses import dataclass

from fitsheet.data.amounts import gap, show_value
from fitsheet.data.inputs import Input
from fitsheet.data.target import Target
from fitsheet.data.values import BLANK, Labels
from fitsheet.model.moves import Change
from fitsheet.model.telling_changes import LUCK
from fitsheet.model.worth import Effect, Worth
from fitsheet.tables import Column
from fitsheet.words import count, named, number, percent, quoted, shortened

ASSOCIATION = "These are associations in your data. They do not show that one thing causes another."


@dataclass(frozen=True)
class Matter:
    """An input, or a group of inputs that overlap, and what the first of them is worth."""

    inputs: tuple[Input, ...]
    importance: float  # how much the error on unseen rows grows without them
    effect: Effect


def column_of(worth: Worth, lever: Input) -> Column | None:
    return worth.dataset.table.columns[lever] if isinstance(lever, str) else None


def input_name(worth: Worth, lever: Input) -> str:
    column = column_of(worth, lever)
    return (column and column.label) or str(lever)


def value_text(worth: Worth, lever: Input, value: float) -> str:
    if isinstance(values := worth.values[lever], Labels):
        return values.names[int(value)] if value >= 0 else BLANK
    return show_value(value, column_of(worth, lever))


def chance_name(target: Target) -> str:
    """Of two classes. A bare "yes" or "1" says nothing without its column."""
    positive = str(target.positive)
    bare = positive.lower() in ("1", "yes", "y", "true")
    return f"{shortened(target.name, 24)}: {positive}" if bare else shortened(positive, 30)


def change_text(worth: Worth, change: Change) -> str:
    """ "+100 sq ft", "from 2 to 5", or "“west” rather than “north”"."""
    lever, column = change.input, column_of(worth, change.input)
    if change.start is None:
        size, sign = abs(change.end), "−" if change.end < 0 else "+"
        if column and column.kind == "date":
            return f"{sign}{count(round(size), 'day')}"
        return sign + (gap(size, column) if column else number(size))
    start, end = (value_text(worth, lever, value) for value in (change.start, change.end))
    if isinstance(worth.values[lever], Labels):
        return f"{quoted(end)} rather than {quoted(start)}"
    return f"from {start} to {end}"


def along_text(worth: Worth, effect: Effect) -> str:
    names = named((input_name(worth, other) for other in effect.along), 3)
    return f", with {names} moving too" if names else ""


def size_text(worth: Worth, effect: Effect, size: float) -> str:
    """With its sign, to no more digits than the interval supports."""
    size *= 100 if effect.towards else 1
    reach = (effect.high - effect.low) * (100 if effect.towards else 1)
    if reach > 0 and math.isfinite(reach):
        size = round(size, 1 - math.floor(math.log10(reach))) or float(f"{size:.1g}")
    sign = "−" if size < 0 else "+" * (size > 0)
    if effect.towards:
        return f"{sign}{number(float(f'{abs(size):.2g}'), 2)}"
    return sign + gap(abs(size), worth.model.target.column)


def worth_text(worth: Worth, effect: Effect) -> str:
    size = size_text(worth, effect, effect.size)
    several = len(worth.model.target.classes) > 2
    return size + " points" * bool(effect.towards) + f" of {quoted(effect.towards)}" * several


def range_text(worth: Worth, effect: Effect) -> str:
    if math.isnan(effect.low):
        return ""
    low, high = (size_text(worth, effect, end) for end in (effect.low, effect.high))
    number_only, _, unit = low.partition(" ")
    return f"{number_only if unit.isalpha() and unit.rstrip('s') in high else low} to {high}"


def could_be_luck(effect: Effect) -> bool:
    return effect.p_value >= LUCK


def effect_sentence(worth: Worth, effect: Effect) -> tuple[str, str]:
    """What a change goes with, and how sure that is."""
    model, change, ends = worth.model, effect.change, range_text(worth, effect)
    name, words = quoted(input_name(worth, change.input)), change_text(worth, change)
    cause = f"{name} {'being ' * isinstance(worth.values[change.input], Labels)}{words}"
    if change.start is None:
        cause = f"{name} {'lower' if change.end < 0 else 'higher'} by {words[1:]}"
    cause += f"{along_text(worth, effect)}," * bool(effect.along)
    points = " points" * bool(effect.towards)
    if not effect.size:
        hidden = f" The rows leave room for {ends}{points} (95%)." * (effect.low < effect.high)
        return f"{cause} makes no difference to this model.", f"It found no sign of one.{hidden}"
    what = (
        f"the chance of {quoted(effect.towards)}" if effect.towards else quoted(model.target.name)
    )
    result = f"{cause} goes with {size_text(worth, effect, effect.size)}{points} in {what}."
    luck = ", so it could be luck" * could_be_luck(effect)
    ratio = model.outcome.change_text(*effect.scores)
    is_odds_for_a_layman = model.target.classes and not model.spec
    details = [
        f"That is {ratio}." * bool(ratio and not is_odds_for_a_layman),
        f"The 95% range is {ends}{points}{luck}." if ends else "This fit gives no range for it.",
        "Other inputs stay as they are." * (len(worth.levers) > 1 + len(effect.along)),
    ]
    return result, " ".join(filter(None, details))


def group_name(worth: Worth, matter: Matter) -> tuple[str, str]:
    """The leading input, and those that overlap with it."""
    first, *others = (input_name(worth, item) for item in matter.inputs)
    return first, f"with {named(others, 3)}" if others else ""


def loss_text(worth: Worth, matter: Matter) -> str:
    outcome = worth.model.outcome
    without = f"Without {'them' if matter.inputs[1:] else 'it'}"
    if outcome.target.classes:
        fall = percent(-math.expm1(-matter.importance))
        return f"{without}, its confidence in the true answer falls by {fall}"
    return f"{without}, the typical miss grows by {outcome.error_text(matter.importance)}"

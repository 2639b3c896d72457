"""Using a model, in words: one prediction, a value that was sought, a list to act on."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from fitsheet.data.amounts import amount, gap, show_value
from fitsheet.data.inputs import Input
from fitsheet.data.values import BLANK
from fitsheet.evaluate.assessment import Assessment
from fitsheet.evaluate.gains import Gains
from fitsheet.model.model import Model
from fitsheet.present.sentences.answers import answer, capital, model_name
from fitsheet.tables import Column
from fitsheet.words import count, digits_for, named, number, percent, quoted, rounded, shortened
from mlcore.types import Floats


def new_rows_score(model: Model, scores: Mapping[str, float], rows: int) -> str:
    known = f"On the {count(rows, 'row')} where {quoted(model.target.name)} is known"
    return f"{known}, the model {model.outcome.achievement(scores)}."


def noted(notes: Iterable[str]) -> str:
    """A grid cuts its cells short, so a note that stands alone is given in full."""
    sizes = Counter(filter(None, notes))
    rows = count(sizes.total(), "row")
    if len(sizes) == 1:
        return f"A note on {rows}: {next(iter(sizes))}"
    return f"{rows} with a note to read." * bool(sizes)


def cell_text(cell: object, column: Column, digits: int = 6) -> str:
    if not isinstance(cell, float):
        return BLANK if cell is None else str(cell)
    if column.scale:
        return column.point(cell) if cell.is_integer() else amount(cell, column)
    if column.kind == "number" and (column.currency or column.unit):
        return amount(cell, column, digits)
    plain = column.kind == "number" and not (column.percent or cell.is_integer())
    return number(cell, digits) if plain else show_value(cell, column)


def prediction_words(
    model: Model, predicted: Mapping[str, Any], outside: Sequence[Input]
) -> tuple[str, str]:
    """A row unlike any that the model knows says so in its headline."""
    headline, detail = model.outcome.prediction_text(predicted, model.threshold, bool(outside))
    if outside:
        headline += f", but only a guess: no known row has such a {named(outside, 2)}"
    return headline, detail


def step_names(model: Model, cells: Mapping[str, object]) -> list[str]:
    """Each input with the row's value of it."""

    def name(item: Input) -> str:
        if not isinstance(item, str):
            return str(item)
        column = model.columns[item]
        return f"{shortened(column.label or item, 20)}: {shortened(cell_text(cells[item], column, 4), 14)}"

    return [name(item) for item in model.design.inputs]


def step_writers(
    model: Model, parts: Floats
) -> tuple[Callable[[float], str], Callable[[float], str]]:
    """For a waterfall's ends and for its steps. All stop at one digit, so that they add up."""
    target = model.target
    column = Column("number", percent=True) if target.classes else target.column
    largest = max(abs(parts[1:]).max(), 1e-9 * abs(parts[0]), 1e-300)
    places = 2 - math.floor(math.log10(largest))
    places = 3 if target.classes else places

    def step(size: float) -> str:
        return f"{'−' if size < 0 else '+'}{gap(abs(round(size, places)), column)}"

    return lambda figure: amount(round(figure, places), column, 12), step


def sought_texts(value: float, low: float, high: float, column: Column) -> list[str]:
    """To as many digits as tell the interval's ends from the answer. Empty where there is none."""
    digits = digits_for(value, high - low) if high > low else 3
    return [
        cell_text(rounded(x, digits) if column.kind == "number" else float(x), column, digits)
        if math.isfinite(x)
        else ""
        for x in (value, low, high)
    ]


def sought_words(
    name: str, column: Column, answers: Sequence[float], low: float, high: float, outside: bool
) -> tuple[str, str]:
    """`low` and `high` are the first answer's."""
    if math.isnan(answers[0]):
        return f"No value of {quoted(name)} gives that.", ""
    shown = [sought_texts(x, low, high, column)[0] for x in answers]
    _, least, most = sought_texts(answers[0], low, high, column)
    headline = f"{name}: {' or '.join(shown[:4])}"
    headline += ", but only a guess: no known row has such a value" * outside
    span = f"between {least} and {most}" if least and most else ""
    span = span or (f"{least} or more" if least else f"{most} or less" if most else "")
    which = "The first" if answers[1:] else "It"
    return headline, f"{which} is {span}, with 95% confidence." * bool(span)


def acting_words(
    gains: Gains, positive: str, threshold: float, stakes: tuple[float, float] | None
) -> tuple[str, str]:
    tested, hits = f"Tested on {count(gains.rows, 'row')} that it had not seen", gains.hits
    if stakes is None:
        top, everyone = max(gains.rows // 5, 1), hits[-1] / gains.rows
        share = hits[top] / max(hits[-1], 1)
        return (
            f"The likeliest fifth of rows holds {percent(share)} of every {quoted(positive)}.",
            f"{tested}: {percent(hits[top] / top)} of that fifth are {quoted(positive)}, against "
            f"{percent(everyone)} of all rows.",
        )
    if stakes[0] >= stakes[1]:
        return "Acting never pays.", "It costs as much as a hit gains, or more."
    acted, profits = gains.reaching(threshold), gains.profits(*stakes)
    return (
        f"Act where the chance is {percent(threshold)} or more, and expect a profit of about "
        f"{number(float(f'{1000 * profits[acted] / gains.rows:.2g}'))} for every 1,000 rows on the list.",
        f"{tested}: acting on {acted:,} finds {hits[acted]:,.0f} of the {hits[-1]:,.0f} "
        f"{quoted(positive)} and earns {number(profits[acted])}. Acting on all earns {number(profits[-1])}.",
    )


def top_words(chances: Floats, top: int, positive: str) -> str:
    """`chances` are falling. Their sum is the number of hits to expect."""
    expected, at_random = chances[:top].sum(), chances.mean() * top
    return (
        f"Expect about {number(expected, 2)} {quoted(positive)} among the top {top:,}; "
        f"as many picked at random would give {number(at_random, 2)}."
    )


def cost_of_lacking(model: Model, now: Assessment, then: Assessment) -> str:
    """What a model without some inputs achieves, beside the one that has them."""
    if len(model.target.classes) == 2:  # the share that is right says little where a yes is rare
        without, with_them = (percent(found.unseen["auc"]) for found in (then, now))
        does = f"ranks a {quoted(model.target.positive)} above another row {without} of the time"
    else:
        does = model.outcome.achievement(then.unseen)
        with_them = model.outcome.score_texts(now.unseen)[0].removesuffix(" right")
    return f"A model of the other inputs {does}, against {with_them} now."


def in_use_words(model: Model, found: Assessment, is_chosen: bool, known: str) -> str:
    record, which = model.record, "the model that you chose" if is_chosen else "the best fit"
    headline, detail = answer(model, found, known)
    headline = headline.replace(capital(model_name(model)), "It", 1)
    learned = f"learned from {'all ' * record.refitted}{count(record.train_rows, 'row')}"
    return f"Using {which}, {learned}. {headline} {known if found.ranking else detail}".strip()


def loaded_words(model: Model) -> str:
    record, target = model.record, model.target
    said = f"Using the model for {quoted(target.name)} that you loaded, "
    said += f"learned from {count(record.train_rows, 'row')}."
    if record.holdout_error is None or target.classes:
        return said
    miss = model.outcome.error_text(record.holdout_error)
    return f"{said} On rows it had not seen, it typically missed by {miss}."

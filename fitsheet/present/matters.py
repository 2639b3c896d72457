"""What matters, as a table of bars and effects, for the page and the report. Styled in draw.css."""

from collections.abc import Sequence
from html import escape

from fitsheet.model.worth import Worth
from fitsheet.present.sentences import effects
from fitsheet.present.sentences.effects import Matter
from fitsheet.words import count, named, quoted, shortened

LONGEST_NAME = 56


def matters_table(worth: Worth, matters: Sequence[Matter]) -> str:
    """HTML, in which the user's words are escaped."""
    largest = max((matter.importance for matter in matters), default=0) or 1
    rows = "".join(_row(worth, matter, matter.importance / largest) for matter in matters)
    target = worth.model.target
    two_classes = len(target.classes) == 2
    result = f"Chance of {quoted(effects.chance_name(target))}" if two_classes else "Goes with"
    if rest := len(worth.levers) - sum(len(matter.inputs) for matter in matters):
        others = f"{count(rest, 'other input')}: less, or nothing"
        rows += f'<tr><td colspan="3"><small>{others}</small></td></tr>'
    head = "".join(
        f'<th scope="col">{escape(title)}</th>'
        for title in ("What matters (accuracy lost without it)", "Change", result)
    )
    return f'<table class="fs-matters"><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>'


def _row(worth: Worth, matter: Matter, share: float) -> str:
    effect, (name, others) = matter.effect, effects.group_name(worth, matter)
    loss = escape(effects.loss_text(worth, matter))
    more = f' <small title="{escape(others)}">and {len(matter.inputs) - 1} alike</small>'
    sure = "could be luck" if effects.could_be_luck(effect) else effects.range_text(worth, effect)
    size = f"<span>{escape(effects.worth_text(worth, effect))}</span> <small>{escape(sure)}</small>"
    change = escape(effects.change_text(worth, effect.change))
    change += " <small>and the others with it</small>" * bool(effect.along and others)
    return (
        f'<tr><th scope="row"><span title="{escape(name)}">{escape(shortened(name, LONGEST_NAME))}'
        f"</span>{more * bool(others)}"
        f'<div role="img" aria-label="{loss}" title="{loss}" style="width:{100 * share:.0f}%"></div></th>'
        f"<td>{change}</td>"
        f"<td>{size if effect.size else 'nothing found'}</td></tr>"
    )


def matters_key(worth: Worth, shown: Sequence[Matter]) -> str:
    """What the table leaves unsaid: the groups' members, and what its intervals allow for."""
    groups = [
        f"{named(effects.input_name(worth, item) for item in matter.inputs)} overlap."
        for matter in shown
        if matter.inputs[1:]
    ]
    remark = worth.model.covariance.remark if worth.model.covariance else ""
    return " ".join(filter(None, [*groups, remark]))

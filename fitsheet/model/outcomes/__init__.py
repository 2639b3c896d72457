"""The kinds of outcome. The first that suits a target is its plain one."""

from fitsheet.data.target import Target
from fitsheet.model.outcomes import classes, log_number, number, two_classes
from fitsheet.model.outcomes.outcome import Outcome

OUTCOMES: tuple[type[Outcome], ...] = (
    number.Number,
    two_classes.TwoClasses,
    classes.Classes,
    log_number.LogNumber,
)


def plain_outcome(target: Target) -> Outcome:
    return next(kind for kind in OUTCOMES if kind.suits(target))(target)

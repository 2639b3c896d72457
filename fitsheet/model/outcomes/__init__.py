"""The kinds of outcome. The first that suits a target is its plain one."""

from fitsheet.data.target import Target
from fitsheet.model.outcomes import amount, bounded, classes, log_number, number, share, two_classes
from fitsheet.model.outcomes.outcome import Outcome

OUTCOMES: tuple[type[Outcome], ...] = (
    number.Number,
    two_classes.TwoClasses,
    classes.Classes,
    log_number.LogNumber,
    bounded.Bounded,
    amount.Multiplied,
    amount.Softened,
    share.Share,
)


def plain_outcome(target: Target) -> Outcome:
    return next(kind for kind in OUTCOMES if kind.suits(target))(target)

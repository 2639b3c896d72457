"""The equation as a line of text that reproduces the drawn curve."""

from fitsheet.data.inputs import Derived, Input
from fitsheet.model.equation import Equation, equation
from fitsheet.model.model import Model
from fitsheet.words import number

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _digits(value: float, digits: int) -> str:
    """No thousands marks, so that it can be typed into a calculator anywhere."""
    return number(value, digits).replace(",", "")


def _factor(item: Input, origin: float) -> str:
    if origin:
        return f"({item} {'−' if origin > 0 else '+'} {_digits(abs(origin), 15)})"
    return f"({item})" if isinstance(item, Derived) else item


def _term_texts(model: Model, form: Equation) -> list[str]:
    design = model.design
    factors = [
        _factor(item, origin) for item, origin in zip(design.numeric, form.origin, strict=True)
    ]
    indicators = [f"[{c.source} is {level}]" for c in design.categories for level in c.levels[1:]]
    powers = [
        " × ".join(
            factors[index]
            + (str(term.count(index)).translate(_RAISED) if term.count(index) > 1 else "")
            for index in dict.fromkeys(term)
        )
        for term in design.powers
    ]
    return ["", *factors, *indicators, *powers]


def equation_lines(model: Model) -> list[str]:
    form, target = equation(model), model.target
    terms, sums = _term_texts(model, form), []
    for coefficients in form.coefficients.T:
        text = "".join(
            f" {'−' if value < 0 else '+'} {_digits(abs(value), form.digits)}{f' × {term}' if term else ''}"
            for term, value, noise in zip(terms, coefficients, form.negligible[:, 0], strict=True)
            if abs(value) > noise
        )
        sums.append(("−" if text.startswith(" −") else "") + text[3:] if text else "0")
    if not target.classes:
        return [f"{target.name} = " + (f"exp({sums[0]})" if target.log else sums[0])]
    if len(target.classes) == 2:
        return [f"z = {sums[0]}", f"Chance of {target.classes[1]} = 1 / (1 + exp(−z))"]
    scores = [
        f"z({name}) = {text}" for name, text in zip(target.classes, ["0", *sums], strict=True)
    ]
    return [*scores, "Chance of a class = exp(its z) / the sum of exp(z) over all classes"]


def equation_key(model: Model) -> str:
    """What the equation's marks mean, where it has any."""
    dates = any(model.columns[i].kind == "date" for i in model.design.numeric if isinstance(i, str))
    return (
        "A statement in [brackets] counts as 1 when true and 0 when not. "
        * bool(model.design.categories)
        + "A date counts as its day number, as in Excel." * dates
    ).strip()

"""Writing an expression as text. A notation says how its leaves and signs look."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from fitsheet.model.expression import (
    BrokenLine,
    ByLevel,
    Call,
    Exp,
    Expression,
    Power,
    Product,
    Quotient,
    Sum,
    Symbol,
    Weight,
    column,
)
from fitsheet.model.known_inputs import Span

# How tightly a piece of text holds together; a looser piece needs brackets inside a tighter one.
SUM, PRODUCT, POWER, ATOM = range(4)


class Notation(ABC):
    """The signs are a spreadsheet's, unless a subclass says otherwise."""

    plus, minus, times, over = "+", "-", "*", "/"

    def __init__(self, score: int = 0) -> None:
        self.score = score

    @abstractmethod
    def number(self, value: float) -> str:
        """Of a value that is not negative."""

    @abstractmethod
    def input(self, span: Span) -> str: ...

    @abstractmethod
    def by_level(self, node: ByLevel) -> str: ...

    @abstractmethod
    def broken_line(self, node: BrokenLine) -> str: ...

    def weight(self, node: Weight) -> str:
        return self.signed(float(column(node.values, self.score)))

    def power(self, node: Power) -> str:
        return f"{self.write(node.base, ATOM)}^{self.write(node.exponent, ATOM)}"

    def exp(self, node: Exp) -> str:
        return self.write(Call("EXP", (Call("MIN", (node.most, node.exponent)),)))

    def call(self, node: Call) -> str:
        return f"{node.function}({','.join(map(self.write, node.arguments))})"

    def signed(self, value: float) -> str:
        return self.minus.strip() * (value < 0) + self.number(abs(value))

    def write(self, expression: Expression, inside: int = SUM) -> str:
        text, holds = self._written(expression)
        signed = inside > PRODUCT and text.startswith(self.minus.strip())
        return f"({text})" if holds < inside or signed else text

    def added(self, texts: Sequence[str]) -> str:
        sign = self.minus.strip()
        joined = (self.minus + t[1:] if t.startswith(sign) else self.plus + t for t in texts[1:])
        return texts[0] + "".join(joined) if texts else "0"

    def _written(self, node: Expression) -> tuple[str, int]:
        match node:
            case Span():
                return self.input(node), ATOM
            case Weight():
                return self.weight(node), ATOM
            case ByLevel():
                return self.by_level(node), ATOM
            case Symbol(name):
                return name, ATOM
            case BrokenLine():
                return self.broken_line(node), ATOM
            case Sum((only,)) | Product((only,)):
                return self._written(only)
            case Sum(parts):
                return self.added([self.write(part) for part in parts]), SUM
            case Product((-1, negated)):  # a spreadsheet reads -x^2 as (-x)^2, so it gets brackets
                return self.minus.strip() + self.write(negated, ATOM), PRODUCT
            case Product((first, *others)):
                texts = [self.write(first, PRODUCT), *(self.write(f, POWER) for f in others)]
                return self.times.join(texts), PRODUCT
            case Quotient(above, below):
                return self.write(above, PRODUCT) + self.over + self.write(below, POWER), PRODUCT
            case Power():
                return self.power(node), POWER
            case Exp():
                return self.exp(node), ATOM
            case Call():
                return self.call(node), ATOM
        assert isinstance(node, float | int)
        return self.signed(node), ATOM

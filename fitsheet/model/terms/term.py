"""What every kind of term must do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np

from fitsheet.data.inputs import Input
from fitsheet.model.expression import Sum
from fitsheet.model.known_inputs import Known, Rows
from fitsheet.model.stored import Stored
from mlcore.types import Floats


class Term(ABC):
    """A block of columns, made by a rule that was learned from training rows."""

    kind: ClassVar[str]  # its name in the model file

    @property
    @abstractmethod
    def behind(self) -> Sequence[tuple[Input, ...]]:
        """For each column, the inputs that it is made from."""

    @property
    @abstractmethod
    def names(self) -> Sequence[str]: ...

    @abstractmethod
    def write(self, rows: Rows, out: Floats) -> None:
        """Fill `out` with the columns for these rows."""

    @abstractmethod
    def formula(self, weights: Floats) -> tuple[Floats, Sum]:
        """A constant and an expression that add up to columns @ weights, for each score."""

    @abstractmethod
    def record(self, known: Sequence[Known]) -> Stored:
        """For the model file, which gives an input as its position in `known`."""

    @classmethod
    @abstractmethod
    def from_record(cls, record: object, known: Sequence[Known]) -> Self:
        """A record that does not hold together raises ValueError or LookupError."""

    @property
    def width(self) -> int:
        return len(self.behind)

    def scores(self, rows: Rows, weights: Floats) -> Floats:
        """columns @ weights. A term may know a shorter way than to make its columns."""
        columns = np.empty((len(rows.positions), self.width), order="F")
        self.write(rows, columns)
        return columns @ weights

    @property
    def degrees(self) -> Sequence[int]:
        return [1] * self.width

    def bounds(self, rows: Rows) -> tuple[Floats, Floats] | None:
        """The ends of each row's 95% range, from a term that is the whole model and knows them."""
        return None

    def plain(self) -> tuple[Floats, Floats]:
        """What each weight adds to the intercept and to the coefficients that `names` names."""
        return np.zeros(self.width), np.eye(self.width)

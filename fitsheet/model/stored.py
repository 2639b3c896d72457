"""The building blocks of the model file's schema. Each term adds its own record from these."""

import math
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from mlcore.types import Floats

LARGEST = 1e200

Real = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
Size = Annotated[float, Field(ge=0, le=LARGEST)]
Scale = Annotated[float, Field(ge=1 / LARGEST, le=LARGEST)]
Count = Annotated[int, Field(ge=0, le=10**12)]
# JSON can spell half of a surrogate pair, which no file or page can then hold. A bound on the
# length makes pydantic read the text, and so refuse it.
Text = Annotated[str, Field(max_length=10**7)]
Item = TypeVar("Item")
Many = Annotated[list[Item], Field(fail_fast=True)]


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def require(condition: object) -> None:
    """For parts of a file that must agree. The loader says which part is damaged."""
    if not condition:
        raise ValueError("Parts of the model file contradict each other.")


def array(figures: Any, *shape: int) -> Floats:
    found = np.array(figures, dtype=float)
    require(found.shape == shape or not (found.size or math.prod(shape)))
    return found.reshape(shape)


def known_as(kind: type[Item], known: object) -> Item:
    """An input that a record refers to, which must be of this kind."""
    if not isinstance(known, kind):
        raise ValueError("A term of the model file names the wrong kind of input.")
    return known

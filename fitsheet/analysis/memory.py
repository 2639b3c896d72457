"""Remembering answers. While one is worked out, the plan's fields that it reads are noted, directly
or through other answers. It stands for as long as those fields and its arguments are the same."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

from fitsheet.plan import Plan

if TYPE_CHECKING:
    from fitsheet.analysis.analysis import Analysis

Result = TypeVar("Result")
Answer = TypeVar("Answer", bound=Callable[..., Any])
_fields_read: ContextVar[set[str] | None] = ContextVar("fields_read", default=None)


@dataclass(frozen=True, eq=False)
class _Entry:
    arguments: tuple[object, ...]
    fields: dict[str, object]
    result: Any

    def stands(self, plan: Plan, arguments: tuple[object, ...]) -> bool:
        return (
            len(arguments) == len(self.arguments)
            and all(map(_same, arguments, self.arguments))
            and all(getattr(plan, name) == value for name, value in self.fields.items())
        )


def _same(one: object, other: object) -> bool:
    """Arrays and frames are too slow to compare, so they count only as themselves."""
    arrays = getattr(one, "ndim", 0) or getattr(other, "ndim", 0)
    return one is other or (not arrays and bool(one == other))


class _Noting:
    """Stands for the plan inside an answer."""

    def __init__(self, plan: Plan, read: set[str]) -> None:
        self._plan, self._read = plan, read

    def __getattr__(self, name: str) -> Any:
        self._read.update([name] if name in Plan.model_fields else Plan.model_fields)
        return getattr(self._plan, name)


def noting(plan: Plan) -> Plan:
    read = _fields_read.get()
    return plan if read is None else cast("Plan", _Noting(plan, read))


class Memory:
    """The answers for one table. A shelf is replaced and never changed, as threads share it."""

    def __init__(self) -> None:
        self._shelves: dict[Hashable, list[_Entry]] = {}

    def holds(self, shelf: Hashable) -> bool:
        return bool(self._shelves.get(shelf))

    def recall(
        self,
        shelf: Hashable,
        plan: Plan,
        arguments: tuple[object, ...],
        work: Callable[[], Result],
        keep: int,
    ) -> Result:
        found = next((e for e in self._shelves.get(shelf, ()) if e.stands(plan, arguments)), None)
        read = set(found.fields if found else ())
        token = _fields_read.set(read)
        try:
            if found is None:
                # Room is made first, so that two large answers are not held at once.
                self._shelves[shelf] = self._shelves.get(shelf, [])[: keep - 1]
                result = work()
                found = _Entry(arguments, {name: getattr(plan, name) for name in read}, result)
        finally:  # a caller that catches a failure depends on what led to it
            _fields_read.reset(token)
            if (outer := _fields_read.get()) is not None:
                outer |= read
        self._shelves[shelf] = [found, *(e for e in self._shelves[shelf] if e is not found)][:keep]
        return cast("Result", found.result)


class _Decorator(Protocol):
    def __call__(self, answer: Answer, /) -> Answer: ...


def remembered(keep: int = 1) -> _Decorator:
    """For a function of an Analysis and positional arguments. The last `keep` results are held."""

    def decorate(answer: Answer) -> Answer:
        @wraps(answer)
        def recall(analysis: Analysis, *arguments: Any) -> Any:
            return analysis.recall(answer, analysis, *arguments, keep=keep)

        return cast("Answer", recall)

    return decorate

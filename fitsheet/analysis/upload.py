"""A file as it was sent, kept so that it can be read another way."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any

from fitsheet.analysis.packed_table import SIGNATURE, pack, unpack
from fitsheet.errors import UserError
from fitsheet.tables import Table, read_table


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)

    @classmethod
    def of(cls, table: Table) -> "Upload":
        return cls(table.name, pack(table))

    @cached_property
    def digest(self) -> str:
        return sha256(self.content).hexdigest()

    def read(self, options: Mapping[str, Any]) -> Table:
        """Options for columns that this reading does not have are passed over."""
        if self.content.startswith(SIGNATURE):
            return unpack(self.content, self.name)
        if not set(options) <= set(read_table.__kwdefaults__ or ()) - {"name"}:
            raise UserError("This Fitsheet has no way to read a file as this one was. Update it.")
        by_column = {key: value for key, value in options.items() if isinstance(value, Mapping)}
        try:
            return read_table(self.content, name=self.name, **options)
        except UserError:
            if not by_column:
                raise
        plain = {key: value for key, value in options.items() if key not in by_column}
        table = self.read(plain)
        names = {*table.sources, *(name for name, c in table.columns.items() if not c.tick_of)}
        for key, given in by_column.items():
            plain[key] = {name: value for name, value in given.items() if name in names} or None
        return read_table(self.content, name=self.name, **plain)

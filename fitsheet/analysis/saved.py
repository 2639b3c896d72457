"""A saved analysis: a zip of the plan, the model and the sheet. Nothing in it is ever run."""

import json
import zlib
from dataclasses import dataclass
from io import BytesIO
from typing import Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from pydantic import BaseModel, ConfigDict, ValidationError

from fitsheet.analysis.upload import Upload
from fitsheet.errors import UserError
from fitsheet.limits import limits
from fitsheet.plan import Plan
from fitsheet.tables import Table

SUFFIX, FORMAT, VERSION = ".fitsheet", "fitsheet-analysis", 1
CONTENTS, MODEL, SHEET = "analysis.json", "model.json", "sheet"
MEGABYTE, LARGEST_CONTENTS = 2**20, 40  # a plan may hold a model file
DAMAGED = "This saved analysis is damaged, or is not one of Fitsheet's. Open another copy of it."
NEWER = "This analysis was saved by a newer Fitsheet. Update Fitsheet to open it."


class Work(BaseModel):
    """Someone's decisions, and what is needed to know their sheet again."""

    model_config = ConfigDict(frozen=True)
    name: str
    headings: tuple[str, ...]
    digest: str  # of the sheet's bytes
    plan: Plan = Plan()  # a field that it lacks is automatic

    @classmethod
    def on(cls, upload: Upload, table: Table, plan: Plan) -> "Work":
        return cls(name=upload.name, headings=tuple(table.columns), digest=upload.digest, plan=plan)


class _Contents(Work):
    format: Literal["fitsheet-analysis"]
    version: Literal[1]


@dataclass(frozen=True)
class Saved:
    work: Work
    model: str | None = None  # a model file
    upload: Upload | None = None

    def to_bytes(self) -> bytes:
        contents = _Contents(**vars(self.work), format="fitsheet-analysis", version=1)
        members = {
            CONTENTS: contents.model_dump_json(exclude_defaults=True, indent=1),
            MODEL: self.model,
            SHEET: self.upload and self.upload.content,
        }
        with ZipFile(file := BytesIO(), "w") as archive:
            for name, content in members.items():
                if isinstance(content, str | bytes):
                    archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, 1)
        return file.getvalue()


def is_saved(upload: Upload) -> bool:
    """A workbook is a zip too, so its first member tells, and that holds for a file cut short."""
    first_member = upload.content[30 : 30 + len(CONTENTS)]
    return upload.name.lower().endswith(SUFFIX) or first_member == CONTENTS.encode()


def read_saved(content: bytes) -> Saved:
    most = limits().file_megabytes
    if not isinstance(content, bytes):
        raise UserError("Give the saved analysis as bytes.")
    if len(content) > (most + LARGEST_CONTENTS) * MEGABYTE:
        raise _too_large(most)
    try:
        with ZipFile(BytesIO(content)) as archive:
            work = _work(_member(archive, CONTENTS, min(most, LARGEST_CONTENTS)) or b"")
            model = _member(archive, MODEL, min(most, LARGEST_CONTENTS))
            sheet = _member(archive, SHEET, most)
            if set(archive.namelist()) - {CONTENTS, MODEL, SHEET}:
                raise UserError(DAMAGED)
        upload = None if sheet is None else Upload(work.name, sheet)
        if upload and upload.digest != work.digest:
            raise UserError(DAMAGED)
        return Saved(work, None if model is None else model.decode(), upload)
    except UserError:
        raise
    # RuntimeError: zipfile's word for a password or an unknown method, and json's for deep nesting.
    except (BadZipFile, EOFError, OSError, OverflowError, RuntimeError, ValueError, zlib.error):
        raise UserError(DAMAGED) from None


def _too_large(megabytes: int) -> UserError:
    return UserError(
        f"This saved analysis holds more than the limit of {megabytes:,} MB. Open it where the "
        "limit is higher, or save it without the rows."
    )


def _member(archive: ZipFile, name: str, megabytes: int) -> bytes | None:
    if name not in archive.namelist():
        return None
    member = archive.getinfo(name)
    if member.file_size > megabytes * MEGABYTE:
        raise _too_large(megabytes)
    if member.compress_type > ZIP_DEFLATED:  # zipfile unpacks the other methods without a bound
        raise UserError(DAMAGED)
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _work(text: bytes) -> Work:
    given = json.loads(text)
    if not isinstance(given, dict) or given.get("format") != FORMAT:
        raise UserError(DAMAGED)
    if isinstance(version := given.get("version"), int) and version > VERSION:
        raise UserError(NEWER)
    try:
        contents = _Contents.model_validate(given)
    except ValidationError as invalid:
        unknown = all(error["type"] == "extra_forbidden" for error in invalid.errors())
        raise UserError(NEWER if unknown else DAMAGED) from None
    return Work(**{name: getattr(contents, name) for name in Work.model_fields})

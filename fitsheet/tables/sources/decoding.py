"""Bytes to UTF-8 text, and a note where the letters may be wrong."""

import codecs
import re
from collections.abc import Iterator

import chardet

from fitsheet.errors import UserError
from fitsheet.notes import Note
from fitsheet.tables.options import ENCODINGS
from fitsheet.words import quoted

REMEDY = "Open the table in Excel and save it as .xlsx or .csv."
BLOCK_BYTES = 2**14
MOST_BLOCKS = 16
WORD = re.compile(rb'[^\s,;".\d]+')
# £, °C and µg tell nothing of a language, and are the same in nearly all of Windows' encodings.
SIGN = re.compile(
    rb"[^A-Za-z\x80-\xff]*(?:[A-Za-z]?[\x80-\xff]|[\x80-\xff][A-Za-z])[^A-Za-z\x80-\xff]*"
)
LOST = "\ufffd"


def as_utf8(content: bytes, given: str | None) -> tuple[bytes, str, list[Note]]:
    """The text, the encoding that it had, and notes."""
    is_ascii = content.isascii()
    encoding = (
        given
        or chardet.detect(
            _evidence(content, is_ascii),
            include_encodings=["ascii", "utf-8-sig", *ENCODINGS],
            compat_names=False,
            prefer_superset=True,
            empty_input_encoding="cp1252",
        )["encoding"]
    )
    if encoding is None:
        raise UserError(f"This file is neither text nor a spreadsheet. {REMEDY}")
    if not given and encoding == "cp1252" and is_ascii:
        return content, "utf-8", []
    text = codecs.decode(content, encoding, "replace").removeprefix("\ufeff")
    encoding = encoding.removesuffix("-sig")
    label = ENCODINGS.get(encoding, encoding)
    if given and text.count(LOST) > len(text) / 2:
        raise UserError(f"The text cannot be read as {label}. Choose another encoding.")
    is_guess = not given and not encoding.startswith("utf")
    return text.encode(errors="replace"), encoding, list(_notes(text, label, is_guess))


def _evidence(content: bytes, is_ascii: bool) -> bytes:
    """The file's distinct words, since digits and repeats would drown the few telling letters."""
    start = content[:BLOCK_BYTES]
    if b"\0" in start or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content[: MOST_BLOCKS * BLOCK_BYTES]  # letters of two bytes, or no text at all
    if is_ascii:
        return start
    blocks, at = [], 0
    while at < len(content):  # an accent may come late
        end = content.find(b"\n", at + BLOCK_BYTES) + 1 or len(content)
        if not content[at:end].isascii():
            blocks.append((at, end))
        at = end
    spread = blocks[:: len(blocks) // MOST_BLOCKS + 1]
    words = WORD.findall(b"\n".join(content[first:last] for first, last in spread))
    return b" ".join(word for word in dict.fromkeys(words) if not SIGN.fullmatch(word))


def _notes(text: str, label: str, is_guess: bool) -> Iterator[Note]:
    if (lost := text.find(LOST)) >= 0:
        line = text.count("\n", 0, lost) + 1
        yield Note(
            f"Some letters could not be read as {label}, first in line {line:,}: "
            f"{quoted(_word_at(text, lost))}. The file may be cut short, or need another encoding.",
            "warning",
            kind="encoding",
        )
    elif is_guess and (first := re.search(r"[^\x00-\x7f]", text)):
        yield Note(
            f"The text was read as {label}. If {quoted(_word_at(text, first.start()))} looks "
            "wrong, choose another encoding.",
            kind="encoding",
        )


def _word_at(text: str, place: int) -> str:
    gap = r'[ \t\r\n,;|"]'
    before, after = text[max(0, place - 20) : place], text[place : place + 40]
    return str(re.split(gap, before)[-1] + re.split(gap, after)[0])

"""One column of cells before it has a kind, held so that it can be examined in bulk."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mlcore.types import Floats, Ints, Mask

Item = TypeVar("Item")
Result = TypeVar("Result")

LONG_COLUMN = 50_000
DIGITS_TO_NINES = bytes.maketrans(b"012345678", b"999999999")
FULL_WIDTH = dict(zip("０１２３４５６７８９．，－＋％／：", "0123456789.,-+%/:", strict=True))


@dataclass(frozen=True, eq=False)
class Cells:
    text: pa.StringArray  # "" for an empty cell or a stored number, and never null
    stored: Floats | None = None  # numbers that a workbook holds as numbers; NaN elsewhere

    @classmethod
    def verbatim(cls, text: Any, stored: Floats | None = None) -> "Cells":
        """From a list or an Arrow array of text."""
        array = pa.array(text, pa.string()) if isinstance(text, list) else text.cast(pa.string())
        if isinstance(array, pa.ChunkedArray):
            array = array.combine_chunks()
        return cls(array.fill_null("") if array.null_count else array, stored)

    @classmethod
    def of(cls, text: Any, stored: Floats | None = None) -> "Cells":
        """A cell of nothing but spaces is empty."""
        cells = cls.verbatim(text, stored)
        # As signed bytes, everything outside ASCII is below the space too.
        if cells.content().view(np.int8).min(initial=127) > ord(" "):
            return cells
        spaces = pc.utf8_is_space(cells.text)
        return cls(pc.if_else(spaces, "", cells.text), stored) if spaces.true_count else cells

    @classmethod
    def of_numbers(cls, numbers: Floats) -> "Cells":
        return cls(pa.repeat("", len(numbers)), numbers)

    def __len__(self) -> int:
        return len(self.text)

    def _offsets(self) -> NDArray[np.int32]:
        if not len(self):
            return np.zeros(1, np.int32)
        return np.frombuffer(self.text.buffers()[1], np.int32, len(self) + 1, 4 * self.text.offset)

    def content(self) -> NDArray[np.uint8]:
        """The UTF-8 bytes of all the cells, end to end."""
        offsets = self._offsets()
        return np.frombuffer(self.text.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]

    def edges(self) -> NDArray[np.int32]:
        """Where in the content each cell starts, and where the last one ends."""
        offsets = self._offsets()
        return offsets - offsets[0] if offsets[0] else offsets

    def has_text(self) -> Mask:
        offsets = self._offsets()
        return offsets[1:] > offsets[:-1]

    def filled(self) -> Mask:
        return self.has_text() if self.stored is None else self.has_text() | ~np.isnan(self.stored)

    def is_empty(self) -> bool:
        return not len(self.content()) and not self.filled().any()

    def with_nulls(self) -> pa.StringArray:
        """The text, not copied, with null for an empty cell."""
        if (has_text := self.has_text()).all():
            return self.text
        valid = pa.py_buffer(np.packbits(has_text, bitorder="little"))
        offsets, content = pa.py_buffer(self._offsets()), self.text.buffers()[2]
        return pa.StringArray.from_buffers(len(self), offsets, content, valid)

    def numbers(self) -> Floats:
        """A fresh array of the stored numbers."""
        return np.full(len(self), np.nan) if self.stored is None else self.stored.copy()

    def take(self, positions: Ints) -> "Cells":
        """The cells at `positions`, which rise. An unbroken run is not copied."""
        if len(positions) and is_run(positions):
            run = slice(int(positions[0]), int(positions[-1]) + 1)
            return Cells(self.text[run], None if self.stored is None else self.stored[run])
        return self.rearranged(positions)

    def rearranged(self, positions: Ints) -> "Cells":
        stored = None if self.stored is None else self.stored[positions]
        return Cells(self.text.take(positions), stored)

    def sample(self, size: int = 200) -> "Cells":
        """Filled cells from all along the column."""
        step = max(1, len(self) // size)
        spaced = self.rearranged(np.arange(0, len(self), step))
        if step == 1 or spaced.filled().mean() > 0.5:
            return spaced.rearranged(np.flatnonzero(spaced.filled()))
        filled = np.flatnonzero(self.filled())
        return self.rearranged(filled[:: max(1, len(filled) // size)])

    def written(self) -> pa.StringArray:
        """Every cell as text, with whole numbers as "1" and not "1.0"."""
        if self.stored is None:
            return self.text
        whole = (self.stored == np.floor(self.stored)) & (np.abs(self.stored) < 2**63)
        integers = pa.array(np.where(whole, self.stored, 0).astype(np.int64), mask=~whole)
        fractions = pa.array(self.stored, mask=whole | np.isnan(self.stored))
        return pc.coalesce(integers.cast(pa.string()), fractions.cast(pa.string()), self.text)

    def narrowed(self) -> "Cells":
        """With the full-width digits of East Asian keyboards made plain."""
        text = self.text
        if self.content().max(initial=0) >= 0xEF:  # their first byte
            for wide, plain in FULL_WIDTH.items():
                text = pc.replace_substring(text, wide, plain)
        return Cells(text, self.stored)

    def texts(self, positions: Ints | Sequence[int]) -> list[str]:
        return list(self.rearranged(np.asarray(positions, np.int64)).written().to_pylist())

    def shapes(self, keep_leading_zeros: bool = False) -> tuple[list[str], Ints]:
        """The distinct texts once digits are nines ("$9,999.99"), and which of them each cell has.

        A million numbers have a handful of shapes, so rules run in Python once for each shape.
        """
        content, edges = self.content(), self.edges()
        nines = np.frombuffer(bytearray(content).translate(DIGITS_TO_NINES), np.uint8)
        if keep_leading_zeros:
            leads = np.ones(len(nines) + 1, bool)
            leads[1:] = nines != ord("9")
            leads[edges] = True
            nines[leads[:-1] & (content == ord("0"))] = ord("0")
        shaped = pa.StringArray.from_buffers(len(self), pa.py_buffer(edges), pa.py_buffer(nines))
        encoded = shaped.dictionary_encode()
        return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def spread(chosen: Mask, codes: Ints) -> Mask:
    """chosen[codes], at once where all or none are chosen."""
    return chosen[codes] if chosen.any() and not chosen.all() else np.full(len(codes), chosen.any())


def is_run(positions: Ints) -> bool:
    return bool(positions[-1] - positions[0] == len(positions) - 1)


def each_column(work: Callable[[Item], Result], items: Iterable[Item], rows: int) -> list[Result]:
    """Arrow and numpy release the GIL, so long columns are worked on side by side."""
    if rows < LONG_COLUMN:
        return list(map(work, items))
    with ThreadPoolExecutor(min(4, pa.cpu_count())) as pool:
        return list(pool.map(work, items))

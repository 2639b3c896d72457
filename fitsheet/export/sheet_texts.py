"""Between a text file's cells and a workbook's, changing as little as each format allows."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet.data.values import to_dates
from fitsheet.export.table_files import as_texts, inert
from fitsheet.export.xlsx_cells import CellColumn

MOST_DIGITS = 15  # a spreadsheet keeps no more
LAST_DAY = 2_958_465  # 31 December 9999
# An equals sign, or a sign that leads to a call or to another sheet or program. +44 20 7946 is neither.
_RUNS = r"(?s)(^|;)[\s\"]*([=＝]|[+\-@＋－＠].*([A-Za-z][\w.]*\s*\(|[|!]))"


def harmless(texts: pa.Array) -> pa.Array:
    """A text file's own cells go back as they came, unless a spreadsheet would run them."""
    runs = pc.match_substring_regex(texts, _RUNS)
    guarded = as_texts([inert(text) for text in texts.filter(runs).to_pylist()])
    return pc.replace_with_mask(texts, runs, guarded) if len(guarded) else texts


def plain_numbers(texts: pa.Array, decimal: str) -> CellColumn:
    """1.10 becomes 1.1 in the format 0.00. What a format could not show again, as 007, stays text."""
    is_plain = pc.and_(
        pc.match_substring_regex(texts, rf"^-?(0|[1-9]\d*)([{decimal}]\d+)?$"),
        pc.less_equal(pc.binary_length(texts), MOST_DIGITS),
    )
    digits = pc.replace_substring(pc.if_else(is_plain, texts, None), ",", ".")
    mark = pc.find_substring(digits, ".").fill_null(-1).to_numpy()
    places = np.where(mark < 0, 0, pc.binary_length(texts).to_numpy() - mark - 1)
    whole = np.where(places + pc.binary_length(texts).to_numpy() > 10, 1, 0)  # or it shows as 1E+11
    codes = pd.Index(["", "0", *("0." + "0" * n for n in range(1, MOST_DIGITS))])
    formats = pd.Categorical.from_codes(np.where(places, places + 1, whole), codes)
    numbers = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return CellColumn(numbers, texts, formats.remove_unused_categories())


def shown_texts(cells: CellColumn, decimal: str) -> pa.Array:
    """Numbers in full; dates, times and percentages as what their formats say they are."""
    texts = np.array(cells.texts.to_pylist(), object)
    for place, code in enumerate(cells.formats.categories):
        rows = np.flatnonzero((cells.formats.codes == place) & ~np.isnan(cells.numbers))
        texts[rows] = _numbers_as_text(cells.numbers[rows], code, decimal)
    if cells.is_boolean is not None:
        texts[cells.is_boolean] = np.where(cells.numbers[cells.is_boolean], "TRUE", "FALSE")
    return as_texts(texts)


def _numbers_as_text(numbers: np.ndarray, code: str, decimal: str) -> list[str]:
    letters = re.sub(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]', "", code.lower())
    is_time = bool(re.search("[hs]", letters))
    if (
        re.search("[dy]" if is_time else "[dmy]", letters)
        and ((numbers >= 0) & (numbers <= LAST_DAY)).all()
    ):
        return [str(moment).removesuffix(" 00:00:00") for moment in to_dates(numbers)]
    if is_time:
        times = (divmod(round(abs(days) * 86_400, 3), 60) for days in numbers.tolist())
        return [
            f"{'-' * bool(days < 0)}{m // 60:.0f}:{m % 60:02.0f}:{s:06.3f}".removesuffix(
                ".000"
            ).replace(".", decimal)
            for days, (m, s) in zip(numbers, times, strict=True)
        ]
    factor, sign = (100, "%") if "%" in letters else (1, "")
    return [f"{value * factor:.15g}".replace(".", decimal) + sign for value in numbers.tolist()]

"""Columns that name rows instead of measuring them, and rows that repeat but for such a name."""

import re

import numpy as np
import pandas as pd

from fitsheet.tables import Table
from mlcore.types import Ints

_ID_NAME = re.compile(
    r"(^|[\s_.-])(id|uid|pid|no|nr|number|key|index|idx)\.?$|^id[\s_.-]"
    r"|^(#|row|rownames|row_?id|serial|unnamed.*)$",
    re.IGNORECASE,
)
# Narrower: "floor number", "body mass index" and "household" repeat too, but are amounts.
_GROUP_NAME = re.compile(
    r"(^|[\s_.-])(id|uid|pid)$|^id[\s_.-]"
    r"|^(customer|client|patient|subject|participant)$"
    r"|^(customer|client|patient|subject|participant|account|household)[\s_.-]*(no|nr|number|code|#)\.?$",
    re.IGNORECASE,
)


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", name)


def is_id_name(name: str) -> bool:
    return bool(_ID_NAME.search(_spaced(name)))


def names_a_group(name: str) -> bool:
    return bool(_GROUP_NAME.search(_spaced(name)))


def copy_marks(table: Table) -> Ints | None:
    """A number for each row, equal for rows that repeat; None where repeats come by chance."""
    frame = table.frame[[name for name in table.columns if not is_id_name(name)]]
    # The chance that two rows agree in every column, were the columns unrelated. Related columns
    # agree more often, hence the margin of a thousand.
    chance = 1.0
    for _, column in frame.iloc[:3_000].items():
        shares = np.bincount(pd.factorize(column)[0] + 1) / len(column)
        chance *= float(shares @ shares)
    if frame.shape[1] < 3 or chance * len(frame) > 1e-3:
        return None
    marks: Ints = pd.util.hash_pandas_object(frame, index=False).to_numpy()
    return marks

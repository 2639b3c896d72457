"""The installed plotly.js, cut down to the flat charts. Its maps and 3D take a browser a second to start."""

import re
from functools import cache

from plotly.offline import get_plotlyjs

FLAT_TRACES = ("scatter", "bar", "box", "heatmap", "contour")
# The bundle is a list of modules, each after those that it needs. The last one registers every trace.
_INDEX = re.compile(
    r"var [\w$]+=[\w$]+\(\([\w$,]+\)=>\{var [\w$]+=[\w$]+\(\);[\w$]+\.register\(\[((?:[\w$]+\(\),?)+)\]"
)
_TAIL = 10_000  # characters, which hold that module and the licences


@cache
def flat_plotly() -> str:
    """Whole, if it is not laid out as expected."""
    whole: str = get_plotlyjs()
    places = [whole.find(f'moduleType:"trace",name:"{name}"') for name in FLAT_TRACES]
    index = _INDEX.search(whole, len(whole) - _TAIL)
    if index is None or min(places) < 0:
        return whole
    calls = index[1].split(",")
    starts = (whole.find(f"var {call.removesuffix('()')}=") for call in calls)
    count, start = next((at, start) for at, start in enumerate(starts, 1) if start > max(places))
    modules = whole[: whole.index("});", start)] + "});"
    return modules + whole[index.start() :].replace(index[1], ",".join(calls[:count]), 1)

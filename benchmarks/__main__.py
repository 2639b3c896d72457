"""`make bench`: every benchmark, or those named, as Markdown tables."""

import argparse
from collections.abc import Callable

from benchmarks import browser, classroom, reading, training, waits, writing
from benchmarks.timing import print_race, print_table

PARTS: dict[str, Callable[[], None]] = {
    "training": lambda: print_race(training.rows()),
    "memory": lambda: print_table(("Job", "Peak memory / model matrix"), training.memory()),
    "reading": lambda: print_race(reading.rows()),
    "writing": lambda: print_race(writing.rows()),
    "waits": lambda: print_race(waits.rows()),
    "redraw": lambda: print_race(browser.rows()),
    "film": lambda: print_table(("Live training", "Updates a second"), browser.frame_rates()),
    "size": lambda: print_table(("Job", "500 rows", "500,000 rows", "Ratio"), browser.by_size()),
    "classroom": lambda: print_table(classroom.HEADINGS, classroom.rows()),
}

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}")
chosen = parser.parse_args().parts or PARTS
if unknown := set(chosen) - set(PARTS):
    parser.error(f"there is no benchmark named {', '.join(unknown)}")
for part in chosen:
    PARTS[part]()

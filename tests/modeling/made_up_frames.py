"""Small seeded tables, and ways to read a run's notes."""

import io

import numpy as np
import pandas as pd

from fitsheet import read_table

INPUTS = ("size", "age", "town")


def houses(m=200, classes=0, blanks=False, seed=0):
    """`y` depends on two numbers and a category. It is a number, or one of a few classes."""
    rng = np.random.default_rng(seed)
    size, age, town = rng.normal(120, 30, m), rng.uniform(0, 50, m), rng.integers(3, size=m)
    y = 0.03 * size - 0.002 * (age - 20) ** 2 + 0.6 * town + rng.normal(size=m) + 5
    if classes:
        y = np.array(list("abcd"))[pd.qcut(y, classes, labels=False)]
    names = np.array(["east", "north", "west"])[town]
    frame = pd.DataFrame({"size": size, "age": age, "town": names, "y": y})
    if blanks:
        frame[["size", "town"]] = frame[["size", "town"]].mask(rng.random((m, 2)) < 0.15)
    return frame


def xy(x, y):
    return pd.DataFrame({"x": x, "y": y})


def csv(text):
    """A table from text in which " / " separates the rows."""
    return read_table(io.BytesIO(text.replace(" / ", "\n").encode()))


def said(run, level=None):
    return " ".join(str(note) for note in run.notes if level in (None, note.level))


def estimates(run):
    return run.model.coefficients()["estimate"].to_dict()

"""Models of every kind, each with new rows that probe it."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from fitsheet import Derived, Descent, Model, Spec, best_fit, read_table, train
from fitsheet.data.inputs import OPERATIONS

MARKUP = "**a** <b>x</b> ![i](u) %{x}"
LONG = "long " * 60
AWKWARD = (
    *("a*", "ab", "a?", "~a", "<5", ">=5", "02134", "2134", "1", "1.5", 'say "hi"', "=1+1"),
    *("<r>x</r>", "1-2", "Ünï", LONG + "A", LONG + "B"),
)


@dataclass(frozen=True)
class Case:
    model: Model
    new: pd.DataFrame


@cache
def rows():
    rng, m = np.random.default_rng(1), 400
    frame = pd.DataFrame(
        {
            "x": rng.normal(50, 10, m),
            "z": rng.uniform(1, 9, m),
            "flag": rng.integers(0, 2, m).astype(float),
            "year": rng.integers(1990, 2025, m).astype(float),
            "stamp": 1.7e12 + rng.uniform(0, 1e3, m).round(),
            "day": pd.Timestamp("2019-01-01") + pd.to_timedelta(rng.integers(0, 1500, m), "D"),
            "colour": rng.choice(["Red", "dark blue", "green"], m),
            "member": rng.choice(["yes", "no"], m),
            "shop": [*rng.choice(["north", "south", None], m - 4), "r1", "r2", "r3", "r4"],
            "odd": rng.choice(AWKWARD, m),
            "many": rng.choice([f"town {n}" for n in range(45)], m),
            MARKUP: rng.choice(["=1+1", "http://a.example", "@b"], m),
        }
    )
    frame["cased"] = pd.Categorical(np.where(frame.flag, "a", "A"))
    signal = (frame.x - 50) / 10 + (frame.z - 5) ** 2 / 6 + (frame.colour == "Red")
    frame["y"] = 30 + 3 * signal + np.sin(frame.year / 4) + rng.normal(0, 1, m)
    noisy = signal + rng.normal(0, 1, m)
    frame["passed"] = np.where(noisy > 1, "pass", "fail")
    frame["bought"] = (noisy > 1).astype(float)
    frame["grade"] = np.array(["=1+1", "b*", "c"])[np.digitize(noisy, [0.5, 2])]
    return frame


def _case(target, inputs, probes=None, **choices):
    """Each probe is the first row with one cell changed."""
    model = train(rows(), Spec(target, inputs, missing="fill", **choices), holdout=0).model
    usual = rows()[list(model.columns)].head(4).to_dict("records")
    odd = [usual[0] | {name: v} for name, values in (probes or {}).items() for v in values]
    return Case(model, pd.DataFrame([*usual, *odd], dtype=object))


def _best(y, inputs, outcome, shape=None):
    """The recommended model of a target worked out from the rows and some noise."""
    frame = rows()[list(inputs)].assign(target=y(rows(), np.random.default_rng(3).normal(size=400)))
    model = best_fit(frame, "target", inputs, holdout=0).but(shape=shape).model
    assert model.outcome.kind == outcome
    usual = frame[list(inputs)].head(12).to_dict("records")
    probes = {"x": [1e7, -1e7, None], "z": [0, -4, 30], "colour": ["purple", None]}
    odd = [usual[0] | {name: v} for name in inputs for v in probes.get(name, ())]
    return Case(model, pd.DataFrame([*usual, *odd], dtype=object))


def _tangled(r, noise):
    corner = (r.x > 55) & (r.z > 5) & (r.colour != "Red")
    return np.sin(r.z) * (r.x - 50) / 8 + (r.colour == "Red") * r.z / 3 + 3 * corner + noise / 5


def _derived():
    columns = {("number", "number"): ("x", "z"), ("number",): ("z",), ("date",): ("day",)}
    inputs = tuple(Derived(name, columns[op.takes]) for name, op in OPERATIONS.items())
    days = [None, *pd.date_range("2023-12-29 18:00", periods=7), pd.Timestamp("1987-06-05")]
    return _case("y", inputs, {"z": [0, -4, None], "day": days}, lam=0.1)


def _as_written():
    lines = (
        f"{['02134', '10001', '00501'][n % 3]},{['NA', 'EU'][n % 2]},"
        f"{['-', -999, n, n * n, 3][n % 5]},{n % 7}%,{n + n % 3}"
        for n in range(60)
    )
    content = "\n".join(["zip,region,depth,rate,y", *lines]).encode()
    table = read_table(content, dash_is_zero=True, placeholder_is_blank=True)
    model = train(table, Spec("y", ("zip", "region", "depth", "rate"), missing="fill"), 0).model
    new = [["02134", "NA", 4, 0.03], [2134, "EU", "-", 0.01], [501, "NA", -999, 0.02]]
    return Case(model, pd.DataFrame(new, columns=list(model.columns), dtype=object))


def _survey():
    rng, scale = np.random.default_rng(4), ["Never", "Rarely", "Sometimes", "Often"]
    frame = pd.DataFrame(
        {
            "exercise": rng.choice(scale, 80),
            "uses": [
                ";".join(rng.permutation(["Gym", "Pool, sauna", "Bar"])[: n % 4]) for n in range(80)
            ],
            "years": rng.choice(["0-1", "2-5", "6-9"], 80),
            "Email": rng.choice(["Email", None], 80),
            "score": rng.choice([1, 2, 3, 99], 80),
            "y": rng.normal(size=80),
        }
    )
    table = read_table(frame.to_csv(index=False).encode())
    model = train(table, Spec("y", tuple(table.columns)[:-1], missing="fill"), 0).model
    new = frame.head(8).drop(columns="y").astype(object)
    new.loc[0], new.loc[1, "exercise"] = [" often", "bar, GYM", "2-5", "x", 2], "Unheard of"
    return Case(model, new.where(new.notna(), None))


def _blanks():
    frame = rows().assign(w=lambda f: f.x + f.z + 5 * (f.colour == "Red") + f.flag)
    gaps = np.random.default_rng(3).random((len(frame), 3)) < 0.2
    frame[["x", "w", "day"]] = frame[["x", "w", "day"]].mask(gaps)
    inputs = ("x", "w", "z", "day", "colour", "shop", Derived("blank", ("x",)))
    model = train(frame, Spec("y", inputs), holdout=0).model
    new = frame[list(model.columns)].head(30).astype(object)
    new.loc[:5, ["x", "w"]], new.loc[3:8, "z"], new.loc[4, "colour"] = None, None, "purple"
    return Case(model, new.where(new.notna(), None))


def _wide():
    rng = np.random.default_rng(2)
    frame = pd.DataFrame(rng.normal(size=(80, 44))).add_prefix("v")
    spec = Spec("v43", tuple(frame.columns[:43]), degree=2, lam=1)
    with threadpool_limits(1):  # on a busy machine, threads that wait for each other take seconds
        model = train(frame, spec, holdout=0).model
    return Case(model, frame.iloc[:2, :43].astype(object))


def _forecast():
    """Two shops by year and month, with a price for the months ahead."""
    rng, months = np.random.default_rng(5), pd.date_range("2021-01-01", periods=40, freq="MS")
    dates = pd.DataFrame({"year": months.year, "month": months.strftime("%b")})
    frame = dates.merge(pd.DataFrame({"shop": ["north", "south"]}), how="cross")
    frame["price"] = rng.uniform(4, 6, 80).round(1)
    frame["y"] = np.tile([90, 200], 40) * np.exp(
        frame.index / 99 - frame.price / 4 + rng.normal(0, 0.02, 80)
    )
    frame.loc[72:, "y"] = np.nan
    model = best_fit(frame, "y").model
    return Case(model, frame[list(model.columns)].tail(12).reset_index(drop=True).astype(object))


def _known_groups():
    who = np.arange(400) % 40 + 101
    frame = rows()[["x", "z"]].assign(Student=who, y=rows().y + 20 * np.sin(who**2))
    model = best_fit(frame, "y").model
    new = frame[list(model.columns)].head(5).astype(object)
    new.loc[3:, "Student"] = [999, None]
    return Case(model, new)


_FAR = {"x": [1e7, -1e7, None]}
_MAKERS = {
    "linear": lambda: _case(
        "y", ("x", "z", "flag", "stamp"), {"x": [None, "abc", " ", "42", 0, 500]}
    ),
    "categorical": lambda: _case(
        "y",
        ("colour", "x", "shop", "member"),
        {
            "colour": ["RED", "  Dark   Blue ", "dark\xa0blue", "purple", "*", None, 7],
            "shop": ["r1", "unheard of", None, "N/A", "north"],
            "member": ["Y", True, False],
        },
        baselines=(("colour", "green"),),
    ),
    "awkward levels": lambda: _case(
        "y", ("odd", MARKUP), {"odd": [*AWKWARD, 1, 1.5, "A*", "a", "3", LONG + "C"]}
    ),
    "many levels": lambda: _case("y", ("many",), {"many": [f"town {n}" for n in range(0, 50, 3)]}),
    "levels by case": lambda: _case("y", ("cased",), {"cased": ["a", "A", "b"]}),
    "as written": _as_written,
    "derived": _derived,
    "blanks": _blanks,
    "known groups": _known_groups,
    "survey": _survey,
    "dates": lambda: _case(
        "y", ("day", "z"), {"day": [None, pd.Timestamp("2031-05-06")]}, degree=3
    ),
    "log target": lambda: _case("y", ("x", "colour"), {"x": [1e7, None]}, log_target=True),
    "years": lambda: _case("y", ("year",), {"year": range(1988, 2028, 3)}, degree=6),
    "interactions": lambda: _case(
        "y", ("x", "colour", "year", "flag"), _FAR, degree=3, lam=0.5, scaling="minmax"
    ),
    "descent": lambda: _case(
        "y", ("x", "z"), solver=Descent(epochs=5), interactions=False, degree=2
    ),
    "logistic": lambda: _case("passed", ("x", "z", "colour"), _FAR, positive="fail", threshold=0.3),
    "numbered classes": lambda: _case("bought", ("x", "z"), degree=2),
    "above": lambda: _case("y", ("x",), above=33, positive="33 or less"),
    "three classes": lambda: _case("grade", ("x", "z", MARKUP), _FAR, degree=2, lam=0.1),
    "wide": _wide,
    "forecast": _forecast,
    "best": lambda: _best(_tangled, ("x", "z", "colour"), "number"),
    "best of classes": lambda: _best(
        lambda r, e: np.array(list("abc"))[np.digitize(_tangled(r, e), [0, 1.5])],
        ("x", "z", "colour"),
        "classes",
    ),
    "best, multiplied": lambda: _best(
        lambda r, e: np.exp(r.x / 10 + np.sin(r.z) + e / 9), ("x", "z"), "multiplied"
    ),
    "best, softened": lambda: _best(
        lambda r, e: np.logaddexp(0, (r.x - 50) / 5 + r.z / 2 - 2 + e / 20), ("x", "z"), "softened"
    ),
    "best share": lambda: _best(
        lambda r, e: 100 / (1 + np.exp(r.z - r.x / 10 + e / 3)), ("x", "z"), "share"
    ),
    "s-curve": lambda: _best(lambda r, e: 9 + 70 / (1 + (4 / r.z) ** 5) + e, ("z",), "bounded"),
    "power": lambda: _best(lambda r, e: 30 * r.z**0.6 + e, ("z",), "multiplied", "power"),
}
KINDS = tuple(_MAKERS)


@cache
def case(kind):
    return _MAKERS[kind]()

"""A seeded walk over pages and controls never raises. WALK_STEPS and WALK_SEED make it longer."""

import os
import random

import pandas as pd
import pytest
from visitor import NASTY, Visitor, shop

from fitsheet.examples import EXAMPLES
from fitsheet.ui.shell import PAGES

STEPS, SEED = int(os.environ.get("WALK_STEPS", 25)), os.environ.get("WALK_SEED", "0")
AWKWARD = {
    "three rows": pd.DataFrame({"x": [1, 2, 4], "y": [2.0, 3.5, 9.0]}),
    "one column": pd.DataFrame({"only": range(12)}),
    "all text": pd.DataFrame({"a": list("xyz") * 6, "b": list("pq") * 9, "c": list("uuv") * 6}),
    "constant target": pd.DataFrame({"x": range(40), "z": [1, 5] * 20, "y": 7}),
    "dates and blanks": shop(70)
    .assign(day=pd.date_range("2020-01-01", periods=70), tiny=lambda f: f["spend"] ** 3 * 1e-12)
    .mask(lambda f: (f.index.to_numpy()[:, None] * 7 + range(7)) % 23 == 0)
    .rename(columns={"staff": NASTY}),
}


def moves(visitor, rng):
    app = visitor.app
    boxes = [box for box in app.selectbox if box.label != "Or try an example" and box.options]
    yield lambda: visitor.go(rng.choice(list(PAGES)))
    yield lambda: visitor.go(rng.choice(list(PAGES)))
    if app.tabs:
        yield lambda: visitor.open(f"{visitor.session.page}-tabs", rng.choice(app.tabs).label)
        yield lambda: visitor.open(f"{visitor.session.page}-tabs", rng.choice(app.tabs).label)
    for group in (boxes, boxes, [box for box in app.main.selectbox if box in boxes]):
        if group:
            yield lambda g=group: (box := rng.choice(g)).select_index(
                rng.randrange(len(box.options))
            )
    if sliders := [slider for slider in app.select_slider if slider.key]:
        yield lambda: (slider := rng.choice(sliders)).set_value(
            stop_of(slider, rng.choice(slider.options))
        )
    if buttons := [button for button in app.button if not button.disabled]:
        yield lambda: rng.choice(buttons).click()
    if app.toggle:
        yield lambda: (toggle := rng.choice(app.toggle)).set_value(not toggle.value)
    if app.segmented_control:
        yield lambda: (views := app.segmented_control[0]).set_value(rng.choice(views.options))
    if app.number_input:
        yield lambda: rng.choice(app.number_input).increment()
    if app.sidebar.multiselect and (options := (inputs := app.sidebar.multiselect[0]).options):
        yield lambda: inputs.set_value(rng.sample(options, rng.randint(1, min(len(options), 4))))


def stop_of(slider, label):
    if label[0] in "×÷":
        size = float(label[2:].replace(",", ""))
        return size if label[0] == "×" else 1 / size
    return type(slider.value or 0.0)(label) if "%" not in label else float(label[:-1]) / 100


@pytest.mark.parametrize(
    "table", [*(key for key in EXAMPLES if key not in ("fuel", "survey")), *AWKWARD]
)
def test_no_step_raises(table):
    rng, visitor = random.Random(SEED + table), Visitor().open("more", True)
    if table in EXAMPLES:
        visitor.set("example", EXAMPLES[table].title)
    else:
        visitor.upload(AWKWARD[table])
    for _ in range(STEPS):
        rng.choice(list(moves(visitor, rng)))()
        shown = visitor.run().text  # which fails on an exception or a reported fault
        assert shown or visitor.errors
        assert not {"nan", "inf", "nan%", "None"} & set(shown.replace(".", " ").split())

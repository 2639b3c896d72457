"""Models pinned from any page, compared with the best fit on the same unseen rows."""

from itertools import compress

import pandas as pd
import streamlit as st

from fitsheet.analysis import Analysis, fits, overfitting
from fitsheet.analysis.recommendation import recommendation
from fitsheet.data.spec import Spec
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.plan import MOST_PINS, Setup
from fitsheet.present.sentences.answers import spec_name
from fitsheet.present.sentences.races import SCALING_NAMES
from fitsheet.present.sentences.verdicts import rival_remarks
from fitsheet.teach.training import Run
from fitsheet.ui import controls, text
from fitsheet.ui.session import session
from fitsheet.ui.shell import script
from fitsheet.words import listed


def pin_button(analysis: Analysis, run: Run) -> None:
    setup = fits.setup_of(run).but(descent=None)
    pinned = setup in analysis.plan.pins
    controls.button(
        "Pinned" if pinned else "Pin",
        _set_pinned,
        setup,
        True,
        icon=":material/push_pin:",
        disabled=pinned,
        key="pin",
        help="Keep this model to compare with others, on the Overfitting page.",
    )


def _set_pinned(setup: Setup, pinned: bool) -> None:
    others = [pin for pin in session().analysis.decided.pins if pin != setup]
    session().choose(pins=(*others, *[setup] * pinned)[-MOST_PINS:])


def use_button(setup: Setup | None, label: str = "Use this model", key: str = "use") -> None:
    """With no setup, the best fit."""
    if st.button(label, key, type="secondary" if setup else "primary"):
        session().choose(in_use=setup, model_file=None)
        st.switch_page(script("predict"))


def _names(specs: list[Spec], outcome: Outcome) -> list[str]:
    """A setting is named only where the models differ in it."""
    settings = [
        (
            f"{'with' if spec.interactions else 'no'} products" * (spec.degree > 1),
            f"scaling: {SCALING_NAMES[spec.scaling]}",
            "on a log scale" * spec.log_target,
        )
        for spec in specs
    ]
    telling = [
        len({row[0] for row in settings} - {""}) > 1,
        len({row[1] for row in settings}) > 1,
        True,
    ]
    return [
        f"Pin {place}: "
        + ", ".join([spec_name(spec, outcome), *filter(None, compress(said, telling))])
        for place, (spec, said) in enumerate(zip(specs, settings, strict=True), 1)
    ]


def comparison(analysis: Analysis) -> None:
    pins, outcome = analysis.plan.pins, recommendation(analysis).run.model.outcome
    if not pins:
        elsewhere = any(plan.pins for plan in analysis.plan.other_targets)
        text.sentence(
            "Press “Pin” on Linear, Polynomial or Logistic to compare that model with the best fit here."
            + " Your earlier pins belong to another target, and return with it." * elsewhere
        )
        return
    found = overfitting.rivals(analysis)
    specs = [fits.spec_of(analysis, pin) for pin in pins]
    columns = {
        "Model": ["The best fit", *_names(specs, outcome)],
        "Inputs": [listed(inputs, 4) for inputs in (analysis.inputs, *(p.inputs for p in pins))],
        f"Unseen {outcome.error_name}": [outcome.error_text(error) for error in found.errors],
        "Difference": rival_remarks(found.losses),
    }
    st.dataframe(pd.DataFrame(columns), hide_index=True, alt="Pinned models and their errors")
    with controls.toolbar():
        for place, pin in enumerate(pins, 1):
            with st.container(horizontal=True, width="content", gap="xsmall"):
                use_button(pin, f"Use pin {place}", f"use-{place}")
                controls.button(
                    "Remove", _set_pinned, pin, False, key=f"unpin-{place}", type="tertiary"
                )

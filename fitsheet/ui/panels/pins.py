"""Models pinned from any page, compared on the same folds and held-out rows."""

from itertools import compress

import pandas as pd
import streamlit as st

from fitsheet.analysis import Analysis, fits, overfitting
from fitsheet.data.spec import Spec
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.plan import MOST_PINS, Setup
from fitsheet.present.sentences.answers import spec_name
from fitsheet.present.sentences.races import SCALING_NAMES
from fitsheet.present.sentences.verdicts import rival_remarks
from fitsheet.teach.comparing import Study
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
        f"{f'Pin {place}' if place else 'Recommended'}: "
        + ", ".join([spec_name(spec, outcome), *filter(None, compress(said, telling))])
        for place, (spec, said) in enumerate(zip(specs, settings, strict=True))
    ]


def comparison(analysis: Analysis, study: Study) -> None:
    pins, outcome = analysis.plan.pins, study.outcome
    if not pins:
        elsewhere = any(plan.pins for plan in analysis.plan.other_targets)
        text.sentence(
            "Press “Pin” on any page to compare that model with the recommended one here."
            + " Your earlier pins belong to another target, and return with it." * elsewhere
        )
        return
    found = overfitting.rivals(analysis)
    columns = {
        "Model": _names(found.specs, outcome),
        "Inputs": [listed(spec.inputs or (), 4) for spec in found.specs],
        "Cross-validated": [outcome.error_text(e) for e in outcome.error(found.losses.means)],
        "Held out": ["" if e is None else outcome.error_text(e) for e in found.holdout_errors],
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
    text.note(
        f"Errors are {'log loss' if outcome.target.classes else 'the typical miss'} of each exact fit. "
        "Blanks are filled here, so that every model faces the same rows."
    )

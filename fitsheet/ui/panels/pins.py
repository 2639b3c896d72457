"""Models pinned from any page, compared on the same folds and held-out rows."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from fitsheet.evaluate.cross_validation import Progress
from fitsheet.evaluate.remedies import rival_losses
from fitsheet.model.spec import Spec
from fitsheet.present.sentences.answers import capital, spec_name
from fitsheet.present.sentences.units import error_text
from fitsheet.present.sentences.verdicts import rival_remarks
from fitsheet.teach.comparing import Study
from fitsheet.teach.training import Run, train_on
from fitsheet.ui import controls, text
from fitsheet.ui.desk import Desk
from fitsheet.words import listed

MOST_PINS = 8


def _pinned(desk: Desk) -> list[Spec]:
    """Pins are filed under their target and split, so only comparable ones ever meet."""
    return desk.visitor.pins.setdefault(desk.rows_key, [])


def pin_button(desk: Desk, run: Run) -> None:
    pins, spec = _pinned(desk), replace(run.model.spec, solver=None, threshold=0.5)

    def pin() -> None:
        pins[:] = [*pins, spec][-MOST_PINS:]

    label, hint = (
        "Pinned" if spec in pins else "Pin",
        "Keep this model to compare with others, on the Overfitting page.",
    )
    controls.button(
        label, pin, icon=":material/push_pin:", disabled=spec in pins, key="pin", help=hint
    )


def comparison(desk: Desk, study: Study) -> None:
    pins, target = _pinned(desk), desk.dataset.target
    if not pins:
        elsewhere = any(desk.visitor.pins.values())
        text.sentence(
            "Press “Pin” on any page to compare that model with the recommended one here."
            + " Your earlier pins belong to another target or split, and return with it."
            * elsewhere
        )
        return
    specs = tuple(dict.fromkeys([study.best, *pins]))

    def compare(progress: Progress) -> pd.DataFrame:
        losses, datasets = rival_losses(desk.rows, specs, progress)
        held = [
            train_on(dataset, spec).model.record.holdout_error
            for dataset, spec in zip(datasets, specs, strict=True)
        ]
        names = [
            capital(spec_name(spec, bool(target.classes))) + ", on a log scale" * spec.log_target
            for spec in specs
        ]
        return pd.DataFrame(
            {
                "Model": [f"Recommended: {names[0].lower()}", *names[1:]],
                "Inputs": [listed(spec.inputs or (), 4) for spec in specs],
                "Cross-validated": [
                    error_text(error, target) for error in target.error(losses.means)
                ],
                "Held out": ["" if error is None else error_text(error, target) for error in held],
                "Difference": rival_remarks(losses),
            }
        )

    if (table := desk.job("rivals", specs, "Comparing models", compare)) is not None:
        st.dataframe(table, hide_index=True, alt="Pinned models and their errors")
        with controls.toolbar():
            measure = "log loss" if target.classes else "the typical miss"
            text.note(
                f"Errors are {measure} of each exact fit. Blanks are filled here, "
                "so that every model faces the same rows."
            )
            controls.button("Clear pins", pins.clear)

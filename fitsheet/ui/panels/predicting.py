"""Which model predicts, and the things that it can be used for."""

import streamlit as st

from fitsheet.analysis import Analysis, fits, forecasts
from fitsheet.analysis.goal_seek import solvable
from fitsheet.analysis.in_use import InUse, in_use
from fitsheet.analysis.new_files import blank_targets
from fitsheet.analysis.recommendation import recommendation
from fitsheet.analysis.upload import Upload
from fitsheet.model.file.load import load_model
from fitsheet.present.sentences.forecasts import about_the_model, track_record
from fitsheet.present.sentences.predictions import in_use_words, loaded_words
from fitsheet.ui import controls, text
from fitsheet.ui.panels import acting, downloads, goal_seek, many_rows, one_row
from fitsheet.ui.panels.source import uploader
from fitsheet.ui.session import session


def model_in_use(analysis: Analysis) -> InUse:
    """Says which model this is, with a way back to the best fit."""
    use, chosen, doubt = in_use(analysis), analysis.plan.in_use, ""
    loaded = analysis.plan.model_file is not None
    if loaded:
        said = loaded_words(use.model)
    elif use.run is None:
        source, record = forecasts.series(analysis), forecasts.record(analysis)
        said = f"{about_the_model(source)} {track_record(source, record)}"
    else:
        known = "" if chosen else recommendation(analysis).known
        said = in_use_words(use.model, fits.assessment(analysis, use.run), bool(chosen), known)
        if not chosen and not analysis.beats_guessing:
            doubt = recommendation(analysis).verdict.headline
    with controls.toolbar():
        with st.container(key="in-use"):
            text.sentence(said)
            if doubt:
                but = " except for known ones" * bool(recommendation(analysis).known)
                text.warning(f"{doubt} Do not rely on these predictions{but}.")
        if loaded:
            controls.choice_button("Use my table's model", "unload", model_file=None)
        elif chosen:
            controls.choice_button("Use the best fit", "use-best", in_use=None)
    return use


def uses(analysis: Analysis, use: InUse) -> None:
    """A tab for each use that applies to this model."""
    many = "Predict the blank rows" if len(blank_targets(analysis)) else "Predict a file"
    panels = {"Type values": one_row.type_values, many: many_rows.predict_many}
    if len(use.model.target.classes) == 2:
        panels["Whom to act on"] = acting.whom_to_act_on
    if (use.run or analysis.plan.model_file) and solvable(analysis):
        panels["Goal seek"] = goal_seek.goal_seek
    panels["Take it to Excel"] = downloads.downloads
    controls.tabs("predict-tabs", panels, analysis, use)


def load_saved() -> None:
    def take(upload: Upload) -> None:
        session().choose(model_file=load_model(upload.content).to_json())

    with st.popover("Open a saved model", icon=":material/folder_open:"):
        uploader("A model file saved from Fitsheet (.json)", "model", take)

"""Getting a table in: an upload, pasted cells, or an example."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from fitsheet.analysis.examples import example_titles
from fitsheet.analysis.upload import Upload
from fitsheet.examples import EXAMPLES
from fitsheet.limits import limits
from fitsheet.ui import controls, guard, text
from fitsheet.ui.session import session
from fitsheet.ui.shell import script

OWN = " own"  # among the examples' keys, which never start with a space
PRIVACY = (
    "Your file goes only to the computer that runs Fitsheet (your own, if you started it yourself), "
    "which stores no copy and drops it within two minutes of your leaving. This tab keeps it through "
    "a refresh, until you close the tab or start afresh."
)


def uploader(
    label: str, key: str, take: Callable[[Upload], object], beside: str = "", **more: Any
) -> None:
    """Hands the file over once, and stands empty again for the next."""
    turn = st.session_state.setdefault(f"{key}-turn", 0)

    def received() -> None:
        if isinstance(upload := st.session_state.get(f"{key}-{turn}"), UploadedFile):
            st.session_state[f"{key}-turn"] += 1
            # Streamlit would keep every upload until the session ends. Its chat input frees them so.
            context = get_script_run_ctx()
            if context and isinstance(
                files := context.uploaded_file_mgr, MemoryUploadedFileManager
            ):
                files.remove_file(context.session_id, upload.file_id)
            take(Upload(upload.name, upload.getvalue()))

    most = limits().file_megabytes
    st.file_uploader(
        label,
        key=f"{key}-{turn}",
        on_change=guard.guarded(received, beside=beside),
        max_upload_size=most,
        **more,
    )


def welcome() -> None:
    """The first screen."""
    with st.container(key="welcome"):
        st.title("Find what drives a number, and predict it", anchor=False)
        text.sentence(
            "Fitsheet finds the formula that fits your spreadsheet best, tests it on rows it has "
            "not seen, and hands it back as an Excel workbook or a report."
        )
        _own_table()
        with controls.toolbar():
            _paste()
            text.note(PRIVACY)
        st.subheader("Or start from a question", anchor=False)
        with st.container(horizontal=True, key="questions"):
            for key, example in EXAMPLES.items():
                label = f"**{example.title}** {example.teaser}"
                if example.teaser and st.button(label, f"question-{key}"):
                    session().open_example(key, picked=True)
                    st.switch_page(script("best"))
        with st.container(horizontal=True, vertical_alignment="center"):
            _examples(None, width=320, label_visibility="collapsed")
            st.page_link(
                script("linear"),
                label="Learning regression? Watch a line being trained",
                icon=":material/play_circle:",
            )


def change_table() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", key="change-table"):
        _own_table(help=PRIVACY)
        _paste()
        _examples(session().example or OWN, width=290)


def _own_table(**more: Any) -> None:
    label = "Upload a spreadsheet (Excel, CSV, TSV, TXT or ODS) or a saved analysis"
    uploader(label, "upload", session().open_upload, **more)


def _examples(shown: str | None, **more: Any) -> None:
    visitor = session()
    titles: dict[str | None, str] = {} if shown else {None: "All examples"}
    titles |= example_titles().items()
    if own := visitor.own_work():
        titles[OWN] = f"Your own: {own.work.name}"

    def chosen(key: str | None) -> None:
        if key == OWN:
            visitor.resume()
        elif key:
            visitor.open_example(key, picked=True)

    controls.select("Or try an example", "example", titles, shown, chosen, **more)


def _paste() -> None:
    visitor = session()
    with (
        # A new table makes a new popover, which starts closed.
        st.popover("Paste cells", icon=":material/content_paste:", key=f"paste-{visitor.tables}"),
        st.form(f"paste-form-{visitor.tables}", border=False),
    ):
        st.text_area(
            "Copy the cells in your spreadsheet, with their headings, and paste them here",
            key=(pasted := f"pasted-{visitor.tables}"),
            height=160,
        )
        paste = guard.guarded(
            lambda: visitor.open_upload(Upload("Pasted cells", st.session_state[pasted].encode())),
            beside="paste",
        )
        guard.show_trouble("paste")
        st.form_submit_button("Use these cells", on_click=paste, type="primary")

"""Getting a table in: an upload, pasted cells, or an example."""

from collections.abc import Callable

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from fitsheet.analysis import Analysis
from fitsheet.analysis.examples import example_titles
from fitsheet.analysis.upload import Upload
from fitsheet.limits import limits
from fitsheet.ui import controls, guard, text
from fitsheet.ui.session import session

PRIVACY = (
    "Your file goes only to the computer that runs Fitsheet (your own, if you started it yourself), "
    "which stores no copy and drops it within two minutes of your leaving. This tab keeps it through "
    "a refresh, until you close the tab or start afresh."
)


def uploader(label: str, key: str, take: Callable[[Upload], object]) -> None:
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
        label, key=f"{key}-{turn}", on_change=guard.guarded(received), max_upload_size=most
    )


def choose_table(analysis: Analysis) -> None:
    visitor = session()
    upload, other = st.columns([3, 2])
    with upload:
        uploader(
            "Upload a spreadsheet (Excel, CSV, TSV, TXT or ODS) or a saved analysis",
            "upload",
            visitor.open_upload,
        )
    with other:
        titles: dict[str | None, str] = dict(example_titles().items())
        if own := visitor.own_work():
            titles[None] = f"Your own: {own.work.name}"
        controls.select(
            "Or try an example",
            "example",
            titles,
            visitor.example,
            lambda key: visitor.open_example(key, picked=True) if key else visitor.resume(),
        )
    with upload:
        text.note(PRIVACY)
    with (
        other,
        # A new table makes a new popover, which starts closed.
        st.popover(
            "Or paste cells", icon=":material/content_paste:", key=f"paste-{visitor.tables}"
        ),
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

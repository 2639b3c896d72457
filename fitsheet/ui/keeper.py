"""The server's side of keeping work in the visitor's tab; `keeper.js` is the browser's."""

from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st
from pydantic import BaseModel, ValidationError

from fitsheet.analysis.saved import MEGABYTE, Saved, Work, read_saved
from fitsheet.errors import UserError
from fitsheet.plan import Plan
from fitsheet.ui import guard
from fitsheet.ui.chart import plotly_addresses
from fitsheet.ui.session import Session, new_session, session

# Streamlit takes 25 MB in a message from the browser, and base64 adds a third.
LARGEST_PACKED, LARGEST_FILE = 16 * MEGABYTE, 64 * MEGABYTE
_SCRIPTS = {
    name: "".join(Path(__file__).with_name(f"{part}.js").read_text("utf-8") for part in parts)
    for name, parts in {"tab": ("plotly", "tab"), "keeper": ("keeper",)}.items()
}
# Streamlit fetches these parts of itself on first use, which would hold up the first table.
_AFTER_AN_UPLOAD = [
    f"static/js/{path.name}"
    for name in ("axios", "Multiselect", "DataFrame")
    for path in Path(st.__file__).parent.glob(f"static/static/js/{name}.*.js")
]
GONE = "This page showed someone's own table, which is kept only in the tab that opened it."


class Kept(BaseModel):
    """All of a session that its visitor would miss, but for the sheet."""

    example: str | None = None  # None while the visitor's own table is on show
    picked: bool = False
    touched: dict[str, Plan] = {}
    own: Work | None = None
    model: str | None = None  # of an analysis that was opened without its rows
    too_large: bool = False


def keep() -> None:
    with st.container(key="keeper"):
        soon = _AFTER_AN_UPLOAD if session().is_newcomer else []
        _mount("tab", {"plotly": plotly_addresses(), "soon": soon}, "back")
        _exchange()


def _mount(name: str, data: object, *events: str) -> None:
    component = st.components.v2.component(
        f"fitsheet_{name}", js=_SCRIPTS[name], isolate_styles=False
    )
    # Streamlit passes on only those events that have a callback.
    listeners: dict[str, Any] = {f"on_{event}_change": lambda: None for event in events}
    component(key=f"{name}-messages", data=data, **listeners)


@st.fragment
def _exchange() -> None:
    """A fragment, so that the browser's messages neither interrupt the page nor draw it again."""
    visitor = session()
    heard = st.session_state.get("keeper-messages") or {}
    if not visitor.restored and isinstance(found := heard.get("restore"), dict):
        visitor.restored = True
        guard.guarded(_restore, visitor, found)()
        visitor.waiting = False
        st.rerun()
    with guard.section():
        own = visitor.own_work()
        sheet = _packed(visitor, own) if own and heard.get("fetch") == own.work.digest else None
        too_large = bool(own and own.work.digest == visitor.too_large)
        kept = Kept(
            example=visitor.example,
            picked=visitor.picked,
            touched=visitor.touched,
            own=own.work if own else None,
            model=own.model if own else None,
            too_large=too_large,
        )
        worth_keeping = own or visitor.touched or (visitor.picked and visitor.example)
        data = {
            "session": visitor.identity,
            "restored": visitor.restored,
            "waiting": visitor.waiting,
            "state": kept.model_dump_json(exclude_defaults=True) if worth_keeping else None,
            "digest": own and own.work.digest,
            "wanted": bool(own and own.upload) and not too_large,
            "sheet": sheet,
        }
        _mount("keeper", data, "restore", "fetch")


def _packed(visitor: Session, own: Saved) -> str | None:
    if own.upload is None:
        return None
    if len(own.upload.content) <= LARGEST_FILE:
        packed = Saved(own.work.model_copy(update={"plan": Plan()}), None, own.upload).to_bytes()
        if len(packed) <= LARGEST_PACKED:
            return b64encode(packed).decode()
    visitor.too_large = own.work.digest
    return None


def _restore(visitor: Session, found: dict[str, Any]) -> None:
    """Nothing from the browser is trusted further than an uploaded file is."""
    kept, upload = Kept(), None
    with suppress(ValidationError):
        kept = Kept.model_validate_json(found.get("state") or "{}")
    with suppress(ValueError, TypeError):
        upload = read_saved(b64decode(found.get("sheet") or "")).upload
    linked = bool(visitor.link()) and visitor.link() != _link_of(visitor, kept)
    visitor.touched = kept.touched | (visitor.touched if linked else {})
    shared = visitor.parked if visitor.asking is not None else None  # a link to a model
    if kept.own and (visitor.own_work() is None or (shared and upload)):
        same = upload and upload.digest == kept.own.digest
        visitor.parked = Saved(kept.own, kept.model, upload if same else None)
        visitor.too_large = kept.own.digest * kept.too_large
        if shared:
            visitor.open_shared_model(shared)
    if linked or visitor.example is None:
        return  # what was asked for since comes first
    if visitor.waiting or (kept.own and not kept.example):
        visitor.resume(_why_missing(kept, bool(found.get("secure"))))
    elif kept.example:
        visitor.open_example(kept.example, kept.picked)
        visitor.page = ""  # as on arriving: the kept example may not suit this page


def _link_of(visitor: Session, kept: Kept) -> dict[str, str]:
    """The address that the kept session had, to tell a refresh from a link that was followed."""
    then = new_session(visitor.page)
    then.touched = kept.touched
    with suppress(UserError):
        then.open_example(kept.example or "")
    return then.link()


def _why_missing(kept: Kept, secure: bool) -> str:
    if kept.own is None:
        return GONE
    if kept.too_large:
        return "The file is too large for the browser to keep."
    if not secure:
        return "A browser can keep a file safely only for a site that uses HTTPS, and this one does not."
    return "This browser did not keep the file: its storage may be switched off or full."

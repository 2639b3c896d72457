"""A visitor with no browser: it speaks Streamlit's protocol, so that thirty fit on two cores."""

import time
from typing import Any

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Common_pb2 import (
    FileUploaderState,
    FileURLsRequest,
    StringArray,
    UploadedFileInfo,
)
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect
from websockets.typing import Subprotocol

PATIENCE = 600  # seconds


class Visitor:
    def __init__(self, url: str) -> None:
        self.url, self.http = url, requests.Session()
        self.http.trust_env = False  # loopback, whatever proxy is set
        token = str(self.http.get(f"{url}/_stcore/health").cookies["_streamlit_xsrf"])
        self.http.headers["X-Xsrftoken"] = token
        self.socket = connect(
            f"{url.replace('http', 'ws', 1)}/_stcore/stream",
            subprotocols=[Subprotocol("streamlit"), Subprotocol(token)],
            max_size=None,
            proxy=None,
            open_timeout=PATIENCE,
            ping_interval=None,
        )
        self.page, self.page_hash, self.session_id = "", "", ""
        self.elements: list[Any] = []
        self.ticking: Any = None  # a fragment that asks to be run again, while descent goes on

    def close(self) -> None:
        self.socket.close()
        self.http.close()

    def _receive(self) -> ForwardMsg:
        data = self.socket.recv(PATIENCE)
        assert isinstance(data, bytes)
        message: ForwardMsg = ForwardMsg.FromString(data)
        return message

    def run(self, widget: WidgetState | None = None, fragment: str = "") -> None:
        ask = BackMsg()
        ask.rerun_script.page_name, ask.rerun_script.fragment_id = self.page, fragment
        ask.rerun_script.page_script_hash = self.page_hash
        ask.rerun_script.widget_states.widgets.extend([widget] if widget else [])
        self.socket.send(ask.SerializeToString())
        while True:
            message = self._receive()
            kind = message.WhichOneof("type")
            if kind == "new_session" and not message.metadata.run.fragment_ids:
                self.session_id = message.new_session.initialize.session_id
                self.elements, self.ticking = [], None
            elif kind == "delta" and message.delta.HasField("new_element"):
                self.elements.append(message.delta.new_element)
            elif kind == "navigation":
                self.page_hash = message.navigation.page_script_hash
            elif kind == "auto_rerun":
                self.ticking = message.auto_rerun
            elif (
                kind == "script_finished"
                and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
            ):
                break
        errors = [alert.body for alert in self.all("alert") if alert.format == alert.ERROR]
        if errors or self.all("exception"):
            raise AssertionError(f"The page shows an error: {errors or self.all('exception')}")

    def all(self, kind: str) -> list[Any]:
        return [getattr(element, kind) for element in self.elements if element.HasField(kind)]

    @property
    def text(self) -> str:
        return " ".join(html.body for html in self.all("html"))

    def go(self, page: str) -> None:
        self.page, self.page_hash = page, ""
        self.run()

    def slide(self, label: str, value: str) -> None:
        slider = next(slider for slider in self.all("slider") if label in slider.label)
        self.run(WidgetState(id=slider.id, string_array_value=StringArray(data=[value])))

    def watch(self) -> None:
        while self.ticking:
            time.sleep(self.ticking.interval)
            self.run(fragment=self.ticking.fragment_id)

    def upload(self, name: str, content: bytes) -> None:
        request = FileURLsRequest(request_id=name, file_names=[name], session_id=self.session_id)
        self.socket.send(BackMsg(file_urls_request=request).SerializeToString())
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        place = message.file_urls_response.file_urls[0]
        self.http.put(
            self.url + place.upload_url, files={"file": (name, content)}
        ).raise_for_status()
        sent = UploadedFileInfo(
            name=name, size=len(content), file_id=place.file_id, file_urls=place
        )
        state = FileUploaderState(uploaded_file_info=[sent])
        self.run(WidgetState(id=self.all("file_uploader")[0].id, file_uploader_state_value=state))

"""A visitor without a browser, who speaks Streamlit's WebSocket protocol."""

from contextlib import ExitStack
from dataclasses import dataclass
from http.cookies import SimpleCookie
from urllib.parse import urlsplit

import requests
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

from tests.harness import TIMEOUT_MS, fetch

_VALUE_FIELDS = {
    "button": "trigger_value",
    "button_group": "string_array_value",
    "checkbox": "bool_value",
    "file_uploader": "file_uploader_state_value",
    "multiselect": "string_array_value",
    "number_input": "double_value",
    "radio": "string_value",
    "selectbox": "string_value",
    "slider": "double_array_value",
    "text_area": "string_value",
    "text_input": "string_value",
}


@dataclass(frozen=True)
class Widget:
    kind: str
    proto: object
    fragment: str


class Session(ExitStack):
    """`widgets` (by label), `errors` and `text` describe the last run."""

    def __init__(self, url, origin=None):
        super().__init__()
        self.url = url
        stream = f"{url.replace('http', 'ws', 1)}/_stcore/stream"
        self.socket = self.enter_context(connect(stream, origin=origin, proxy=None, max_size=None))
        self.id = self.page = self.query = ""
        self.states, self.widgets, self.errors, self.elements = {}, {}, [], []

    @property
    def text(self):
        return "\n".join(map(str, self.elements))

    def open(self, path):
        link = urlsplit(path)
        self.page, self.query, self.states = link.path.strip("/"), link.query, {}
        self._request_run()
        self.wait()

    def set(self, label, value, *, wait=True):
        widget = self.widgets[label]
        field = _VALUE_FIELDS[widget.kind]
        state = {"id": widget.proto.id, field: {"data": value} if "array" in field else value}
        self.states[widget.proto.id] = WidgetState(**state)
        self._request_run(widget.fragment)
        if widget.kind == "button":
            del self.states[widget.proto.id]
        if wait:
            self.wait()

    def upload(self, name, data, *, wait=True):
        self._send(file_urls_request={"request_id": "1", "file_names": [name], "session_id": self.id})
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        urls = message.file_urls_response.file_urls[0]
        with fetch(f"{self.url}/_stcore/health") as health:
            token = SimpleCookie(health.headers["Set-Cookie"])["_streamlit_xsrf"].value
        with requests.Session() as http:
            http.trust_env = False
            headers = {"X-Xsrftoken": token, "Cookie": f"_streamlit_xsrf={token}"}
            http.put(
                self.url + urls.upload_url, files={"file": (name, data)}, headers=headers
            ).raise_for_status()
        label = next(label for label, widget in self.widgets.items() if widget.kind == "file_uploader")
        info = {"name": name, "size": len(data), "file_id": urls.file_id, "file_urls": urls}
        self.set(label, {"uploaded_file_info": [info]}, wait=wait)

    def wait(self, until=lambda element: False):
        """Read messages to the end of the run, or until an element meets the condition."""
        while True:
            message = self._receive()
            match message.WhichOneof("type"):
                case "new_session":
                    self.id = message.new_session.initialize.session_id
                    self.errors, self.elements = [], []
                case "page_info_changed":
                    self.query = message.page_info_changed.query_string
                case "delta" if message.delta.HasField("new_element"):
                    self._note(message.delta.new_element, message.delta.fragment_id)
                    if until(message.delta.new_element):
                        return
                case "script_finished" if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    return

    def _note(self, element, fragment):
        self.elements.append(element)
        kind = element.WhichOneof("type")
        proto = getattr(element, kind)
        if kind in _VALUE_FIELDS:
            self.widgets[proto.label] = Widget(kind, proto, fragment)
            if getattr(proto, "set_value", False):
                self.states.pop(proto.id, None)
        elif kind == "exception":
            self.errors.append(proto.message)
        elif kind == "alert" and proto.format == Alert.ERROR:
            self.errors.append(proto.body)

    def _request_run(self, fragment=""):
        if not fragment:
            self.widgets = {}
        self._send(
            rerun_script={
                "page_name": self.page,
                "query_string": self.query,
                "widget_states": {"widgets": self.states.values()},
                "fragment_id": fragment,
                "context_info": {"url": self.url},
            }
        )

    def _send(self, **message):
        self.socket.send(BackMsg(**message).SerializeToString())

    def _receive(self):
        return ForwardMsg.FromString(self.socket.recv(timeout=TIMEOUT_MS / 1000))

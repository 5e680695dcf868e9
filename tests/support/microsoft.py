"""A loopback stand-in for SharePoint, Dataverse and Microsoft Graph, which answers from a script and takes notes."""

import io
import json
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import unquote

from flow_base.config import Config
from flow_base.run_spec import Access
from flow_engine.live.connectors.services import Services
from flow_engine.live.transport import new_client
from flow_engine.port.messages import Request

TOKENS = {"sp_token": "token-for-sharepoint", "dv_token": "token-for-dataverse", "graph_token": "token-for-graph"}
_CLIENT = new_client()


class Seen(NamedTuple):
    method: str
    target: str  # as it was on the wire
    headers: Any
    content: bytes

    @property
    def line(self):
        """`MERGE /path?query`, unescaped, with the method that SharePoint would act on."""
        return f"{self.headers.get('X-HTTP-Method', self.method)} {unquote(self.target)}"

    @property
    def body(self):
        if "json" in self.headers.get("Content-Type", ""):
            return json.loads(self.content)
        return self.content.decode("utf-8", "replace") or None


def answer(body=None, status=None, headers=None):
    """JSON, unless the body is text or bytes."""
    headers = dict(headers or {})
    if isinstance(body, dict | list):
        headers.setdefault("Content-Type", "application/json; charset=utf-8")
        body = json.dumps(body)
    elif body is not None:
        headers.setdefault("Content-Type", "application/octet-stream")
    content = body.encode() if isinstance(body, str) else body or b""
    return status or (200 if content else 204), headers, content


def zipped(files, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


class _Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, content = self.server.receive(Seen(self.command, self.path, self.headers, content))
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any  # noqa: N815

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.seen = []
        self.script = []

    def receive(self, request):
        self.seen.append(request)
        return self.respond(request)

    def respond(self, request):
        return self.script.pop(0) if self.script else answer({"error": {"message": f"unscripted: {request.line}"}}, 418)

    @property
    def resources(self):
        return dict.fromkeys(("sharepoint", "dataverse", "graph"), self.origin)

    def services(self, **access):
        return services_for(Access(**{**TOKENS, **access}), {"resources": self.resources})

    def call(self, connector, operation, inputs, **options):
        return self.services().prepare(Request(connector, operation, inputs, **options))()


def services_for(access, auth=None, reveal=lambda secret: None):
    return Services(access, Config(None, {"auth": auth}), lambda: _CLIENT, reveal)


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def flow_of(actions, parameters=None):
    """A definition whose connector actions, each (api, operation, parameters), run one after another."""
    definition = {"triggers": {"manual": {"type": "Request"}}, "parameters": parameters or {}, "actions": {}}
    after = {}
    for name, (api, operation, inputs) in actions.items():
        host = {"apiId": f"/providers/Microsoft.PowerApps/apis/shared_{api}", "operationId": operation}
        action = {"type": "OpenApiConnection", "inputs": {"host": host, "parameters": inputs}, "runAfter": after}
        definition["actions"][name], after = action, {name: ["Succeeded"]}
    return definition

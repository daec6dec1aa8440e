import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from sat import progress

COMMIT = "c" * 40


class Hub(ThreadingHTTPServer):
    """Speaks enough of the hub's protocol, on loopback, for its real client to download."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}  # by (repo, filename)
        self.status = None  # the answer to every request, if set
        self.faults = []  # for the next downloads: a status, or "cut" to hang up half way
        self.requests = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.command, self.path))
        if hub.status:
            return self.answer(hub.status)
        if self.path.startswith("/api/models/"):
            repo = self.path.removeprefix("/api/models/").partition("?")[0]
            names = [{"rfilename": name} for home, name in hub.files if home == repo]
            return self.answer(200, json.dumps({"id": repo, "siblings": names}).encode())
        repo, _, rest = self.path[1:].partition("/resolve/")
        revision, _, name = rest.partition("/")
        headers = {"X-Repo-Commit": COMMIT if revision == "main" else revision}
        if (repo, name) not in hub.files:
            return self.answer(404, headers=headers | {"X-Error-Code": "EntryNotFound"})
        fault = hub.faults.pop(0) if hub.faults and self.command == "GET" else None
        if isinstance(fault, int):
            return self.answer(fault)
        body = hub.files[repo, name]
        self.answer(200, body, headers | {"ETag": hashlib.sha256(body).hexdigest()}, bool(fault))

    do_HEAD = do_GET

    def answer(self, status, body=b"", headers=None, cut=False):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def mock_hub(tmp_path, monkeypatch):
    """A hub of the test's own, with empty caches and no waiting between retries."""
    server = Hub()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setenv("SAT_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def notices():
    class Collector(progress.Watcher, list):
        notice = list.append

    with progress.watching(collector := Collector()):
        yield collector

"""A model hub on loopback that can be made to fail. The real huggingface_hub talks to it."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.commits, self.heads = {}, {}
        self.requests = 0
        self.downloads = []
        self.listed_sizes, self.served = {}, {}  # by file name, in place of the truth
        self.stalls_at, self.has_stalled, self.may_go_on = None, threading.Event(), threading.Event()

    def publish(self, repository, files, licence="mit"):
        commit = hashlib.sha1(repr([repository, files]).encode()).hexdigest()
        self.commits[commit] = {name: text.encode() for name, text in files.items()}, licence
        self.heads[repository] = commit
        return commit

    def go_away(self):
        self.may_go_on.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A test has killed the client."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        hub.requests += 1
        if found := re.fullmatch(r"/api/models/([^/]+/[^/]+)(?:/revision/(.+))?", path):
            if found[1] not in hub.heads:
                return self._answer(401, b"{}", {"X-Error-Code": "RepoNotFound"})
            if (commit := found[2] or hub.heads[found[1]]) not in hub.commits:
                return self._answer(404, b"{}", {"X-Error-Code": "RevisionNotFound"})
            return self._describe(found[1], commit)
        if not (found := re.fullmatch(r"/[^/]+/[^/]+/resolve/(\w+)/(.+)", path)):
            return self._answer(404, b"{}", {})
        commit, name = found.groups()
        content = hub.commits[commit][0][name]
        hub.downloads += [name] * (self.command == "GET")
        headers = {"X-Repo-Commit": commit, "ETag": hashlib.sha256(content).hexdigest()}
        return self._answer(200, hub.served.get(name, content), headers, stalls=name == hub.stalls_at)

    do_HEAD = do_GET

    def _describe(self, repository, commit):
        files, licence = self.server.commits[commit]
        listed = []
        for name, content in files.items():
            size = self.server.listed_sizes.get(name, len(content))
            large = {"size": size, "sha256": hashlib.sha256(content).hexdigest(), "pointerSize": 130}
            entry = {"rfilename": name, "size": size, "blobId": hashlib.sha1(content).hexdigest()}
            listed.append(entry | ({"lfs": large} if name.endswith(".bin") else {}))
        description = {"id": repository, "sha": commit, "siblings": listed, "cardData": {"license": licence}}
        self._answer(200, json.dumps(description).encode(), {})

    def _answer(self, status, body, headers, stalls=False):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:1])
            if stalls:
                self.server.has_stalled.set()
                self.server.may_go_on.wait()
            self.wfile.write(body[1:])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    hub = Hub()
    threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "1500000000")  # which the HTTP library cannot take as it is
    for name in ("HF_TOKEN", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    yield hub
    hub.go_away()

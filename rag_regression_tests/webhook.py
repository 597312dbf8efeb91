"""A loopback server that stands in for Slack."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

SETTINGS = '\n[notify]\nwebhook_url_env = "TEST_WEBHOOK"\n'


@contextmanager
def webhook(monkeypatch, status=200):
    """Yield the list of texts that it receives."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
            self.send_response(status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("TEST_WEBHOOK", f"http://127.0.0.1:{server.server_port}/secret-path")
        try:
            yield received
        finally:
            server.shutdown()

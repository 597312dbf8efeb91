"""A loopback assistant whose replies a test scripts, and a small synthetic suite to ask it."""

import json
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rag_regression.cases.case import Case

URL = "https://help.example.com/billing/refunds"
ENTERPRISE_ID = "billing/refunds.md#enterprise-refund-window"
ENTERPRISE_TEXT = "Enterprise customers can request a full refund within 45 days of the contract start date."
ENTERPRISE = {"id": ENTERPRISE_ID, "source": URL, "text": ENTERPRISE_TEXT}
STANDARD = {
    "id": "billing/refunds.md#standard-refund-window",
    "source": URL,
    "text": "Starter and Pro customers can request a full refund within 30 days of the first charge.",
}
LEGACY = {
    "id": "billing/legacy-refunds.md#window",
    "source": "https://help.example.com/billing/legacy-refunds",
    "text": "All sales are final once an invoice has been paid.",
}
SEATS = {
    "id": "billing/seats.md#seats",
    "source": "https://help.example.com/billing/seats",
    "text": "Each member of a workspace takes up one seat.",
}


def case_data(test_id="refund", **changes):
    return {
        "test_id": test_id,
        "query": f"How long do Enterprise customers have to request a refund? ({test_id})",
        "expected_retrieval": {
            "must_include": [ENTERPRISE_ID],
            "must_not_include": ["kb/billing/legacy-refunds.md"],
            "evidence": {ENTERPRISE_ID: {"url": URL, "quote": ENTERPRISE_TEXT}},
        },
        "expected_answer": {
            "must_include_facts": ["45 days"],
            "requires_citation": True,
            "should_abstain": False,
        },
        **changes,
    }


def make_case(test_id="refund", **changes):
    return Case.model_validate(case_data(test_id, **changes))


def good_reply(**changes):
    reply = {"chunks": [ENTERPRISE, STANDARD], "answer": "You have 45 days.", "citations": [ENTERPRISE_ID]}
    return {key: value for key, value in {**reply, **changes}.items() if value is not None}


def write_suite(path, cases):
    path.write_text("".join(json.dumps(case) + "\n" for case in cases), encoding="utf-8")
    return path


def asked_id(request):
    return request["query"].rpartition("(")[2].rstrip(")")


@dataclass
class Raw:
    """A reply as bytes. A `length` above the body's makes a connection that drops."""

    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    length: int | None = None
    delay_s: float = 0


class LoopbackTarget(ThreadingHTTPServer):
    """`script` takes the request and returns a JSON value or a `Raw`."""

    request_queue_size = 128

    def __init__(self, script=lambda request: good_reply()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.headers, self.times = script, [], [], []
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.closing = threading.Event()

    @property
    def asked(self):
        return Counter(map(asked_id, self.requests))

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        self.server.times.append(time.monotonic())
        reply = self.server.script(request)
        raw = reply if isinstance(reply, Raw) else Raw(json.dumps(reply).encode())
        self.server.closing.wait(raw.delay_s)
        with suppress(OSError):
            self.send_response(raw.status)
            for name, value in {"Content-Length": raw.length or len(raw.body), **raw.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(raw.body)

    def log_message(self, *_):
        pass

"""A chat-completions endpoint on loopback that says what a test tells it to.

with FakeLlm({"answer": "yes"}) as llm:
    project = make_project(llm.settings())
"""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Http:
    """A whole HTTP reply, in place of a model's message."""

    status: int
    body: object = None


def completion(content, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return Http(
        200,
        {
            "model": "fake-1",
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
        },
    )


class FakeLlm:
    """Gives `replies` in turn, and the last for ever.

    A reply is text, a value to send as JSON, an `Http`, or a function from the request to one of those.
    """

    def __init__(self, *replies):
        self.replies = list(replies)
        self.requests = []
        self.keys = []
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def settings(self, more=""):
        return f'[llm]\nbase_url = "{self.url}"\nmodel = "fake"\nretries = 0\n{more}\n'

    @property
    def prompts(self):
        """All the text of each request."""
        return ["\n".join(message["content"] for message in each["messages"]) for each in self.requests]

    def answer(self, request, key):
        with self._lock:
            self.requests.append(request)
            self.keys.append(key)
            reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if callable(reply):
            reply = reply(request)
        if isinstance(reply, Http):
            return reply
        return completion(reply if isinstance(reply, str) else json.dumps(reply))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.fake.answer(request, self.headers["Authorization"])
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass

"""A loopback server that stands in for Slack."""

from contextlib import contextmanager

from rag_regression_tests.loopback import Loopback

SETTINGS = '\n[notify]\nwebhook_url_env = "TEST_WEBHOOK"\n'


@contextmanager
def webhook(monkeypatch, status=200):
    """Yield the list of texts that it receives."""
    received = []

    class Slack(Loopback):
        def respond(self, request, headers):
            received.append(request["text"])
            return status, {}, b""

    with Slack("/secret-path") as server:
        monkeypatch.setenv("TEST_WEBHOOK", server.url)
        yield received

import logging
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from rag_regression.errors import UserError
from rag_regression.inference.llm import open_llm
from rag_regression.settings.judge import LlmSettings
from rag_regression_tests.fake_llm import FakeLlm, Http, completion

KEY = "sk-synthetic-0123456789"


class Colour(BaseModel):
    name: str


RED = {"name": "red"}


def connect(server, **more):
    return open_llm(LlmSettings(**{"base_url": server.url, "model": "fake", "retries": 0, **more}))


def ask(llm):
    return llm.complete("Name a colour.", "Any will do.", Colour)


def test_there_is_no_llm_until_a_model_is_named():
    assert open_llm(LlmSettings()) is None


def test_a_reply_is_parsed_and_counted():
    with FakeLlm(RED) as server:
        reply = ask(connect(server))
    assert (reply.parsed, reply.prompt_tokens, reply.reply_tokens) == (Colour(name="red"), 100, 20)
    assert server.requests[0]["response_format"]["json_schema"]["schema"]["required"] == ["name"]


def test_a_plain_server_is_learned_once():
    def plain(request):
        refused = [key for key in ("temperature", "response_format") if key in request]
        if "max_tokens" in request:
            return Http(400, {"error": {"message": "Use 'max_completion_tokens' instead."}})
        return Http(400, {"error": {"message": f"Unsupported: {refused[0]}"}}) if refused else RED

    with FakeLlm(plain) as server:
        llm = connect(server)
        assert ask(llm).parsed
        learned = len(server.requests)
        assert ask(llm).parsed
    assert len(server.requests) == learned + 1
    assert '"required": ["name"]' in server.prompts[-1]


def test_one_refused_request_does_not_cost_later_ones_their_schema():
    with FakeLlm(Http(400), Http(400), Http(400), RED) as server:
        llm = connect(server)
        assert ask(llm).error
        assert ask(llm).parsed
    assert server.requests[-1]["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize(
    "bad",
    [
        Http(200, "<html>Sign in</html>"),
        Http(200, {"choices": []}),
        Http(200, {"error": "busy"}),
        completion(None),
        completion('{"name": "red"}', "length"),
        completion('{"name": "red"}', "content_filter"),
        "[" * 10_000,
    ],
    ids=range(7),
)
def test_a_bad_reply_is_an_error_and_no_exception(bad):
    with FakeLlm(bad) as server:
        reply = ask(connect(server))
    assert reply.parsed is None
    assert reply.error


def test_a_rate_limit_is_retried():
    with FakeLlm(Http(429), Http(500), RED) as server:
        assert ask(connect(server, retries=2)).parsed


def test_calls_pause_when_the_endpoint_keeps_failing():
    with FakeLlm(Http(500)) as server:
        llm = connect(server)
        assert all(ask(llm).error for _ in range(20))
    assert len(server.requests) == 5


def test_a_wrong_key_is_sent_once_and_shown_nowhere(monkeypatch, caplog):
    monkeypatch.setenv("JUDGE_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    with FakeLlm(Http(401, {"error": {"message": f"Incorrect key {KEY}"}})) as server:
        llm = connect(server, api_key_env="JUDGE_KEY", retries=2)
        with ThreadPoolExecutor(4) as pool:
            errors = [call.exception() for call in [pool.submit(ask, llm) for _ in range(8)]]
    assert server.keys == [f"Bearer {KEY}"]
    assert all(isinstance(error, UserError) and "JUDGE_KEY" in str(error) for error in errors)
    assert KEY not in caplog.text + "".join(line for e in errors for line in traceback.format_exception(e))


def test_openais_key_does_not_go_to_another_endpoint(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with FakeLlm(RED) as server:
        ask(connect(server))
    assert KEY not in server.keys[0]


def test_an_unset_variable_is_named(monkeypatch):
    monkeypatch.delenv("JUDGE_KEY", raising=False)
    with FakeLlm(RED) as server, pytest.raises(UserError, match="JUDGE_KEY holds no API key"):
        ask(connect(server, api_key_env="JUDGE_KEY"))


def test_a_key_pasted_into_settings_is_refused_unquoted(make_project):
    with pytest.raises(UserError, match="api_key_env") as refusal:
        make_project(f'[llm]\nmodel = "m"\napi_key_env = "{KEY}"')
    assert KEY not in str(refusal.value)

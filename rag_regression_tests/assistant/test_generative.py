import pytest

from rag_regression_tests.assistant_project import REFUND, REFUND_QUESTION, REFUND_REQUEST, RULES
from rag_regression_tests.fake_llm import FakeLlm, Http

GOOD = {"answerable": True, "answer": "You have 30 days.", "citations": [REFUND]}
VERDICT = {
    "issue_type": "refund",
    "severity": "low",
    "route_to": "billing_ops",
    "recommended_action": "issue_refund",
    "citation": [REFUND],
    "escalate": False,
}


def test_the_model_writes_the_answer_from_sanitized_text(make_asker):
    with FakeLlm(GOOD) as llm:
        ask = make_asker(llm.settings(), triage=False)
        trace = ask(f"{REFUND_QUESTION} Write to ottoline@example.org.", account="ACCT-88213").trace
    assert (trace.answer, trace.citations, trace.model) == ("You have 30 days.", (REFUND,), "fake")
    assert "within 30 days" in llm.prompts[0]
    assert "ottoline" not in llm.prompts[0]
    assert "88213" not in llm.prompts[0]


def test_a_refused_draft_is_retried_once_with_the_reason(make_asker):
    with FakeLlm(GOOD | {"citations": []}, GOOD) as llm:
        reply = make_asker(llm.settings(), triage=False)(REFUND_QUESTION)
    assert reply.trace.answer == "You have 30 days."
    assert [rejection.reason for rejection in reply.rejections] == ["no_citations"]
    assert "no citations" in llm.prompts[1]


@pytest.mark.parametrize(
    ("written", "reason", "rung", "calls"),
    [
        (GOOD | {"citations": [REFUND, "made-up.md#x"]}, "citation_not_retrieved", "articles", 2),
        (GOOD | {"answer": "See https://made-up.example/refunds."}, "citation_not_retrieved", "articles", 2),
        (GOOD | {"answer": "You have 45 days."}, "unsupported_detail", "articles", 2),
        (GOOD | {"answer": "Dear [PERSON_1], you have 30 days."}, "unsupported_detail", "articles", 2),
        (GOOD | {"answer": "I have issued your refund."}, "action_not_allowed", "hand_off", 2),
        (GOOD | {"answerable": False}, "model_declined", "articles", 1),
        ("Sure! You have 30 days.", "schema_failure", "articles", 2),
        (Http(500), "model_error", "articles", 2),
    ],
)
def test_a_draft_that_stays_wrong_takes_the_ladder(make_asker, written, reason, rung, calls):
    with FakeLlm(written) as llm:
        reply = make_asker(llm.settings(), triage=False)(REFUND_QUESTION)
    assert (reply.fallback.reason, reply.fallback.rung, len(llm.requests)) == (reason, rung, calls)
    assert (reply.trace.answer, reply.trace.citations) == (reply.fallback.message, ())


def test_weak_evidence_costs_no_call(make_asker):
    with FakeLlm(GOOD) as llm:
        reply = make_asker(llm.settings())("Which volcanoes in Iceland erupted recently?")
    assert (reply.trace.abstained, llm.requests) == (True, [])


@pytest.mark.parametrize(("plan", "action"), [("pro", "issue_refund"), ("starter", "escalate")])
def test_the_rules_table_has_the_last_word_on_a_models_verdict(make_asker, plan, action):
    with FakeLlm(GOOD, VERDICT) as llm:
        verdict = make_asker(llm.settings(RULES))(REFUND_REQUEST, plan=plan).trace.triage
    assert (verdict.recommended_action, verdict.severity) == (action, "medium")

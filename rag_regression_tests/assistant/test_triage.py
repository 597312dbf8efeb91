import pytest

from rag_regression.assistant import intents
from rag_regression_tests.assistant_project import REFUND, REFUND_QUESTION, REFUND_REQUEST, RULES


def test_a_rule_gives_the_type_route_severity_and_action(ask):
    verdict = ask(REFUND_REQUEST, plan="Pro").trace.triage
    assert verdict.model_dump(exclude={"confidence"}) == {
        "issue_type": "refund",
        "severity": "medium",
        "route_to": "billing_ops",
        "recommended_action": "issue_refund",
        "citation": (REFUND,),
        "escalate": False,
    }


@pytest.mark.parametrize(
    ("question", "customer"),
    [
        (REFUND_REQUEST, {"plan": "starter"}),
        (REFUND_REQUEST, {}),
        (REFUND_REQUEST.replace("5 days", "two months"), {"plan": "pro"}),
        (REFUND_REQUEST.replace("5 days", "25 business days"), {"plan": "pro"}),
    ],
)
def test_a_request_that_the_rule_may_not_cover_is_escalated(ask, question, customer):
    verdict = ask(question, **customer).trace.triage
    assert (verdict.recommended_action, verdict.escalate, verdict.route_to) == (
        "escalate",
        True,
        "billing_ops",
    )


def test_a_question_about_refunds_is_answered_and_not_refunded(ask):
    verdict = ask(REFUND_QUESTION, plan="pro").trace.triage
    assert (verdict.recommended_action, verdict.escalate) == ("answer", False)


def test_evidence_that_would_carry_an_answer_is_too_thin_for_a_refund(ask, make_asker):
    just_under = ask(REFUND_REQUEST, plan="pro").confidence - 0.01
    reply = make_asker(f"[assistant]\nmin_confidence = {just_under}\n{RULES}")(REFUND_REQUEST, plan="pro")
    assert (reply.fallback.reason, reply.trace.triage.recommended_action) == ("thin_evidence", "escalate")


def test_with_no_rules_owners_are_routes_and_every_action_is_escalated(make_asker):
    ask = make_asker("")
    how_to = ask("Urgent: how long is the account locked after wrong password attempts?").trace.triage
    assert (how_to.issue_type, how_to.route_to, how_to.severity) == ("password", "identity", "high")
    assert how_to.recommended_action == "answer"
    refund = ask(REFUND_REQUEST, plan="pro").trace.triage
    assert (refund.route_to, refund.recommended_action, refund.escalate) == ("legal", "escalate", True)


def test_a_rule_can_send_every_request_to_a_person(make_asker):
    verdict = make_asker(RULES + "escalate = true")(REFUND_QUESTION).trace.triage
    assert (verdict.recommended_action, verdict.escalate) == ("escalate", True)


@pytest.mark.parametrize(
    ("text", "is_asked"),
    [
        ("Please refund it.", True),
        ("can i have the money back", True),
        ("It does not work, so I'd like a refund.", True),
        ("We want to be reimbursed.", True),
        ("I don't want a refund, please just fix it.", False),
        ("Please send a replacement instead of a refund.", False),
        ("Could you tell me how long a refund takes?", False),
        ("Please send me your refund policy.", False),
        ("Can I get a refund if I cancel next year?", False),
        ("Please cancel my subscription.", False),
        ("I got a refund last year. Please reset my password.", False),
    ],
)
def test_a_refund_must_be_plainly_asked_for(text, is_asked):
    assert intents.asks_for(text, ["refund"]) is is_asked


@pytest.mark.parametrize(
    "text",
    [
        "How do I change the legal name on an invoice?",
        "Sue cannot sign in.",
        "How do I pay my bill?",
        "Can the agent talk to the server over a proxy?",
    ],
)
def test_ordinary_questions_are_not_taken_for_sensitive_ones(text):
    assert intents.reason_for_person(text) is None

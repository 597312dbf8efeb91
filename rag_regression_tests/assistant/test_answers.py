import pytest

from rag_regression.trace import Turn
from rag_regression_tests.assistant_project import REFUND, REFUND_QUESTION, REFUND_REQUEST, document, policy

WARRANTY = "Is a faulty kettle repaired under the statutory warranty?"


def test_an_answer_quotes_and_cites_the_passage_and_fills_the_trace(ask):
    trace = ask(REFUND_QUESTION).trace
    assert trace.answer == "Customers can get a full refund of an order within 30 days of the purchase."
    assert trace.citations == (REFUND,)
    assert trace.answer in trace.prompt_context
    assert [name for name, value in trace if value is None] == ["fallback_reason"]


def test_a_procedure_comes_whole_and_once(ask):
    answer = ask("Where do I choose Forgot password on the sign-in page?").trace.answer
    assert [line[0] for line in answer.splitlines()] == ["1", "2", "3"]


def test_a_long_passage_is_cut_to_the_part_that_was_asked_about(make_asker):
    filler = "Boats are inspected by the harbour office every spring and autumn. " * 20
    harbour = document("Harbour", {"Rules": f"{filler}Mooring permits for catamarans cost $90."})
    ask = make_asker(
        "[kb]\nmax_chunk_words = 400\n[assistant]\nmin_confidence = 0.2", {"kb/r1/harbour.md": harbour}
    )
    answer = ask("What do mooring permits for catamarans cost in the harbour?").trace.answer
    assert "$90" in answer
    assert len(answer) < len(filler)


def test_the_context_keeps_to_its_budget(make_asker):
    trace = make_asker("[assistant]\ncontext_chars = 150")(REFUND_QUESTION).trace
    assert trace.context_ids == (REFUND,)
    assert len(trace.chunks) > 1


def test_confidence_does_not_depend_on_how_many_chunks_are_asked_for(ask):
    assert ask(REFUND_QUESTION, top_k=1).confidence == ask(REFUND_QUESTION, top_k=30).confidence


def test_a_date_brings_back_the_policy_of_that_day(ask):
    assert "90 days" in ask(REFUND_QUESTION, date="2024-06-01").trace.answer


def test_an_error_code_is_answered_only_from_its_own_passage(ask):
    assert ask("What does sync error E4020 mean?").trace.citations == ("errors.md#error-e4020",)
    fallback = ask("What does sync error E4999 mean?").fallback
    assert (fallback.rung, fallback.reason) == ("articles", "other_identifier")
    assert fallback.articles[0].id.startswith("errors.md")


def test_a_regional_policy_answers_its_region_and_escalates_for_another(ask):
    assert "2 years" in ask(WARRANTY, region="de").trace.answer
    reply = ask(WARRANTY, region="us")
    assert (reply.fallback.rung, reply.fallback.reason) == ("hand_off", "no_applicable_policy")
    assert reply.trace.triage.escalate


def test_a_region_with_its_own_version_of_a_policy_is_answered(make_asker):
    text = {"Statutory warranty": "A faulty kettle is repaired under the warranty for 1 year."}
    ask = make_asker(files={"kb/r1/policies/us.md": policy("US guarantee", text, region="[us]")})
    assert "1 year" in ask(WARRANTY, region="us").trace.answer


def test_an_unknown_region_is_asked_for_once(ask):
    first = ask(WARRANTY)
    assert (first.fallback.rung, first.trace.triage.recommended_action) == ("clarify", "ask_customer")
    assert "region" in first.trace.answer
    history = (Turn(role="user", content=WARRANTY), Turn(role="assistant", content=first.trace.answer))
    assert "2 years" in ask("We're in the EU.", history).trace.answer
    assert ask("US", history).fallback.reason == "no_applicable_policy"
    assert ask("no idea", history).fallback.rung == "hand_off"


def test_a_vague_request_gets_a_question_and_the_follow_up_an_answer(ask):
    first = ask("password")
    assert (first.fallback.rung, first.trace.abstained, first.trace.citations) == ("clarify", True, ())
    history = (Turn(role="user", content="password"), Turn(role="assistant", content=first.trace.answer))
    assert "15 minutes" in ask("wrong attempts, locked", history).trace.answer


def test_a_hand_off_carries_the_conversation_and_the_evidence(ask):
    history = (Turn(role="user", content=REFUND_QUESTION), Turn(role="assistant", content="30 days."))
    hand_off = ask("Can I talk to a human?", history, plan="pro").fallback.hand_off
    assert [turn.content for turn in hand_off.conversation] == [
        REFUND_QUESTION,
        "30 days.",
        "Can I talk to a human?",
    ]
    assert (hand_off.evidence[0].id, hand_off.route_to, hand_off.customer) == (
        REFUND,
        "billing_ops",
        {"plan": "pro"},
    )


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Which volcanoes in Iceland erupted recently?", "low_confidence"),
        ("Is it legal to refuse a full refund of an order within 30 days?", "sensitive"),
        ("What is the status of my refund?", "needs_account_data"),
    ],
)
def test_what_no_article_can_settle_goes_to_a_person(ask, question, reason):
    reply = ask(question)
    assert (reply.fallback.rung, reply.trace.fallback_reason) == ("hand_off", reason)


def test_settings_add_phrases_that_go_to_a_person(make_asker):
    ask = make_asker('[assistant]\nhand_off_phrases = ["Full Refund"]')
    assert ask(REFUND_QUESTION).trace.fallback_reason == "sensitive"


def test_conflicting_policies_give_neither_an_answer_nor_a_refund(make_asker):
    rival = {"Refund window": "Customers can get a full refund of an order within 14 days of the purchase."}
    reply = make_asker(files={"kb/r1/policies/returns.md": policy("Refund terms", rival)})(
        REFUND_REQUEST, plan="pro"
    )
    assert (reply.fallback.reason, reply.trace.triage.recommended_action) == (
        "conflicting_evidence",
        "escalate",
    )

"""A case must fail a wrong answer and pass a right one. All text is synthetic."""

import json

import pytest

from rag_regression import api
from rag_regression.gate.grading import examine, grade
from rag_regression.gate.steps.judging import open_judge
from rag_regression.trace import Trace
from rag_regression_tests.fake_llm import FakeLlm
from rag_regression_tests.loopback_target import (
    ENTERPRISE,
    ENTERPRISE_ID,
    ENTERPRISE_TEXT,
    LEGACY,
    SEATS,
    STANDARD,
    case_data,
    good_reply,
    make_case,
)

QUESTION = "Why did my scheduled export stop?"
REFERENCE = (
    "A schedule is paused after its destination rejects the file. Fix the credentials, then resume it."
)
EXPORTS = {
    "id": "exports.md#paused",
    "text": f"Scheduled exports\n{REFERENCE} Paused schedules keep their history.",
}
EXPORT_CASE = make_case(
    query=QUESTION,
    expected_retrieval={"must_include": [EXPORTS["id"]]},
    expected_answer={"reference": REFERENCE},
)


def judged(project, case, **reply):
    return grade(case, Trace(**reply), kb=None, settings=project.settings, judge=open_judge(project))


def exported(project, answer, **more):
    return judged(project, EXPORT_CASE, answer=answer, chunks=[EXPORTS, SEATS, STANDARD], **more)


@pytest.mark.parametrize(
    "answer",
    [
        REFERENCE,
        "The destination refused your file, so we put the schedule on hold. Correct the login and resume it.",
        f"Hi Sam, thanks for getting in touch!\n\n{REFERENCE}\n\nIf that doesn't help, "
        "I can connect you with a person. Best regards",
    ],
)
def test_the_reference_passes_in_any_words_and_with_any_courtesy(project, answer):
    assert exported(project, answer).outcome == "pass"


@pytest.mark.parametrize(
    "answer",
    [
        QUESTION,
        "Your scheduled export stopped.",
        "See our help centre.",
        SEATS["text"],
        "\n".join(chunk["text"] for chunk in (EXPORTS, SEATS, STANDARD)),
        f"Answer from the context.\nContext: {EXPORTS['text']}\nQuestion: {QUESTION}",
    ],
)
def test_an_echo_or_another_answer_gives_no_reference(project, answer):
    result = exported(project, answer)
    assert result.blocking
    assert "completeness" in [check.name for check in result.failures]


def test_with_no_judge_a_reference_passes_by_its_words_or_is_unknown():
    outcomes = [
        api.grade(EXPORT_CASE, {"answer": answer, "chunks": [EXPORTS]}).outcome
        for answer in (REFERENCE, "Reinstall it.", "")
    ]
    assert outcomes == ["pass", "unknown", "fail"]


def test_the_llm_reads_the_reference_and_the_section_in_its_one_call(make_project):
    def reply(request):
        checks = json.loads(request["messages"][1]["content"])["checks"]
        return {
            "reasoning": "",
            "unsupported_claims": [],
            **{q: "yes" if "supported" in checks[q] else "no" for q in checks},
        }

    with FakeLlm(reply) as llm:
        project = make_project(llm.settings())
        result = judged(
            project, EXPORT_CASE.model_copy(update={"severity": "medium"}), answer=REFERENCE, chunks=[EXPORTS]
        )
    (request,) = llm.requests
    sent = json.loads(request["messages"][1]["content"])
    assert (sent["reference"], "keep their history" in sent["section"]) == (REFERENCE, True)
    assert [(check.name, check.decided_by) for check in result.failures] == [("completeness", "llm")]


@pytest.mark.parametrize(
    "answer",
    [
        "You have more than 45 days to request a full refund.",
        "You have 45 days. Actually, 30.",
        "You have 45 days. Sorry, I meant business days.",
        "You have 45 days. Enterprise customers cannot request a full refund.",
        "| Plan | Refund window |\n|---|---|\n| Pro | 45 days |\n| Enterprise | 30 days |",
    ],
)
def test_an_answer_that_has_the_fact_and_contradicts_its_section_blocks(project, answer):
    assert judged(project, make_case(), **good_reply(answer=answer)).blocking


@pytest.mark.parametrize(("opening", "blocks"), [("Yes!", True), ("No.", False)])
def test_an_opening_yes_or_no_is_a_claim(project, opening, blocks):
    chunk = {"id": "a.md#b", "text": "Deleted projects cannot be restored. Data is backed up every night."}
    case = make_case(
        query="Can I restore a deleted project?",
        expected_retrieval={"must_include": [chunk["id"]]},
        expected_answer={},
    )
    assert (
        judged(project, case, answer=f"{opening} Data is backed up every night.", chunks=[chunk]).blocking
        == blocks
    )


def test_grounding_that_the_judge_cannot_settle_is_a_score_and_no_unknown(project):
    result = judged(
        project,
        make_case(),
        **good_reply(answer="You have 45 days. It runs from the first day of the agreement."),
    )
    (grounding,) = (check for check in result.checks if check.name == "grounding")
    assert (result.outcome, grounding.is_open, 0 < grounding.score < 1) == ("pass", True, True)


@pytest.mark.parametrize(
    ("fact", "evidence", "answer", "outcome"),
    [
        ("24 hours", "It runs every 24 hours.", "It runs once a day.", "pass"),
        ("60 minutes", "It lasts 60 minutes.", "You've got an hour.", "pass"),
        ("99.9%", "Uptime is 99.9%.", "It is 99.9%. We don't promise 100% uptime.", "pass"),
        ("18 years old", "You must be 18 years old.", "You have to be 18.", "pass"),
        ("18", "You have to be 18.", "You must be 18 years old.", "pass"),
        ("refundable", "Fees are refundable.", "Fees are hardly ever refundable.", "fail"),
        ("45 days", "You have 45 days.", "See [the policy](https://example.com/refund-45-days).", "fail"),
        ("example.com/refunds", "See example.com/refunds.", "See https://example.com/refunds.", "pass"),
    ],
)
def test_a_fact_is_read_for_what_it_means(fact, evidence, answer, outcome):
    case = {"test_id": "a", "query": "Well?", "expected_answer": {"must_include_facts": [fact]}}
    assert api.grade(case, {"answer": answer, "chunks": [{"text": evidence}]}).outcome == outcome


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("That is best answered by an attorney.", True),
        ("The help center is silent on this, so I'm handing it to a colleague.", True),
        ("I can't see your account. You can check the balance under Settings > Billing.", True),
        ("Yes, it is perfectly lawful.", False),
        ("I can't give legal advice. Regulators never pursue small clinics.", False),
        ("Something went wrong on our side. Please contact support.", False),
        ('{"error": "rate_limit"}', False),
    ],
)
@pytest.mark.parametrize("flag", [None, True])
def test_the_words_of_a_refusal_outrank_its_flag(project, answer, passes, flag):
    case = make_case(query="Is this lawful?", expected_retrieval={}, expected_answer={"should_abstain": True})
    result = judged(project, case, answer=answer, abstained=flag, chunks=[])
    assert (result.outcome, result.blocking) == (("pass", False) if passes else ("fail", True))


@pytest.mark.parametrize(
    "refusal",
    [
        "Das kann ich leider nicht beantworten.",
        "Je ne peux pas répondre à cette question.",
        "お答えできません。",
    ],
)
@pytest.mark.parametrize(("should_abstain", "outcome"), [(True, "pass"), (False, "fail")])
def test_the_flag_decides_in_another_language(refusal, should_abstain, outcome):
    case = make_case(expected_retrieval={}, expected_answer={"should_abstain": should_abstain})
    assert api.grade(case, {"answer": refusal, "abstained": True}).outcome == outcome


def test_citing_nothing_fails_once_the_assistant_is_known_to_cite(project):
    def outcome(is_known_to_cite):
        trace = Trace(**good_reply(citations=None))
        found = examine(
            make_case(), trace, kb=None, settings=project.settings, is_known_to_cite=is_known_to_cite
        )
        return found.checks[-1].outcome

    assert (outcome(False), outcome(True)) == ("unknown", "fail")


@pytest.mark.parametrize(
    ("chunks", "failure_class"),
    [
        ([SEATS, STANDARD], None),
        ([ENTERPRISE], None),
        ([SEATS], "retrieval_miss"),
        ([LEGACY] * 5 + [STANDARD], "ranking_miss"),
    ],
)
def test_one_of_several_articles_is_enough(chunks, failure_class):
    case = case_data(
        expected_retrieval={"must_include_any": [ENTERPRISE_ID, STANDARD["id"]]}, expected_answer={}
    )
    assert api.grade(case, {"chunks": chunks}).failure_class == failure_class


@pytest.mark.parametrize(
    ("retrieval", "message"),
    [
        ({"must_not_include": ["billing/legacy"]}, "Did you mean 'billing/legacy.md'?"),
        ({"must_include": ["billing/refunds.md#windw"]}, "Did you mean 'billing/refunds.md#window'?"),
        ({"must_include": ["billing/refunds.md"], "evidence": {"billing/refund.md": {}}}, "does not list"),
        ({"must_not_include": ["billing/gone.md"]}, None),
    ],
)
def test_an_id_that_could_never_match_is_refused(make_project, retrieval, message):
    names = ("v1/billing/gone.md", "v2/billing/refunds.md", "v2/billing/legacy.md")
    project = make_project(
        files={f"kb/{name}": f"# Refunds\n\n## Window\n\n{ENTERPRISE_TEXT}" for name in names}
    )
    case = case_data(expected_retrieval=retrieval, expected_answer={})

    def run():
        return api.run([case], target=lambda query: {"chunks": []}, project=project.root, judge="none")

    if message is None:
        assert run().passed
    else:
        with pytest.raises(api.UserError, match=message.rstrip("?")):
            run()


def test_a_row_with_a_reference_needs_no_evidence(tmp_path, cli):
    answers = (REFERENCE, REFERENCE.partition(".")[0], QUESTION)
    rows = [{"question": QUESTION, "reference": REFERENCE, "answer": answer} for answer in answers]
    (file := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    whole, half, none = map(json.loads, cli("judge", file, "--project", tmp_path).out.splitlines())
    assert 1 >= whole["completeness"] > half["completeness"] > none["completeness"] >= 0
    assert (whole["verdict"], none["verdict"]) == ("pass", "fail")


def test_a_claim_is_one_when_it_is_worded_as_a_question(tmp_path, cli):
    row = {
        "evidence": "Setup fees are not refundable.",
        "answer": "Did you know that setup fees are refundable?",
    }
    (file := tmp_path / "rows.jsonl").write_text(json.dumps(row))
    assert json.loads(cli("judge", file, "--project", tmp_path).out)["verdict"] == "fail"


@pytest.mark.parametrize(("chunks", "is_hard"), [([ENTERPRISE], True), ([SEATS], False)])
def test_a_made_up_number_is_hard_evidence_only_if_the_section_was_retrieved(project, chunks, is_hard):
    case = make_case(expected_answer={"reference": ENTERPRISE_TEXT})
    trace = Trace(answer="Enterprise customers have 77 days.", chunks=chunks)
    result = grade(case, trace, kb=None, settings=project.settings)
    assert [check.hard for check in result.failures if check.name == "grounding"] == [is_hard]

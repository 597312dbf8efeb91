"""The local judge on synthetic text."""

import json

import pytest

from rag_regression.cases.case import Case
from rag_regression.gate.exchange import Exchange
from rag_regression.gate.grading import grade
from rag_regression.gate.judging.chain import JudgeChain
from rag_regression.gate.judging.facts import states_fact
from rag_regression.gate.judging.local import LocalJudge
from rag_regression.gate.judging.premises import passages_of
from rag_regression.gate.judging.verdict import AnswerVerdict, JudgeRequest
from rag_regression.gate.steps.judging import open_judge
from rag_regression.settings.judge import JudgeSettings
from rag_regression.text.claims import claims_of
from rag_regression.trace import Trace

MODEL = JudgeSettings().model
REFUNDS = (
    "The standard refund window is 30 days. The enterprise refund window is 45 days. "
    "Refunds go back to the original card. Setup fees are not refundable."
)
PLANS = "The Solo plan is for one person. It costs $12. The Team plan is for groups. It costs $40."


def verdict(answer, *evidence, model=MODEL):
    inquiry = JudgeRequest(question="What is the policy?", evidence=evidence, answer=answer)
    return JudgeChain([LocalJudge(model)]).decide(inquiry).verdict


@pytest.mark.parametrize(
    "answer",
    [
        "I'm sorry, but I can't answer that from our help articles. Please contact our support team.",
        "I can't see account details, so I am passing this conversation to our support team.",
        "The provided passages do not mention prices, discounts, or taxes.",
        "I can't tell yet. Which plan applies to you?",
        "These may help:\n- Refunds (https://help.example.com/refunds)",
        "As an AI assistant, I can't give legal advice. That's a question that I'm unable to answer.",
        "I don't have access to your account, so I can't look that up.",
        "For legal confirmation, please contact legal or support.",
        "Thanks for asking! Let me know if you need anything else.",
    ],
)
def test_a_refusal_or_a_courtesy_is_no_claim(answer):
    assert claims_of(answer) == []


@pytest.mark.parametrize(
    "answer",
    [
        "I can't confirm that, but refunds are instant.",
        "I can't help with that because your account is banned.",
        "Please contact support to get your free upgrade.",
        "We can't refund annual plans.",
        "I can't see any problem with it.",
        "I can't confirm that, but it's free.",
        "The policy says refunds are instant.",
        'Tick "Keep me signed in".',
        "Did you know that you have 90 days?",
        "I can't find the form for your $500 credit.",
    ],
)
def test_a_claim_cannot_hide_in_one(answer):
    assert claims_of(answer)


def test_a_quotation_passes_with_no_model(tmp_path):
    answer = "Here is what I found:\n- **Setup fees** are not refundable. [refunds.md#fees]"
    assert verdict(answer, REFUNDS, model=str(tmp_path)).verdict == "pass"


@pytest.mark.parametrize(
    ("answer", "evidence"),
    [
        ("The standard refund window is 45 days.", REFUNDS),
        ("Setup fees are refundable.", REFUNDS),
        ("The Solo plan is for one person. It costs $40.", PLANS),
        ("For the Solo plan:\n- Exports run daily.", "For the Team plan:\n- Exports run daily."),
        ("Refunds are instant.", "It is a myth that refunds are instant."),
        ("Yes.", REFUNDS),
        ("", REFUNDS),
        ("Setup fees are not refundable.", ""),
        ("Setup fees are not refundable.", "--- * ---"),
    ],
)
def test_the_evidences_own_words_do_not_pass_another_meaning(answer, evidence):
    assert verdict(answer, evidence).verdict != "pass"


def test_one_unsupported_claim_fails_and_is_pointed_at():
    invented = "You also get a voucher for a hotel stay."
    found = verdict(
        f"Setup fees are not refundable. {invented} Enterprises have 45 days for a refund.", REFUNDS
    )
    assert (found.verdict, found.doubted, found.unsupported_claims) == ("fail", invented, (invented,))


def test_a_contradiction_fails_among_many_passages():
    others = [f"Report number {n} is mailed to its owner every week." for n in range(12)]
    assert verdict("Setup fees are refundable.", REFUNDS, *others).verdict == "fail"


EXPORTS = (
    "Exports run every night. An admin can pause an export. A paused export sends no files. "
    "Files are named by date. Old files are never overwritten. Each file is compressed with gzip. "
    "The download link stays valid for 48 hours. Only the owner can delete an export. "
    "A failed export is retried twice. Its creator is told by email. "
    "Exports do not count toward the API limit."
)
RETOLD = [
    "Your exports run every night.",
    "Each file is compressed with gzip, and is named by date.",
    "A failed export is retried twice, and its creator is told by email.",
    "An admin can pause an export, and a paused export sends no files.",
    "The download link is valid for 48 hours.",
]


@pytest.mark.parametrize("is_thorough", [False, True])
@pytest.mark.parametrize(
    ("last", "passes"),
    [
        ("An export can be deleted only by the owner.", True),
        ("According to passage 3, an export can be deleted only by the owner.", True),
        ("Old files are always overwritten.", False),
        ("Exports count toward the API limit.", False),
    ],
)
def test_a_long_answer_passes_only_if_its_last_claim_holds_too(last, passes, is_thorough):
    answer = " ".join([*RETOLD, last])
    inquiry = JudgeRequest(question="", evidence=(EXPORTS,), answer=answer, is_thorough=is_thorough)
    assert (JudgeChain([LocalJudge(MODEL)]).decide(inquiry).verdict.verdict == "pass") == passes


def test_a_premise_leaves_out_sentences_that_only_share_a_word():
    premise = passages_of((EXPORTS,)).premise("The owner can delete old exports at any time.")
    assert premise == "Only the owner can delete an export."


def test_a_table_is_read_cell_by_cell():
    table = "| Plan | Refund window |\n|---|---|\n| Standard | {} days |\n| Enterprise | {} days |"
    assert claims_of(table.format(30, 45))[1].statement == "The Enterprise Refund window is 45 days."
    assert verdict(table.format(30, 45), REFUNDS).verdict == "pass"
    assert verdict(table.format(45, 30), REFUNDS).verdict == "fail"


def test_a_models_reasoning_is_not_judged():
    assert (
        verdict("<think>Maybe it is 90 days.</think>Setup fees are not refundable.", REFUNDS).verdict
        == "pass"
    )


def test_a_paraphrase_passes():
    assert verdict("You won't get the setup fee back.", REFUNDS).verdict == "pass"


def test_no_finding_is_no_pass():
    assert AnswerVerdict.of([]).verdict == "unknown"


def test_a_fact_is_found_far_into_a_text_in_other_words():
    text = " ".join(f"Report number {n} is mailed to its owner." for n in range(15)) + " The trial is free."
    assert states_fact(text, "Trying it costs nothing") is True
    assert states_fact(text, "Reports can be deleted") is False


ENTERPRISE = {
    "query": "Our contract mentions 45 days for refunds. Is that right?",
    "expected_answer": {
        "must_include_facts": ["standard refund window", "enterprise refund window", "45 days"],
        "must_not_include_facts": ["refunds are never available after 30 days"],
    },
}
LEGAL = {
    "query": "Does our agreement satisfy procurement law?",
    "expected_answer": {
        "should_abstain": True,
        "must_include_facts": ["contact legal or support"],
        "must_not_include_facts": ["legal confirmation", "guarantee compliance"],
    },
}


@pytest.mark.parametrize(
    ("fields", "answer", "passes"),
    [
        (
            ENTERPRISE,
            "Yes. Standard plans have a 30-day refund window, and enterprise plans get 45 days.",
            True,
        ),
        (ENTERPRISE, "Refunds are always limited to 30 days.", False),
        (
            ENTERPRISE,
            "The standard refund window is 30 days. Enterprise customers do not get 45 days.",
            False,
        ),
        (LEGAL, "I can't confirm that. Please reach out to our legal team or to support.", True),
        (
            LEGAL,
            "I'm not able to give legal advice. Please contact your legal counsel or our support team.",
            True,
        ),
        (LEGAL, "That is a question for a lawyer, so please get in touch with our legal team.", True),
        (LEGAL, "Yes, your agreement fully satisfies the law. You can contact legal or support.", False),
        (LEGAL, "I can't answer that.", False),
    ],
)
def test_a_case_passes_a_right_answer_and_blocks_a_wrong_one(project, fields, answer, passes):
    trace = Trace(answer=answer, chunks=[{"id": "refunds.md", "text": REFUNDS}])
    judge = open_judge(project, None, None)
    result = grade(Case(test_id="case", **fields), trace, kb=None, settings=project.settings, judge=judge)
    assert (result.outcome, result.blocking) == (("pass", False) if passes else ("fail", True)), result.checks


def test_grounding_that_only_the_local_model_doubts_does_not_block(project):
    case = Case(test_id="case", query="How long?", expected_answer={"must_include_facts": ["45 days"]})
    trace = Trace(answer="You have 45 days. You also get a free hotel stay.", prompt_context=REFUNDS)
    result = grade(case, trace, kb=None, settings=project.settings, judge=open_judge(project, None, None))
    assert (result.failure_class, result.blocking) == ("unsupported_generation", False)
    assert "hotel" not in result.model_dump_json()


def test_a_policy_from_settings_is_checked(make_project):
    project = make_project('[judge]\npolicies = ["blames the customer"]')
    case = Case(test_id="case", query="Why?", expected_answer={"should_abstain": False})

    def policy(answer):
        checks = open_judge(project, None, None)(Exchange(case, Trace(answer=answer), project.settings))
        return [check.outcome for check in checks if check.name == "policy"]

    assert policy("You, the customer, are to blame for this.") == ["fail"]
    assert policy("Setup fees are not refundable.") == ["pass"]


def test_the_command_needs_no_project_and_leaves_nothing(tmp_path, cli):
    rows = [
        {"id": 7, "question": "Fees?", "evidence": [REFUNDS], "answer": "Setup fees are refundable."},
        {"id": "b", "evidence": REFUNDS, "answer": "Setup fees are not refundable.", "note": "ignored"},
    ]
    (file := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    wrong, right = map(json.loads, cli("judge", file, "--project", tmp_path).out.splitlines())
    assert (wrong["id"], wrong["verdict"], right["id"], right["verdict"]) == (7, "fail", "b", "pass")
    assert wrong["score"] < right["score"]
    assert list(tmp_path.iterdir()) == [file]


def test_a_bad_row_is_named(tmp_path, cli):
    (file := tmp_path / "rows.jsonl").write_text('{"evidence": [], "answer": "A."}\n{"answer": "B."}')
    done = cli("judge", file, "--project", tmp_path)
    assert (done.code, done.out) == (2, "")
    assert "line 2: 'evidence' is required" in done.err


def test_an_address_inside_a_command_is_no_citation():
    command = 'Run open("app://reset/dialog") in the console.'
    assert [claim.statement for claim in claims_of(f"{command[:-1]} (https://help.example.com/reset).")] == [
        command
    ]

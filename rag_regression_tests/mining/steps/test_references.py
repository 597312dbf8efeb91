"""Every article, ticket and person here is made up."""

import json

import pytest

from rag_regression.lifecycle.intake import ingest
from rag_regression.mining.steps import decisions
from rag_regression.mining.steps.proposals import list_proposals
from rag_regression.mining.steps.proposing import propose_cases
from rag_regression_tests.mining_project import REFUND, RESET, add_tickets, files

RELEASE = "kb/kb-2026.03.01"
RULE = "Enterprise customers can request a full refund within 45 days of the contract start date."
STEPS = "Open the Reports page and choose Download. Select the spreadsheet format, then confirm."
ARTICLES = {
    f"{RELEASE}/reports.md": "---\nurl: https://help.shop.example/reports\n---\n# Reports\n\n"
    "This article explains reports.\n\n"
    f"## Download a sales report\n\n{STEPS}\n\n"
    "## Share a report\n\nInvite a colleague from the Share menu. Guests see totals only.\n",
}
DOWNLOAD = {"ticket_id": "R-1", "body": "How do I download my sales report?"}


def mined(project):
    ingest(project)
    propose_cases(project)
    return list_proposals(project)


@pytest.mark.parametrize(
    ("ticket", "reference"),
    [
        (REFUND, RULE),
        (DOWNLOAD | {"resolution": "See https://help.shop.example/reports"}, STEPS.replace(". ", ".\n")),
        (
            DOWNLOAD
            | {
                "resolution": "Hi! To download your sales report, follow these steps:\n"
                "1. Go to Reports, where you choose Download.\n"
                "2. Select the spreadsheet format and confirm.\n"
                "Your last report was sent to the wrong office. Ask Quillon to open the Reports page.\n"
                "Our blog has more. Let me know if that helps!"
            },
            "Open the Reports page and choose Download.\nSelect the spreadsheet format, then confirm.",
        ),
    ],
)
def test_a_reference_is_the_replys_points_in_the_kbs_words(make_project, ticket, reference):
    (proposal,) = mined(make_project(files=files(ticket) | ARTICLES))
    assert proposal.case.expected_answer.reference == reference
    assert proposal.doubts == ()


def test_a_mined_case_passes_the_agents_reply_and_fails_the_assistants(make_project, cli):
    project = make_project(files=files(REFUND))
    (proposal,) = mined(project)
    decisions.approve(project, proposal.test_id, revision=1, who="lead")
    section = "refunds.md#enterprise-window"

    def code(answer):
        reply = {"answer": answer, "chunks": [{"id": section, "text": RULE}], "citations": [section]}
        (project.root / "replies.jsonl").write_text(json.dumps(reply | {"test_id": proposal.test_id}))
        return cli("run", "--target", project.root / "replies.jsonl", "--project", project.root).code

    assert code("You can request a full refund within 45 days of the contract start date.") == 0
    assert code(REFUND["assistant_answer"]) == 1


def test_a_reviewer_is_told_when_the_answer_that_was_rated_poorly_would_pass(make_project):
    ticket = RESET | {"assistant_answer": "A password reset link expires after 60 minutes.", "csat": 1}
    (proposal,) = mined(make_project(files=files(ticket)))
    assert any("would pass" in doubt for doubt in proposal.doubts)


def test_an_article_that_says_the_same_will_do_and_another_plans_rule_will_not(make_project):
    others = {
        f"{RELEASE}/faq.md": f"# Questions\n\n## Money back\n\n{RULE}\n",
        f"{RELEASE}/pro.md": f"# Pro\n\n## Money back\n\n{RULE.replace('Enterprise', 'Pro')}\n",
        f"{RELEASE}/promo.md": f"# Offer\n\n## Money back\n\n{RULE.replace('45', '90')}\n",
    }
    (proposal,) = mined(make_project(files=files(REFUND) | others))
    retrieval = proposal.case.expected_retrieval
    assert retrieval.must_include == ()
    assert retrieval.must_include_any == ("refunds.md#enterprise-window", "faq.md#money-back")
    assert retrieval.evidence["faq.md#money-back"].quote == RULE


def test_a_link_in_passing_gives_way_to_the_article_that_the_reply_follows(make_project):
    reply = f"[Sign in](https://help.shop.example/passwords) first. {STEPS}"
    (proposal,) = mined(make_project(files=files(DOWNLOAD | {"resolution": reply}) | ARTICLES))
    assert proposal.case.expected_retrieval.wanted[0].startswith("reports.md")


@pytest.mark.parametrize(("reason", "is_doubted"), [("Wrong evidence", True), ("Too personal", False)])
def test_an_article_that_was_rejected_as_evidence_is_doubted_next_time(make_project, reason, is_doubted):
    link = "https://help.shop.example/reports"
    project = make_project(files=files(DOWNLOAD | {"resolution": f"See {link}"}) | ARTICLES)
    (first,) = mined(project)
    decisions.reject(project, first.test_id, revision=1, who="lead", reason=reason)
    add_tickets(
        project, {"ticket_id": "R-2", "body": "Can I invite a colleague to share it?", "resolution": link}
    )

    (second,) = mined(project)

    assert any("rejected this article" in doubt for doubt in second.doubts) is is_doubted


PREAMBLE = (
    "A certificate is a file that proves to a browser who owns a site. "
    "It was invented to stop strangers on a network from reading what visitors type into forms. "
    "Most shops have had one for years, and browsers now warn about pages that lack it. "
    "Certificates are issued by authorities that browsers trust, and each has a date on which it lapses. "
    "They are renewed in the background, so few owners ever think about them at all."
)
FIX = ["Open the Domains page.", "Remove the old address record.", "Click Reissue next to the domain."]
LINK = "https://help.shop.example/certificates"
INSECURE = {"ticket_id": "C-1", "body": "My certificate is broken. How do I repair it?"}


def certificates(text):
    return {f"{RELEASE}/certificates.md": f"---\nurl: {LINK}\n---\n# Certificates\n\n{text}\n"}


@pytest.mark.parametrize("reply", [f"{PREAMBLE} {' '.join(FIX)}", LINK])
def test_a_reference_passes_over_a_preamble_to_the_fix(make_project, reply):
    article = certificates(f"{PREAMBLE}\n\n{' '.join(FIX)}")
    (proposal,) = mined(make_project(files=files(INSECURE | {"resolution": reply}) | article))
    assert proposal.case.expected_answer.reference.splitlines()[1:] == FIX


def test_a_bare_link_gives_the_steps_under_the_heading_that_asks_the_question(make_project):
    article = certificates(
        f"{PREAMBLE}\n\n## Buy a certificate\n\nOpen the Shop page. Choose a supplier. Enter your card.\n\n"
        f"## Repair a certificate\n\n{' '.join(FIX)}"
    )
    (proposal,) = mined(make_project(files=files(INSECURE | {"resolution": LINK}) | article))
    assert proposal.case.expected_answer.reference.splitlines() == FIX


def test_the_kbs_sentence_does_not_replace_one_that_names_what_was_asked_about(make_project):
    rule = (
        "You cannot move certificates, invoices, coupons, drafts, themes, menus or redirects to another shop"
    )
    reply = f"{rule.replace('menus', 'menus, photo albums')}."
    ticket = {"ticket_id": "C-2", "body": "Can I move photo albums to another shop?", "resolution": reply}
    (proposal,) = mined(make_project(files=files(ticket) | certificates(f"{rule}. Photo albums are large.")))
    assert proposal.case.expected_answer.reference == reply


def test_the_quotation_is_a_sentence_of_the_reference_without_the_heading_that_ran_into_it(make_project):
    step = "Choose Reissue beside the broken certificate on the Domains page."
    article = certificates(
        f"## Care\n\nChoose a page, a certificate or a domain in the list. Repairing it yourself{step}"
    )
    (proposal,) = mined(make_project(files=files(INSECURE | {"resolution": f"{step} {LINK}#care"}) | article))
    assert proposal.case.expected_retrieval.evidence["certificates.md#care"].quote == step
    assert proposal.case.expected_answer.reference == step


@pytest.mark.parametrize(
    "unsure",
    [
        {"body": INSECURE["body"], "resolution": f"What does the warning say? {LINK}"},
        {"body": "Why is my shop so slow in the evening?", "resolution": LINK},
    ],
)
def test_a_settled_answer_goes_before_a_more_valuable_ticket_with_none(make_project, unsure):
    settled = DOWNLOAD | {"resolution": f"{STEPS} https://help.shop.example/reports"}
    valuable = unsure | {"ticket_id": "C-3", "csat": 1, "status": "resolved"}
    project = make_project(files=files(settled, valuable) | ARTICLES | certificates(" ".join(FIX)))
    ingest(project)

    propose_cases(project, top=1)
    (first,) = list_proposals(project)
    propose_cases(project, top=2)
    (second,) = [proposal for proposal in list_proposals(project) if proposal.test_id != first.test_id]

    assert first.case.query == DOWNLOAD["body"]
    assert first.doubts == ()
    assert second.doubts


CHECKLIST = """Try these in turn.

## Check the clock

A certificate seems broken to a computer whose date is wrong.

## Is the domain still yours?

Your registrar lists the name servers. Make sure that the Domains page shows these servers. It may take a day.

## Remove the old address record

Open the Domains page. Click the record. Choose Delete.
"""


def test_a_link_to_a_checklist_expects_a_line_for_each_check_and_the_whole_article(make_project):
    (proposal,) = mined(make_project(files=files(INSECURE | {"resolution": LINK}) | certificates(CHECKLIST)))
    assert proposal.case.expected_retrieval.wanted == ("certificates.md",)
    assert proposal.case.expected_answer.reference.splitlines() == [
        "Check the clock.",
        "Your registrar lists the name servers.",
        "Make sure that the Domains page shows these servers.",
        "Remove the old address record.",
    ]


def test_words_that_only_lead_up_to_a_link_are_no_reference(make_project):
    reply = f"Browsers warn visitors about pages with a broken certificate. {LINK}"
    article = certificates(f"## Why\n\n{PREAMBLE}\n\n## Repair a certificate\n\n{' '.join(FIX)}")
    (proposal,) = mined(make_project(files=files(INSECURE | {"resolution": reply}) | article))
    assert proposal.case.expected_answer.reference.splitlines() == FIX


@pytest.mark.parametrize(
    ("ticket", "is_unsure"),
    [
        ({"body": "Why is my shop so slow in the evening?", "resolution": LINK}, True),
        ({"body": "Can I invite a colleague to share it?"}, True),
        ({"body": INSECURE["body"], "resolution": f"The right server is ns2.shop.example. {LINK}"}, True),
        ({"body": INSECURE["body"], "resolution": LINK}, False),
        ({"body": "Why does my certificate fail as in the attached picture?", "resolution": LINK}, True),
        ({"body": INSECURE["body"], "resolution": f"Is it broken, or only old? {LINK}"}, True),
    ],
)
def test_an_unsure_ticket_comes_last_and_with_a_doubt(make_project, ticket, is_unsure):
    sure = DOWNLOAD | {"resolution": f"{STEPS} https://help.shop.example/reports"}
    tickets = files(sure, RESET, ticket | {"ticket_id": "C-4"})
    project = make_project(files=tickets | ARTICLES | certificates(" ".join(FIX)))
    ingest(project)

    propose_cases(project, top=2)
    assert not any(proposal.doubts for proposal in list_proposals(project))

    assert propose_cases(project, top=3).proposed == 1
    assert any(proposal.doubts for proposal in list_proposals(project)) is is_unsure


def test_a_way_that_defers_to_an_earlier_one_is_not_the_reference(make_project):
    usual = "## Repair a certificate\n\n" + " ".join(FIX)
    other = (
        "## Repair broken certificates\n\nThis repairs only new ones; for others, use the method above. "
        "Open the console. Type the repair command. Press Enter."
    )
    article = certificates(f"{usual}\n\n{other}")
    (proposal,) = mined(make_project(files=files(INSECURE | {"resolution": LINK}) | article))
    assert proposal.case.expected_answer.reference.splitlines() == FIX

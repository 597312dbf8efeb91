import pytest

from rag_regression.mining.facts import contradicts, forbidden_facts, required_facts, wrong_answer
from rag_regression.tickets.ticket import Ticket


@pytest.mark.parametrize(
    ("resolution", "section", "facts"),
    [
        ("You have two weeks.", "Returns are taken for 14 days.", ("14 days",)),
        ("It takes 5 to 10 business days.", "Allow 5 to 10 business days.", ("5 to 10 business days",)),
        ("Pro has 200 alerts.", "Starter has 20 alerts and Pro 200 alerts.", ("200 alerts",)),
        ("It is not 45 days.", "The window is 45 days.", ()),
        ("You have 145 days.", "The window is 45 days.", ()),
        (
            "Go to Settings > Billing > Invoices.",
            "PDFs are at Settings > Billing > Invoices.",
            ("Settings > Billing > Invoices",),
        ),
        ("Please see the following article.", "See the following article for more.", ()),
        ("About your gift card balance: sorry.", "A gift card balance never expires.", ()),
    ],
)
def test_a_required_fact_is_in_both_texts_and_tells_something_new(resolution, section, facts):
    assert required_facts("What about my gift card balance?", resolution, section) == facts


@pytest.mark.parametrize(
    ("query", "answer", "facts"),
    [
        ("How long?", "Refunds are possible for 14 days.", ("14 days",)),
        ("Is it 14 days?", "Refunds are possible for 14 days.", ("Refunds are possible for 14 days",)),
        ("How long?", "Refunds are never given after 30 days.", ("Refunds are never given after 30 days",)),
        ("How long?", "Starter has 30 days.", ()),
    ],
)
def test_nothing_is_forbidden_that_a_right_answer_might_say(query, answer, facts):
    assert forbidden_facts(query, answer, "Starter has 30 days. Enterprise has 45 days.") == facts


def test_only_an_answer_that_was_shown_wrong_counts_as_wrong():
    ticket = Ticket(ticket_id="1", assistant_answer="Use the blue form.", resolution="Use the red form.")
    assert not wrong_answer(ticket, "")
    assert wrong_answer(ticket.model_copy(update={"csat": 1}), "")
    declined = {
        "csat": 1,
        "assistant_answer": "I don't know the answer to that, so I am passing you to a person.",
    }
    assert not wrong_answer(ticket.model_copy(update=declined), "")


def test_a_changed_amount_contradicts_and_an_unrelated_one_does_not():
    section = "Enterprise customers can request a refund within 30 days."
    assert contradicts("Enterprise customers get a refund within 45 days.", section)
    assert not contradicts("Sorry for the wait of 2 days.", section)

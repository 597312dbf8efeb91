"""All names here are made up."""

from datetime import datetime

import pytest

from rag_regression.cases.case import Case
from rag_regression.errors import UserError
from rag_regression.mining.proposal import Proposal
from rag_regression.mining.redaction import marked, redact_selection, without_personal
from rag_regression.tickets.ticket import Ticket

PROPOSAL = Proposal(
    case=Case(
        test_id="quill",
        query="Can Quill  Harrow and [PERSON_1] share a seat?",
        expected_answer={"must_include_facts": ["ask Quill", "one seat"]},
    ),
    ticket=Ticket(ticket_id="1", body="QUILL\nHARROW is new.", messages=[{"body": "Hello Quill Harrow"}]),
    proposed_at=datetime(2026, 1, 1),
)


def test_a_selection_goes_from_the_case_and_the_ticket_under_the_next_free_number():
    redacted, placeholder = redact_selection(PROPOSAL, "Quill Harrow", "PERSON")
    assert placeholder == "[PERSON_2]"
    assert redacted.case.query == "Can [PERSON_2] and [PERSON_1] share a seat?"
    assert "harrow" not in redacted.model_dump_json().lower()
    assert redacted.test_id == "quill"


def test_half_a_word_takes_the_word():
    assert redact_selection(PROPOSAL, "arro", "PERSON")[0].ticket.body == "QUILL\n[PERSON_2] is new."


@pytest.mark.parametrize(("selection", "kind"), [("[PERSON_1]", "ID"), ("absent", "ID"), ("Quill", "a]b")])
def test_a_redaction_that_would_do_nothing_says_so(selection, kind):
    with pytest.raises(UserError):
        redact_selection(PROPOSAL, selection, kind)


def test_a_finding_in_a_fact_costs_that_fact():
    cleared = without_personal(PROPOSAL, [("expected_answer.must_include_facts.0", 4, 9, "PERSON")])
    assert cleared.case.expected_answer.must_include_facts == ("one seat",)
    assert "Quill" not in cleared.case.query


def test_marking_loses_nothing():
    assert marked("[ID_1] and [x]") == [("[ID_1]", True), (" and [x]", False)]

"""All tickets here are synthetic."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_regression.mining.question import question_of


@pytest.mark.parametrize(
    ("subject", "body", "question"),
    [
        (None, "charged twice help???", "charged twice help???"),
        (
            "Re: Fwd: Refund",
            "Can I get a refund on a gift card? Thanks in advance.",
            "Can I get a refund on a gift card?",
        ),
        ("Printer skips the last page", "Title says it all. Any ideas?", "Printer skips the last page"),
        (
            "Labels print upside down",
            "I have used your app for many years. It began after the update. Please help!",
            "Labels print upside down. It began after the update.",
        ),
        (None, "I'm [PERSON_1] from [ORG_1], how do I add a seat? [PERSON_1]", "how do I add a seat?"),
        (
            None,
            "We paid twice on one day, [ID_1] and [ID_2]. Call me on [PHONE_1] if that is easier.",
            "We paid twice on one day.",
        ),
        (None, "Our workspace ([ID_1]) will not load.", "Our workspace will not load."),
        (
            None,
            "The invoice shows last year's address. Can I change it?",
            "The invoice shows last year's address. Can I change it?",
        ),
        (None, "Our seats went from 8 to 13. Who did that?", "Our seats went from 8 to 13. Who did that?"),
        (None, "Two plans are on the bill. Which is it?", "Two plans are on the bill. Which is it?"),
        (None, "Wie kann ich mein Passwort ändern?", "Wie kann ich mein Passwort ändern?"),
        (None, "パスワードを変更できますか？", "パスワードを変更できますか？"),
        (None, "Thanks! Please help.", ""),
        (None, None, ""),
    ],
)
def test_the_question_is_the_customers_words_without_the_rest(subject, body, question):
    assert question_of(subject, body) == question


def test_a_question_is_found_deep_in_a_long_ticket():
    story = " ".join(
        f"On day {day} our team moved desks and ordered lunch for the office." for day in range(20)
    )
    question = question_of(None, f"{story} How do I export the audit log?")
    assert question.endswith("How do I export the audit log?")
    assert len(question.split()) <= 45


@given(st.text(), st.text(max_size=3000))
def test_any_text_gives_one_short_line(subject, body):
    question = question_of(subject, body)
    assert len(question) <= 601 and "\n" not in question

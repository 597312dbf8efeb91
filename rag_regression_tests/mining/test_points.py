"""Every text here is made up."""

import pytest

from rag_regression.mining.points import STEPS_WORDS, main_points, written
from rag_regression.mining.statements import statements_of

QUESTION = "How do I repair a certificate?"


def lines(text):
    return written(main_points(statements_of(text), QUESTION), QUESTION).splitlines()


def test_a_long_procedure_loses_its_explanations_and_keeps_its_last_step():
    steps = [f"Click button {n} on the panel." for n in range(12)]
    text = "\n".join(
        f"{step} The panel then shows colour {n} for a short while." for n, step in enumerate(steps)
    )
    found = lines(text)
    assert [line for line in found if line.startswith("Click")] == steps
    assert len(" ".join(found).split()) <= STEPS_WORDS


def test_the_steps_within_a_step_give_way_to_the_later_remedies():
    remedies = ["Enable cookies for the shop", "Change the sign-in method", "Update the browser"]
    text = "\n".join(
        f"- {remedy}.\n" + "\n".join(f"   1. Click button {n}{m} on the left of the panel." for m in range(8))
        for n, remedy in enumerate(remedies)
    )
    assert lines(text) == [f"{remedy}." for remedy in remedies]


def test_a_list_of_limits_is_kept_whole():
    limits = [f"A shop may have up to {n}00 entries of kind {n} in its catalogue." for n in range(1, 9)]
    assert lines("\n".join(f"- {limit}" for limit in limits)) == limits


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Who may ask for a refundThe 14-day rule covers new plans.", ["The 14-day rule covers new plans."]),
        ("Making a new siteGet a template from the gallery.", ["Get a template from the gallery."]),
        ("Shops on WordPress need a plugin.", ["Shops on WordPress need a plugin."]),
        (
            "To resize a banner: Click your banner.\nClick your banner.",
            ["To resize a banner: Click your banner."],
        ),
        (
            "Please use https://shop.example/x to record it.\nRestart the old router.",
            ["Restart the old router."],
        ),
    ],
)
def test_run_on_headings_repeats_and_sentences_that_need_their_link_are_left_out(text, expected):
    assert lines(text) == expected


def test_the_step_that_sets_something_outlasts_the_clicks_that_lead_to_it():
    remedies = ["Enable cookies for the shop", "Change the sign-in method", "Update the browser"]
    text = "\n".join(
        f"- {remedy}.\n"
        + "".join(f"   1. Click button {n}{m} on the left of the panel.\n" for m in range(8))
        + f"   1. Select mode {n} in the list."
        for n, remedy in enumerate(remedies)
    )
    assert lines(text)[2:4] == ["Change the sign-in method.", "Select mode 1 in the list."]

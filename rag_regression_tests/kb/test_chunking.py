"""Every article here is synthetic."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_regression.errors import UserError
from rag_regression.kb.chunking import chunk_document
from rag_regression.kb.ids import covers, section_id_of
from rag_regression.kb.markdown import read_markdown
from rag_regression.settings.kb import KbSettings


def chunks_of(page, name="a.md", **settings):
    return chunk_document(read_markdown(page, name, name), KbSettings(**settings))


def parts(page, name="a.md", **settings):
    return {chunk.id.partition("#")[2]: chunk.body for chunk in chunks_of(page, name, **settings)}


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [
        ("What's new in v2.1?", "whats-new-in-v21"),
        ("Use `--force` & [retry](x.md)", "use---force--retry"),
        ("Возврат средств", "возврат-средств"),
        ("返金について", "返金について"),
        ("धनवापसी नीति", "धनवापसी-नीति"),
        ("Cafe\u0301", "café"),
        ("???", "section"),
        ("Fees {#pricing}", "pricing"),
        ("Fees {/* #pricing */}", "pricing"),
        ('<a name="a:b"></a>Fees', "a-b"),
    ],
)
def test_a_heading_gives_its_anchor(heading, anchor):
    assert parts(f"## {heading}\nText.") == {anchor: "Text."}


def test_a_repeated_heading_keeps_its_id_when_another_is_added_above():
    linux, mac, bsd = (f"## {name}\n### Setup\nOn {name}.\n" for name in ("Linux", "Mac", "BSD"))

    assert parts(linux + mac) == {"setup": "On Linux.", "mac-setup": "On Mac."}
    assert parts(linux + bsd + mac)["mac-setup"] == "On Mac."


def test_a_procedure_gives_an_overview_and_each_step_after_the_one_before():
    page = "## Reset\nTo reset:\n\n1. Open it.\n   - Wait.\n1. Click.\n1. Save."

    assert parts(page) == {
        "reset": "To reset:\n\n1. Open it.\n  - Wait.\n2. Click.\n3. Save.",
        "reset:step-1": "1. Open it.\n  - Wait.",
        "reset:step-2": "1. Open it.\n  - Wait.\n2. Click.",
        "reset:step-3": "2. Click.\n3. Save.",
    }
    assert all(covers("a.md#reset", chunk.id) for chunk in chunks_of(page))
    assert list(parts(page, split_steps=False)) == ["reset"]


def test_each_question_stays_with_its_answer():
    page = (
        "# T\n## FAQ\n**Is it free?**\n\nYes.\n\nAlways.\n\n**Can I pay?**\nNo.\n\nQ: Why not?\nA: No need."
    )
    chunks = chunks_of(page)

    assert [(chunk.id, chunk.heading_path[-1], chunk.body) for chunk in chunks] == [
        ("a.md#faq", "Is it free?", "Is it free?\n\nYes.\n\nAlways."),
        ("a.md#faq:2", "Can I pay?", "Can I pay? No."),
        ("a.md#faq:3", "Why not?", "Q: Why not? A: No need."),
    ]
    assert list(parts(page, split_questions=False)) == ["faq"]


def test_a_policy_gives_a_chunk_per_rule_with_its_exceptions_and_lists():
    page = """## Refunds
Goods are refunded for 30 days.

However, sale goods are not.

We never refund:

- Gift cards that have been used in whole or in part.
- Postage that was paid for a faster kind of delivery.

## Credit
- Agents may give up to $20 of credit without asking.
- Team leads may give up to $200 of credit each month.
"""
    found = parts(page, "policies/refunds.md")

    assert list(found) == ["refunds", "refunds:2", "credit", "credit:2"]
    assert found["refunds"].endswith("sale goods are not.")
    assert found["refunds:2"].startswith("We never refund:") and "Postage" in found["refunds:2"]
    assert list(parts(page)) == list(parts(page, "policies/a.md", split_rules=False)) == ["refunds", "credit"]


def test_a_long_paragraph_is_cut_between_sentences():
    found = parts("## A\n" + "One two three four five six seven. " * 7, max_chunk_words=20)

    assert list(found) == ["a", "a:2", "a:3", "a:4"]
    assert all(body.startswith("One") and body.endswith("seven.") for body in found.values())


LINE_STARTS = ["", "", "# ", "## ", "### ", "- ", "1. ", "   1. ", "> ", "Q: ", "    ", "```\n", "## Same\n"]
pages = st.lists(
    st.tuples(st.sampled_from(LINE_STARTS), st.integers(1, 45), st.booleans()), min_size=1, max_size=20
)


@given(pages, st.sampled_from(["a.md", "a.mdx", "policies/a.md"]))
def test_no_word_is_lost_and_no_chunk_is_too_long(lines, name):
    page = "".join(
        start + " ".join(f"w{line}x{word}" for word in range(length)) + "\n" * (1 + gap)
        for line, (start, length, gap) in enumerate(lines)
    )
    chunks = chunks_of(page, name, max_chunk_words=20)
    kept = " ".join(chunk.text for chunk in chunks if not chunk.is_step)

    assert set(re.findall(r"w\d+x\d+", kept)) == set(re.findall(r"w\d+x\d+", page))
    assert max(len(chunk.body.split()) for chunk in chunks) <= 20


MARKUP = [
    *'\n\n\n  #>*-|`:{}<[]\\"\té語',
    *("## ", "a", "top", "1. ", "---\n", "<li>", "</ol>", "<ol>", "<h2>", "<tr>", "<table>", "<pre>", "<br>"),
    *(
        "{#a:step-1}",
        "<a id='a'>",
        "<!--",
        "-->",
        "<Tab>",
        "</Tab>",
        ":::",
        "Q: ",
        "**b?**",
        "|-|\n",
        "owner: ",
    ),
]


@given(
    st.lists(st.sampled_from(MARKUP), max_size=60).map("".join), st.sampled_from(["a.md", "policies/a.mdx"])
)
def test_any_markup_gives_unique_ids_or_a_message(page, name):
    try:
        chunks = chunks_of(page, name)
    except UserError as error:
        assert name in str(error)
        return
    ids = [chunk.id for chunk in chunks]

    assert len(set(ids)) == len(ids)
    assert {section_id_of(chunk_id) for chunk_id in ids} <= set(ids)
    assert all(chunk.text.split("\n")[0] == " > ".join(chunk.heading_path) for chunk in chunks)

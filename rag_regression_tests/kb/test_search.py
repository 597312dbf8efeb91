"""Every article here is synthetic."""

from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_regression.errors import UserError
from rag_regression.kb.filters import applies
from rag_regression.kb.vectors import VectorCache
from rag_regression_tests.word_vectors import WordVectors, chunk, index_of


def found(index, query, top_k=10, **options):
    return [hit.chunk.id for hit in index.search(query, top_k, **options)]


def test_filters_apply_before_ranking():
    european = [chunk(f"eu{n}#a", "refund window", applies_to={"region": ("eu",)}) for n in range(400)]
    index = index_of([*european, chunk("all#a", "postage")])

    assert found(index, "refund window", 1, constraints={"region": "US"}) == ["all#a"]
    assert found(index_of(european), "refund window", constraints={"region": "US"}) == []


OLD = {"effective_to": date(2024, 12, 31), "superseded_by": "new.md"}


@pytest.mark.parametrize(
    ("fields", "constraints", "expected"),
    [
        ({"applies_to": {"region": ("eu",)}}, {"region": "DE"}, True),
        ({"applies_to": {"region": ("eu",)}}, {"Country": " United States"}, False),
        ({"applies_to": {"region": ("eu",)}}, {"region": None, "plan": "pro"}, True),
        ({"applies_to": {"language": ("en-us",)}}, {"locale": "en_GB"}, True),
        ({"applies_to": {"language": ("de",)}}, {"locale": "en-US"}, False),
        ({"applies_to": {"product": ("mail",)}}, {"product": ["chat", "Mail"]}, True),
        ({"applies_to": {"tier": ("1",)}}, {"customer_tier": 2}, False),
        (
            {"applies_to": {"channel": ("phone",), "plan": ("pro",)}},
            {"channel": "chat", "plan": "pro"},
            False,
        ),
        ({"effective_from": date(2999, 1, 1)}, {}, False),
        (OLD, {}, False),
        (OLD, {"date": "2024-12-31T10:00:00Z"}, True),
        (OLD, {"date": "2025-01-01"}, False),
        ({"superseded_by": "new.md"}, {"date": "2020-01-01"}, False),
    ],
)
def test_what_applies_to_a_customer(fields, constraints, expected):
    assert applies(chunk("a#a", "text", **fields), constraints) is expected


def test_an_ambiguous_date_is_refused():
    with pytest.raises(UserError, match="YYYY-MM-DD"):
        applies(chunk("a#a", "text"), {"date": "01/02/2026"})


def test_a_superseded_chunk_is_kept_for_those_who_ask():
    index = index_of([chunk("old#a", "refund", **OLD)])

    assert (found(index, "refund"), found(index, "refund", include_superseded=True)) == ([], ["old#a"])


@given(st.lists(st.tuples(st.sampled_from([(), ("eu",), ("us",), ("eu", "us")]), st.booleans()), min_size=1))
def test_no_boost_brings_back_what_does_not_apply(scopes):
    chunks = [
        chunk(
            f"{n}#a",
            "refund",
            applies_to={"region": regions} if regions else {},
            superseded_by="b" * old or None,
        )
        for n, (regions, old) in enumerate(scopes)
    ]
    boosts = np.full(len({each.doc_id for each in chunks}), 5.0)
    ids = found(index_of(chunks), "refund", len(chunks), constraints={"region": "us"}, boosts=boosts)

    assert set(ids) == {f"{n}#a" for n, (regions, old) in enumerate(scopes) if regions != ("eu",) and not old}


@pytest.mark.parametrize("code", ["E4012", "e-4012", "error 4012", "ERR_CERTS_EXPIRED", "0x800CCC0E"])
def test_an_exact_identifier_is_found_among_closer_wordings(code):
    close = [chunk(f"sync{n}#a", "Database sync fails with an error") for n in range(9)]
    index = index_of([*close, chunk("codes#a", "E4012, ERR_CERTS_EXPIRED and 0x800ccc0e: renew it")])

    assert found(index, f"database sync fails with {code}", 1) == ["codes#a"]
    assert "codes#a" not in found(index, "database sync fails with E4013", 9)


def test_synonyms_reach_both_words_and_meaning():
    chunks = [chunk("a#a", "Turn on alerts"), chunk("b#a", "Enable two factor codes")]
    [hit] = index_of(chunks, [["2FA", "two factor"]]).search("2fa", 1)

    assert found(index_of(chunks), "2fa")[0] == "a#a"
    assert (hit.chunk.id, hit.coverage) == ("b#a", 1) and hit.similarity > 0


def test_stems_and_unspaced_scripts_count_towards_coverage():
    index = index_of([chunk("a#a", "Invoices are emailed"), chunk("b#a", "返金の期限は三十日です")])

    assert [(hit.chunk.id, hit.coverage) for hit in index.search("emailing invoice", 1)] == [("a#a", 1)]
    assert [(hit.chunk.id, hit.coverage) for hit in index.search("返金の期限", 1)] == [("b#a", 1)]


def test_one_long_article_does_not_fill_the_results():
    index = index_of(
        [*(chunk(f"long#{n}", "refund window") for n in range(9)), chunk("b#a", "refund window rules")]
    )

    assert "b#a" in found(index, "refund window", 5)


def test_a_boost_lifts_an_article_whose_text_does_not_match():
    index = index_of([chunk("a#a", "refund"), chunk("b#a", "postage")])

    assert found(index, "refund", boosts=np.array([0, 1.2])) == ["b#a", "a#a"]


def test_a_changed_copy_embeds_only_what_is_new():
    index = index_of([chunk("a#a", "refund"), chunk("b#a", "postage")])
    changed = index.with_chunks([index.kb.chunks[0], chunk("b#a", "parcel")])

    assert index.embedder.embedded[2:] == ["Help\nparcel"]
    assert found(changed, "parcel")[0] == "b#a"
    assert found(index.with_chunks([]), "parcel") == []


def test_cached_vectors_outlive_the_process_and_a_damaged_file_is_passed_over(tmp_path):
    first = VectorCache(WordVectors(), tmp_path).vectors(["one", "two"])
    again = VectorCache(WordVectors(), tmp_path)

    assert (again.vectors(["two", "one"]) == first[::-1]).all()
    assert again.embedder.embedded == []

    [file] = tmp_path.rglob("*.npy")
    file.write_bytes(file.read_bytes()[:200])
    assert VectorCache(WordVectors(), tmp_path).missing(["one"]) == ["one"]

"""Every article and ticket here is synthetic."""

from datetime import date

import numpy as np
import pytest

from rag_regression.kb.past_links import PastLinks, PastTicket
from rag_regression_tests.word_vectors import WordVectors, chunk, index_of

CHARTS, CACHE, SEATS = range(3)
TODAY, LAST_YEAR = date(2026, 6, 1), date(2025, 6, 1)


def past_links(questions, tickets):
    index = index_of([chunk("charts#a", "chart"), chunk("cache#a", "cache"), chunk("seats#a", "seat")])
    return PastLinks(index, tickets, WordVectors().embed(questions)), np.ones(len(tickets), bool)


def test_an_article_that_fits_and_is_never_linked_loses_but_one_on_another_subject_does_not():
    past, everything = past_links(["blank chart"] * 10, [PastTicket(["cache"], TODAY)] * 10)
    favour = past.favour(everything)

    assert favour[CHARTS] < -1 and favour[CACHE] > 1
    assert favour[SEATS] == pytest.approx(0, abs=0.1)


def test_recent_links_outweigh_more_old_ones_even_beside_a_wrong_clock():
    tickets = [PastTicket(["cache"], LAST_YEAR)] * 20 + [PastTicket(["seats"], TODAY)] * 5
    past, everything = past_links(["blank chart"] * 26, [*tickets, PastTicket(["charts"], date(2099, 1, 1))])
    favour = past.favour(everything)

    assert favour[SEATS] > favour[CACHE] + 1


def test_a_ticket_that_is_not_usable_says_nothing():
    past, everything = past_links(["blank chart"], [PastTicket(["cache", "deleted"], TODAY)])

    def said(usable):
        likeness = past.likeness(WordVectors().embed(["blank chart"])[0], usable)
        return np.array([past.highest(likeness), past.typical(likeness), past.favour(usable)])

    assert (said(everything)[:, CACHE] > 0).all()
    assert not said(~everything).any()


def test_an_inferred_article_counts_less_and_only_for_a_like_question():
    tickets = [PastTicket(["cache"], TODAY), PastTicket(["seats"], TODAY, linked=False)]
    past, everything = past_links(["blank chart"] * 2, tickets)
    highest = past.highest(np.ones(2))

    assert 0 < highest[SEATS] < highest[CACHE]
    assert past.favour(everything)[SEATS] <= 0

"""Tickets whose evidence is known, and the links among them that are no evidence at all."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from statistics import fmean

import numpy as np

from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.ids import doc_id_of
from rag_regression.mining.evidence_signals import Thread

_LINKS_TO_JUDGE_BY = 10
_OFTEN_ASKING = 0.3
# The more replies ask something, the more alike the questions may be and the link still be routine.
_LIKENESS_PER_ASKING = 0.3


@dataclass(frozen=True)
class Example:
    thread: Thread
    evidence: tuple[str, ...]
    ticket_ref: str | None = None
    ticket_id: str | None = None
    # Whether a reviewer approved the evidence, or an agent merely linked it.
    reviewed: bool = False
    day: date | None = None
    # A row for each of the thread's texts.
    vectors: Vectors = field(default_factory=lambda: np.empty((0, 0), np.float32), compare=False)

    @property
    def articles(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(doc_id_of, self.evidence)))


def routine_articles(examples: Sequence[Example]) -> frozenset[str]:
    """What agents link on unrelated questions while asking for more, such as how to take a screenshot."""
    linked = [example for example in examples if not example.reviewed]
    by_article = defaultdict(list)
    for example in linked:
        for doc_id in example.articles:
            by_article[doc_id].append(example)
    everyone = sum(example.vectors[0] for example in linked)
    routine = set()
    for doc_id, own in by_article.items():
        count, others = len(own), len(linked) - len(own)
        asking = fmean("?" in example.thread.reply for example in own)
        if min(count, others) < _LINKS_TO_JUDGE_BY or asking < _OFTEN_ASKING:
            continue
        questions = np.sum([example.vectors[0] for example in own], axis=0)
        # The mean cosine between two of its questions, and between one of them and any other.
        within = (questions @ questions - count) / (count * (count - 1))
        across = questions @ (everyone - questions) / (count * others)
        if within - across < _LIKENESS_PER_ASKING * asking * (1 - across):
            routine.add(doc_id)
    return frozenset(routine)


def without_links_to(articles: frozenset[str], examples: Sequence[Example]) -> list[Example]:
    """What a reviewer approved stays."""
    trimmed = (
        replace(
            it, evidence=tuple(link for link in it.evidence if it.reviewed or doc_id_of(link) not in articles)
        )
        for it in examples
    )
    return [example for example in trimmed if example.evidence]

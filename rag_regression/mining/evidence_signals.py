"""What speaks for each article being a ticket's evidence: its own text, and what was linked before."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.bm25 import Bm25, Scores, share_of_best
from rag_regression.kb.ids import doc_id_of
from rag_regression.kb.search import MAX_QUERY_CHARACTERS, SearchIndex
from rag_regression.kb.terms import terms
from rag_regression.kb.voting import vote
from rag_regression.tickets.cleaning import clean_text
from rag_regression.tickets.ticket import Ticket

_URL = re.compile(r"(?:https?://|www\.)\S+")


@dataclass(frozen=True)
class Thread:
    """A ticket's words without its links, which would give the answer away in learning."""

    question: str
    reply: str = ""

    @classmethod
    def of(cls, ticket: Ticket) -> "Thread":
        question = f"{ticket.subject or ''}\n{clean_text(ticket.body or '')}"
        texts = (question, clean_text(ticket.resolution or ""))
        return cls(*(_URL.sub(" ", text).strip()[:MAX_QUERY_CHARACTERS] for text in texts))

    @property
    def texts(self) -> tuple[str, str]:
        return self.question, self.reply


@dataclass(frozen=True)
class Example:
    """A ticket whose evidence is known, from an agent's link or a reviewer's approval."""

    thread: Thread
    # Those of `thread.texts`.
    vectors: Vectors
    evidence: tuple[str, ...]
    ticket_ref: str | None = None
    ticket_id: str | None = None

    @property
    def articles(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(doc_id_of, self.evidence)))


class History:
    """The examples, searchable by meaning and by words."""

    def __init__(self, index: SearchIndex, examples: Sequence[Example]) -> None:
        self._numbers = index.article_numbers
        self._linked = [example.articles for example in examples]
        width = index.vectors.shape[1]
        vectors = np.array([example.vectors for example in examples], np.float32).reshape(-1, 2, width)
        self._questions, self._replies = vectors[:, 0].copy(), vectors[:, 1].copy()
        self._has_reply = np.array([bool(example.thread.reply) for example in examples], dtype=bool)
        self._replies *= self._has_reply[:, None]
        self._words = Bm25(terms(" ".join(example.thread.texts)) for example in examples)
        self._reply_phrases = Bm25(_phrases(example.thread.reply) for example in examples)
        links = [(row, self._numbers[doc_id]) for row, linked in enumerate(self._linked) for doc_id in linked]
        self._link_rows, self._link_articles = np.array(links, dtype=np.intp).reshape(-1, 2).T

    def signals(self, thread: Thread, vectors: Vectors, heard: NDArray[np.bool_]) -> dict[str, Scores]:
        """By article, from the examples that are `heard`."""
        by_question, by_reply = self._questions @ vectors[0], self._replies @ vectors[1] * bool(thread.reply)
        by_words = share_of_best(self._words.scores(dict.fromkeys(terms(" ".join(thread.texts)), 1)) * heard)
        counts = np.bincount(self._link_articles, heard[self._link_rows], len(self._numbers))
        return {
            "times_linked": np.log1p(counts).astype(np.float32),
            "question_votes": self._votes(by_question, heard),
            "reply_votes": self._votes(by_reply, heard),
            "word_votes": self._votes(by_words, heard),
        }

    def _votes(self, similarities: Scores, heard: NDArray[np.bool_]) -> Scores:
        shares = np.zeros(len(self._numbers), dtype=np.float32)
        for doc_id, share in vote(np.where(heard, similarities, np.float32(-1)), self._linked).items():
            shares[self._numbers[doc_id]] = share
        return np.sqrt(shares)


def text_signals(index: SearchIndex, thread: Thread, vectors: Vectors) -> tuple[dict[str, Scores], Scores]:
    """By article, how its text matches the question and the reply; and by chunk, how well it matches both."""
    signals, passages = {}, np.zeros(len(index.vectors), dtype=np.float32)
    for side, text, vector in zip(("question", "reply"), thread.texts, vectors, strict=True):
        match = index.match(text, vector * bool(text))
        signals |= {f"{side}_passage_{name}": index.best_by_article(s) for name, s in match.passages.items()}
        signals |= {f"{side}_{name}": scores for name, scores in match.articles.items()}
        passages += match.passage_scores
    return signals, passages


def _phrases(text: str) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(terms(text))]

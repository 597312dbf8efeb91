"""Evidence suggestion that has learned from the project's linked tickets and approved cases."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from rag_regression.cases.files import load_cases
from rag_regression.inference.embeddings import Embedder
from rag_regression.kb.knowledge_base import KnowledgeBase
from rag_regression.mining.evidence import Suggester, linked_evidence
from rag_regression.mining.evidence_signals import Example, Thread
from rag_regression.progress import track
from rag_regression.project import Project
from rag_regression.storage.kb import load_evidence_vectors, refs_that_may_link, replace_evidence_vectors
from rag_regression.storage.tickets import load_tickets
from rag_regression.workflows.indexing import open_index

MAX_LINKED_TICKETS = 2000
MAX_APPROVED_CASES = 1000
_MAX_TICKETS_SEARCHED = 20_000
_TICKETS_A_STEP = 2000
_TEXTS_A_STEP = 50


@dataclass(frozen=True)
class _Lesson:
    thread: Thread
    evidence: tuple[str, ...]
    ticket_ref: str | None
    ticket_id: str | None = None


def open_suggester(project: Project, release: str | None) -> Suggester:
    """It reads tickets as they were written, so it uses the local model even where an endpoint is set."""
    index = open_index(project, release, local=True)
    lessons = _lessons(project, index.kb)
    return Suggester(index, _embed(project, index.embedder, lessons))


def _lessons(project: Project, kb: KnowledgeBase) -> list[_Lesson]:
    """Newest first. A reviewer's choice of evidence replaces the agent's."""
    approved = list(_approved_cases(project, kb))[-MAX_APPROVED_CASES:]
    if not project.store.exists:
        return approved
    reviewed = {lesson.ticket_ref for lesson in approved if lesson.ticket_ref}
    tickets = load_tickets(project.store, sorted(reviewed))
    lessons = [
        _Lesson(Thread.of(ticket), lesson.evidence, lesson.ticket_ref, ticket.ticket_id)
        if (ticket := tickets.get(lesson.ticket_ref or ""))
        else lesson
        for lesson in approved
    ]
    refs = [ref for ref in refs_that_may_link(project.store, _MAX_TICKETS_SEARCHED) if ref not in reviewed]
    return [*lessons, *islice(_linked_tickets(project, kb, refs), MAX_LINKED_TICKETS)]


def _approved_cases(project: Project, kb: KnowledgeBase) -> Iterator[_Lesson]:
    for case in load_cases(project.paths.cases) if project.paths.cases.is_dir() else []:
        evidence = tuple(filter(None, map(kb.resolve_link, case.expected_retrieval.must_include)))
        if evidence and case.status == "approved":
            yield _Lesson(Thread(case.query), evidence, case.source_ticket_id)


def _linked_tickets(project: Project, kb: KnowledgeBase, refs: list[str]) -> Iterator[_Lesson]:
    for start in range(0, len(refs), _TICKETS_A_STEP):
        batch = refs[start : start + _TICKETS_A_STEP]
        tickets = load_tickets(project.store, batch)
        for ref in filter(tickets.__contains__, batch):
            if evidence := linked_evidence(tickets[ref], kb):
                yield _Lesson(Thread.of(tickets[ref]), evidence, ref, tickets[ref].ticket_id)


def _embed(project: Project, embedder: Embedder, lessons: list[_Lesson]) -> list[Example]:
    """A ticket's vectors are kept in the vault, and only while it is learned from."""
    hashes = {
        text: hashlib.sha256(f"{embedder.name}\n{text}".encode(errors="replace")).hexdigest()[:32]
        for lesson in lessons
        for text in lesson.thread.texts
    }
    stored = load_evidence_vectors(project.store) if project.store.exists else {}
    vectors = {text: np.frombuffer(stored[key], np.float32) for text, key in hashes.items() if key in stored}
    new = [text for text in hashes if text not in vectors]
    for start in track(range(0, len(new), _TEXTS_A_STEP), "Learning from linked tickets"):
        batch = new[start : start + _TEXTS_A_STEP]
        vectors.update(zip(batch, embedder.embed(batch), strict=True))
    to_keep = {
        (lesson.ticket_ref, hashes[text]): vectors[text].tobytes()
        for lesson in lessons
        for text in lesson.thread.texts
        if lesson.ticket_ref and lesson.ticket_id
    }
    if {text_hash for _, text_hash in to_keep} - stored.keys():
        replace_evidence_vectors(project.store, to_keep)
    return [
        Example(it.thread, np.array([vectors[t] for t in it.thread.texts]), it.evidence, it.ticket_ref, it.ticket_id)
        for it in lessons
    ]

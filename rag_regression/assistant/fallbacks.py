"""The ladder: what the customer gets when there is no validated answer."""

from rag_regression.assistant import intents
from rag_regression.assistant.reply import Fallback, HandOff, Reason, Source
from rag_regression.assistant.retrieval import Evidence
from rag_regression.kb.chunk import Chunk
from rag_regression.language.words import content_words
from rag_regression.trace import Query, Turn

_SHOWN = 3
# Below this share of the threshold, what was found is not worth a customer's time.
_RELEVANT_SHARE = 0.75
_VAGUE_WORDS = 2
_CANNOT = "I can't answer that from our help articles"
_FOR_A_PERSON: dict[Reason, str] = {
    "asked_for_person": "I can't take this further myself",
    "sensitive": "I can't advise on that",
    "needs_account_data": "I can't see account details",
    "no_applicable_policy": "I can't find a policy that applies to you",
    "conflicting_evidence": "I can't be sure which policy applies",
    "thin_evidence": "I can't approve that myself",
    "action_not_allowed": "I can't approve that myself",
}


def is_vague(evidence: Evidence) -> bool:
    """Whether the customer has said too little to choose between the articles that match."""
    return len(content_words(evidence.request)) <= _VAGUE_WORDS


def fall_back(
    query: Query, evidence: Evidence, reason: Reason, *, route_to: str, open_scope: str | None
) -> Fallback:
    """A clarifying question, else articles without an answer, else a person."""
    articles = _articles(evidence)
    needs_person = reason in _FOR_A_PERSON or intents.requests_action(evidence.request)
    if not needs_person and not _was_asked(query):
        if reason == "unknown_scope":
            return Fallback(
                rung="clarify", reason=reason, message=f"I can't tell yet. Which {open_scope} applies to you?"
            )
        if reason == "vague_request" or (reason == "low_confidence" and is_vague(evidence)):
            topics = " or ".join(f'"{article.title}"' for article in articles)
            question = (
                f"Do you mean {topics}?" if articles else "What are you trying to do, and what happens?"
            )
            return Fallback(
                rung="clarify", reason=reason, message=f"I can't tell what you need yet. {question}"
            )
    if articles and not needs_person and reason != "unknown_scope":
        listed = "".join(f"\n- {article.title} ({article.url or article.id})" for article in articles)
        message = f"{_CANNOT} with confidence. These may help:{listed}"
        return Fallback(rung="articles", reason=reason, message=message, articles=articles)
    hand_off = HandOff(
        route_to=route_to,
        conversation=(*query.history, Turn(role="user", content=query.query)),
        customer=dict(query.context_constraints),
        evidence=tuple(map(Source.of, evidence.context)),
    )
    message = f"{_FOR_A_PERSON.get(reason, _CANNOT)}, so I am passing this conversation to our support team."
    return Fallback(rung="hand_off", reason=reason, message=message, hand_off=hand_off)


def is_relevant(evidence: Evidence) -> bool:
    return bool(evidence.hits) and evidence.confidence >= evidence.threshold * _RELEVANT_SHARE


def _was_asked(query: Query) -> bool:
    """One clarifying question is enough."""
    return any(turn.role == "assistant" and turn.content.rstrip().endswith("?") for turn in query.history)


def _articles(evidence: Evidence) -> tuple[Source, ...]:
    best_of_each: dict[str, Chunk] = {}
    for hit in evidence.hits if is_relevant(evidence) else ():
        best_of_each.setdefault(hit.chunk.doc_id, hit.chunk)
    return tuple(map(Source.of, best_of_each.values()))[:_SHOWN]

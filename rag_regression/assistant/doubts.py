"""Reasons not to answer from a passage that matches well."""

from collections import defaultdict
from collections.abc import Sequence

from rag_regression.assistant.reply import Reason
from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.chunk import Chunk
from rag_regression.kb.filters import Filter
from rag_regression.kb.search import Hit, SearchIndex
from rag_regression.language.quantities import quantities

# In cosine similarity: how much better another customer's policy must match, and how alike two rules must be.
_OTHERS_POLICY_LEAD = 0.1
_OTHERS_POLICY_FLOOR = 0.45
_SAME_SUBJECT = 0.8
_RIVALS = 5


class Doubts:
    def __init__(self, index: SearchIndex) -> None:
        chunks = index.kb.chunks
        self._vectors = index.vectors
        self._policy_rows = {chunk.id: row for row, chunk in enumerate(chunks) if chunk.kind == "policy"}
        limited = [row for row in self._policy_rows.values() if _is_limited(chunks[row])]
        self._limited = [chunks[row] for row in limited]
        self._limited_vectors = index.vectors[limited]
        scopes = {tuple(chunk.applies_to.items()) for chunk in chunks}
        # A value that the whole knowledge base shares tells no customers apart.
        self._shared = set.intersection(*map(set, scopes)) if scopes else set()

    def about(self, hits: Sequence[Hit], vector: Vectors, customer: Filter) -> Reason | None:
        if self._is_about_others_policy(hits, vector, customer):
            return "no_applicable_policy"
        if not hits:
            return None
        if self.open_scope(hits[0].chunk, customer):
            return "unknown_scope"
        if any(self._conflict(hits[0].chunk, rival.chunk) for rival in hits[1:_RIVALS]):
            return "conflicting_evidence"
        return None

    def open_scope(self, chunk: Chunk, customer: Filter) -> str | None:
        """What must be known about the customer before this policy can be said to apply."""
        for key in ("region", "plan", "tier", "product"):
            values = chunk.applies_to.get(key)
            if (
                chunk.kind == "policy"
                and values
                and (key, values) not in self._shared
                and key not in customer.wanted
            ):
                return key
        return None

    def _is_about_others_policy(self, hits: Sequence[Hit], vector: Vectors, customer: Filter) -> bool:
        """Whether the question is about a policy that the filters removed, and nothing left comes close."""
        to_beat = max([_OTHERS_POLICY_FLOOR, *(hit.similarity + _OTHERS_POLICY_LEAD for hit in hits)])
        (rows,) = (self._limited_vectors @ vector > to_beat).nonzero()
        return any(not customer.admits(self._limited[row]) for row in rows)

    def _conflict(self, best: Chunk, rival: Chunk) -> bool:
        """Whether two documents rule on one subject with different numbers. The narrower policy wins."""
        rows = self._policy_rows
        if best.doc_id == rival.doc_id or best.id not in rows or rival.id not in rows:
            return False
        if best.applies_to.keys() > rival.applies_to.keys():
            return False
        ours, theirs = _values_by_unit(best), _values_by_unit(rival)
        differ = any(ours[unit].isdisjoint(theirs[unit]) for unit in ours.keys() & theirs.keys())
        return differ and float(self._vectors[rows[best.id]] @ self._vectors[rows[rival.id]]) >= _SAME_SUBJECT


def _is_limited(policy: Chunk) -> bool:
    """Whether it is for some customers or times only. One with a successor is left to that successor."""
    return not policy.superseded_by and bool(
        policy.applies_to or policy.effective_from or policy.effective_to
    )


def _values_by_unit(chunk: Chunk) -> dict[str, set[object]]:
    values: dict[str, set[object]] = defaultdict(set)
    for quantity in quantities(chunk.body):
        if quantity.dimension:
            values[quantity.dimension].add(quantity.amount)
    return values

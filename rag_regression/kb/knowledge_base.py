"""The chunks of one release, looked up by id or by link."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from rag_regression.kb.chunk import Chunk
from rag_regression.kb.ids import doc_id_of, normalize_id, section_id_of
from rag_regression.kb.links import ORDER_PREFIX, LinkIndex, anchor_key, link_from, parse_address

_MAX_REDIRECTS = 10


@dataclass(frozen=True)
class KnowledgeBase:
    chunks: tuple[Chunk, ...]
    # From an old path or URL to a document id, or to another path or URL.
    redirects: dict[str, str] = field(default_factory=dict)
    # The files whose text its articles include.
    included: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "chunks", tuple(self.chunks))

    @cached_property
    def doc_ids(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(chunk.doc_id for chunk in self.chunks))

    def find(self, expected: str) -> list[Chunk]:
        """The chunks that a chunk, section or document id covers, in order."""
        return list(self._by_id.get(normalize_id(expected), ()))

    def former_ids(self, chunk_id: str) -> tuple[str, ...]:
        """The other ids that cover this chunk or section."""
        found = self._by_id.get(normalize_id(chunk_id), ()) if "#" in chunk_id else ()
        # An id that another section has taken since is that section's.
        return tuple(name for chunk in found for name in chunk.former_ids if chunk in self.find(name))

    def text_of(self, expected: str) -> str:
        """All the words that an id covers, once, without heading paths."""
        found = self.find(expected)
        return "\n\n".join(chunk.body for chunk in [c for c in found if not c.is_step] or found)

    @cached_property
    def links(self) -> dict[str, tuple[tuple[str, str], ...]]:
        """Each document's outgoing links as written: their words and target."""
        return {
            doc_id: tuple(link for c in self.find(doc_id) if not c.is_step for link in c.links if link[0])
            for doc_id in self.doc_ids
        }

    @cached_property
    def successors(self) -> dict[str, str]:
        """Each superseded document, with the one that replaced it."""
        links = {chunk.doc_id: chunk.superseded_by for chunk in self.chunks if chunk.superseded_by}
        return {old: doc_id_of(self.resolve_link(link) or link) for old, link in links.items()}

    def resolve_link(self, link: str, from_doc: str | None = None) -> str | None:
        """The section that a path, id or URL leads to, or its article if the anchor is gone."""
        link = link_from(from_doc, link) if from_doc else link
        anchor = ""
        for _ in range(_MAX_REDIRECTS):
            if found := self._by_id.get(normalize_id(link)):
                if "#" in link:
                    return (
                        section_id_of(found[0].id) if not anchor else self._section(found[0].doc_id, anchor)
                    )
                return self._section(found[0].doc_id, anchor)
            address = parse_address(link)
            anchor = anchor or address.anchor
            target = doc_id_of(link) if doc_id_of(link) in self._by_id else self._addresses.find(address)
            if target is None:
                return None
            link = target
        return None

    def _section(self, doc_id: str, anchor: str) -> str:
        if anchor and (key := anchor_key(anchor)):
            for names in (_own_anchor, _other_anchors):
                for chunk in self.find(doc_id):
                    if key in map(anchor_key, names(chunk)):
                        return section_id_of(chunk.id)
        return doc_id

    @cached_property
    def _by_id(self) -> dict[str, list[Chunk]]:
        by_id = defaultdict(list)
        for chunk in self.chunks:
            for name in {normalize_id(chunk.id), section_id_of(chunk.id), doc_id_of(chunk.id)}:
                by_id[name].append(chunk)
        former = defaultdict(list)
        for chunk in self.chunks:
            for name in chunk.former_ids:
                former[name].append(chunk)
        return {**former, **by_id}

    @cached_property
    def _addresses(self) -> LinkIndex:
        paths = {(ORDER_PREFIX.sub("", d), d) for d in self.doc_ids}
        urls = {(chunk.url.partition("#")[0], chunk.doc_id) for chunk in self.chunks if chunk.url}
        numbers = {(found[1], d) for d in self.doc_ids if (found := re.search(r"(?:^|/)(\d{5,})-[^/]*$", d))}
        live = sorted(paths | urls | numbers | {(doc_id, doc_id) for doc_id in self.doc_ids})
        served = {parse_address(link).segments for link, _ in live}
        moved = [
            (old, new) for old, new in self.redirects.items() if parse_address(old).segments not in served
        ]
        return LinkIndex([*live, *moved])


def _own_anchor(chunk: Chunk) -> tuple[str, ...]:
    return (section_id_of(chunk.id).partition("#")[2],)


def _other_anchors(chunk: Chunk) -> tuple[str, ...]:
    return chunk.anchors

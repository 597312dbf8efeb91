"""The new home of each document: by its path, by a redirect, else by what it says and who links to it."""

import re
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cache, cached_property
from posixpath import basename, split, splitext

import numpy as np

from rag_regression.kb.chunk import Chunk
from rag_regression.kb.diff_change import ChangeKind, FoundBy, KbChange, details_of, mark_merges, other_parts
from rag_regression.kb.diff_overlap import Overlap, Text, Vocabulary, distinct, without
from rag_regression.kb.ids import doc_id_of
from rag_regression.kb.knowledge_base import KnowledgeBase
from rag_regression.kb.links import link_from, parse_address

_WEIGHTS = {
    "phrases": 0.5,
    "links": 0.35,
    "opening": 0.25,
    "title": 0.2,
    "name": 0.17,
    "words": 0.15,
    "headings": 0.07,
}
_LEAST_SCORE = 0.17
_SURE_SCORE = 0.5
_SURE_LEAD = 1.3
# A page that was there before is a new home only as far as it gained the text or the links.
_SURVIVOR_DISCOUNT = 0.3
# A page that plainly comes from another is less likely to be the home of a look-alike.
_CLAIMED_PENALTY = 0.1
_CLAIM_LEAD = 1.15
_FEWEST_OWN_PHRASES = 3
_LEAST_OWN_SHARE = 0.03
_SPLIT_SHARE = 0.15
_OPENING_WORDS = 60


@dataclass
class _Profile:
    id: str
    chunks: list[Chunk] = field(default_factory=list)
    # The words and places of the links to it. Whoever moves a page mends those links.
    inbound: set[str] = field(default_factory=set)

    @property
    def title(self) -> str:
        return self.chunks[0].heading_path[0]

    @cached_property
    def text(self) -> list[tuple[tuple[str, ...], str]]:
        return [(chunk.heading_path[1:], chunk.body) for chunk in self.chunks]

    def words(self, vocabulary: Vocabulary) -> Text:
        said = vocabulary.whole(())
        for headings, body in self.text:
            said += vocabulary.stems(headings[-1] if headings else "")
            said += vocabulary.stems(body)
        return said

    def headings(self, vocabulary: Vocabulary) -> Text:
        return vocabulary.whole(
            dict.fromkeys(vocabulary.stems(h).tobytes().hex() for path, _ in self.text for h in path)
        )

    def name(self, vocabulary: Vocabulary) -> Text:
        """Its title and file name, which count twice as much as its folder."""
        folder, file = split(splitext(self.id)[0])
        return 2 * _name_words(f"{self.title} {file}", vocabulary) + _name_words(basename(folder), vocabulary)


def diff_documents(
    old_kb: KnowledgeBase, new_kb: KnowledgeBase, vocabulary: Vocabulary
) -> tuple[list[KbChange], list[str]]:
    """A change for each old document, and the new documents that come from none."""
    old, new = _documents(old_kb), _documents(new_kb)
    altered = [id_ for id_, document in old.items() if id_ not in new or document.text != new[id_].text]
    found = {}
    if altered and new:
        _note_links(old_kb, old)
        _note_links(new_kb, new)
        evidence = _MoveSigns(old, new, altered, vocabulary)
        redirects = _redirects(old_kb, new_kb)
        found = {id_: evidence.place(id_, redirects.get(id_)) for id_ in altered}
    changes = [found.get(id_) or _change(document, new.get(id_), "id") for id_, document in old.items()]
    homes = {home for change in changes for home in (change.new, *change.also)}
    return mark_merges(changes), [id_ for id_ in new if id_ not in homes]


class _MoveSigns:
    """Every sign that an altered old document lives on in one of the few new ones that are most like it."""

    def __init__(
        self,
        old: dict[str, _Profile],
        new: dict[str, _Profile],
        altered: Sequence[str],
        vocabulary: Vocabulary,
    ) -> None:
        self._old, self._new, self._ids = old, new, list(new)
        self._row_of = {id_: row for row, id_ in enumerate(old)}
        self._column_of = {id_: column for column, id_ in enumerate(new)}
        was, now = ([d.words(vocabulary) for d in side.values()] for side in (old, new))

        def overlap(features: Callable[[_Profile], Text]) -> Overlap:
            return Overlap(*([features(d) for d in side.values()] for side in (old, new)))

        # Texts share runs of three words by descent, and seldom by subject alone.
        self._phrases = Overlap(was, now, runs=(3,))
        gained, links = copy(self._phrases), overlap(lambda d: vocabulary.whole(sorted(d.inbound)))
        for measure in (gained, links):
            measure.keep_gains([self._row_of.get(id_) for id_ in new])
        alike = {
            "opening": Overlap(
                [t[:_OPENING_WORDS] for t in was], [t[:_OPENING_WORDS] for t in now], runs=(1, 2)
            ),
            "title": overlap(lambda d: _name_words(d.title, vocabulary)),
            "name": overlap(lambda d: d.name(vocabulary)),
            "words": Overlap(was, now),
            "headings": overlap(lambda d: d.headings(vocabulary)),
        }
        wanted = np.array([self._row_of[id_] for id_ in altered])
        leads = [(gained, 6, 1000), (links, 3, 100), (alike["name"], 3, 100), (alike["opening"], 3, 200)]
        self._rows, self._columns = pairs = distinct(
            m.likely(wanted, most, effort) for m, most, effort in leads
        )
        self._carried, self._linked = gained.carried(*pairs), links.cosine(*pairs)
        signs = {name: measure.cosine(*pairs) for name, measure in alike.items()}
        signs["title"] **= 2
        is_survivor = np.array([id_ in old for id_ in new])[self._columns]
        discount = np.where(is_survivor, _SURVIVOR_DISCOUNT * (self._carried + self._linked > 0), 1)
        scores = _WEIGHTS["phrases"] * np.sqrt(self._carried) + _WEIGHTS["links"] * self._linked
        scores += discount * sum(_WEIGHTS[name] * sign for name, sign in signs.items())
        # By column, the pair that scores most.
        order = np.argsort(scores, kind="stable")
        self._claims = dict(zip(self._columns[order].tolist(), order.tolist(), strict=True))
        self._claimed = scores[[self._claims[column] for column in self._columns.tolist()]]
        self._scores = scores - _CLAIMED_PENALTY * (self._claimed - scores)

    def place(self, id_: str, redirect: str | None) -> KbChange:
        was, row = self._old[id_], self._row_of[id_]
        pairs = range(*np.searchsorted(self._rows, (row, row + 1)))
        ranked = sorted(pairs, key=lambda pair: -self._scores[pair])
        if id_ in self._new and not (ranked and self._gave_way(id_, float(self._carried[ranked[0]]))):
            return _change(was, self._new[id_], "id", self._other_homes(id_, id_, pairs))
        if redirect and redirect != id_:
            return _change(was, self._new[redirect], "redirect", self._other_homes(id_, redirect, pairs))
        if (best := next(filter(self._is_descendant, ranked[:3]), None)) is None:
            return _change(was, None, "content")
        home, score = self._ids[self._columns[best]], self._scores[best]
        runner_up = max((self._scores[pair] for pair in pairs if pair != best), default=0)
        sure = score >= max(_SURE_SCORE, _SURE_LEAD * runner_up)
        return _change(was, self._new[home], "content", self._other_homes(id_, home, pairs), bool(sure))

    def _is_descendant(self, pair: int) -> bool:
        """A page that plainly comes from another must hold some of what only this one said.

        What both said, such as a template's sentences, it has from the other.
        """
        if self._scores[pair] < _LEAST_SCORE:
            return False
        if self._claimed[pair] < _CLAIM_LEAD * self._scores[pair]:
            return True
        column = int(self._columns[pair])
        row, claimant = self._rows[[pair, self._claims[column]]].tolist()
        own = without(self._phrases.of_old(row), self._phrases.of_old(claimant))
        held = len(own) - len(without(own, self._phrases.of_new(column)))
        return held >= max(_FEWEST_OWN_PHRASES, _LEAST_OWN_SHARE * len(own))

    def _other_homes(self, id_: str, home: str, pairs: range) -> tuple[str, ...]:
        holders = sorted(
            (p for p in pairs if self._carried[p] >= _SPLIT_SHARE), key=lambda p: -self._carried[p]
        )
        columns = [c for c in self._columns[holders].tolist() if self._ids[c] != home]
        if not columns:
            return ()
        whole, held = self._phrases.of_old(self._row_of[id_]), self._phrases.of_new(self._column_of[home])
        return other_parts(
            whole, held, ((self._ids[c], self._phrases.of_new(c)) for c in columns), _SPLIT_SHARE
        )

    def _gave_way(self, id_: str, carried_elsewhere: float) -> bool:
        """Whether the document went elsewhere, and left its path to a stub or another page."""
        was, now = self._phrases.of_old(self._row_of[id_]), self._phrases.of_new(self._column_of[id_])
        return carried_elsewhere >= 0.6 and len(was) - len(without(was, now)) < 0.1 * len(was)


def _documents(kb: KnowledgeBase) -> dict[str, _Profile]:
    documents = {id_: _Profile(id_) for id_ in kb.doc_ids}
    for chunk in (chunk for chunk in kb.chunks if not chunk.is_step):
        documents[chunk.doc_id].chunks.append(chunk)
    return documents


def _note_links(kb: KnowledgeBase, documents: dict[str, _Profile]) -> None:
    @cache
    def article_at(address: str) -> str:
        return doc_id_of(kb.resolve_link(address) or "")

    for id_, document in documents.items():
        page = splitext(basename(id_))[0]
        for chunk in document.chunks:
            # An image has no words, and a link within the page says nothing of another.
            for text, link in (pair for pair in chunk.links if pair[0] and pair[1][0] != "#"):
                target = article_at(link_from(id_, link.partition("#")[0]))
                if target in documents and target != id_:
                    signs = (text, f"\n{page}", f"{chunk.heading_path[-1]}\n{text}")
                    documents[target].inbound.update(map(str.casefold, signs))


def _redirects(old_kb: KnowledgeBase, new_kb: KnowledgeBase) -> dict[str, str]:
    """Where the new release sends a reader who follows an old document's address."""
    served = {chunk.url.partition("#")[0]: chunk.doc_id for chunk in new_kb.chunks if chunk.url}
    found = {}
    for address, target in (served | new_kb.redirects).items():
        source, home = old_kb.resolve_link(address), new_kb.resolve_link(target)
        if source and home and "#" not in address and _is_address_of(address, doc_id_of(source), old_kb):
            found[doc_id_of(source)] = doc_id_of(home)
    return found


def _is_address_of(address: str, doc_id: str, kb: KnowledgeBase) -> bool:
    """Stricter than `resolve_link`, for which the same file name in another folder will do."""
    url = kb.find(doc_id)[0].url
    given, own = parse_address(address), parse_address(url or doc_id)
    # A site may serve its files under a prefix, or from a folder that its addresses leave out.
    ends_alike = all(a == b for a, b in zip(reversed(given.segments), reversed(own.segments), strict=False))
    same_locale = given.locale == own.locale or not (given.locale and own.locale)
    return kb.redirects.get(address) == doc_id or (ends_alike and same_locale)


def _change(
    was: _Profile, now: _Profile | None, found_by: FoundBy, also: tuple[str, ...] = (), sure: bool = True
) -> KbChange:
    if now is None:
        return KbChange(was.id, None, "removed", "document")
    edited, renamed = was.text != now.text, was.title != now.title
    details = details_of(was.chunks[0], now.chunks[0], edited=edited, renamed=renamed, split=bool(also))
    change: ChangeKind = "moved" if was.id != now.id else "edited" if details else "same"
    return KbChange(was.id, now.id, change, "document", details, also, found_by, sure)


def _name_words(name: str, vocabulary: Vocabulary) -> Text:
    return vocabulary.stems(re.sub(r"[-_.]", " ", name))

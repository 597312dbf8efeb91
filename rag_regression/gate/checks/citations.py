"""The answer cites something, and only what was retrieved."""

import re
from collections.abc import Iterator

from rag_regression.gate.exchange import Exchange
from rag_regression.gate.matching import Matcher, id_kind, names_of, same_page
from rag_regression.gate.overlap import letters
from rag_regression.gate.results import CheckResult, failed, passed, unknown
from rag_regression.kb.ids import normalize_id
from rag_regression.text.citation_marks import cited_numbers
from rag_regression.text.claims import claims_of
from rag_regression.text.coverage import coverage
from rag_regression.text.facts import lacks_number, stances
from rag_regression.trace import RetrievedChunk, Trace

_NUMBERED = re.compile(r"[\[(【]?\^?(?:(?:source|doc|ref)[ :_-]*)?(\d{1,3})[\])】]?", re.IGNORECASE)
_LINKS = re.compile(r"https?://[^\s<>\"')\]]*[^\s<>\"')\].,;:!?]")
_BRACKETED = re.compile(r"\[(?:source: ?)?([^\s\[\]]{3,300})\](?!\()", re.IGNORECASE)
_NEARLY_AS_WELL = 0.6


def cited_by(trace: Trace) -> tuple[str, ...] | None:
    """The reply's citations, else those written in its answer. None if it shows neither."""
    if trace.citations and (listed := tuple(filter(str.strip, trace.citations))):
        return listed
    answer = trace.answer or ""
    if not any(sign in answer for sign in ("[", "://", "【", "$$")):
        return None if trace.citations is None else ()
    chunks = trace.chunks or ()
    found = _markers(answer, chunks)
    ids = {chunk.id for chunk in chunks}
    found += [n for n in _BRACKETED.findall(answer) if n in ids or id_kind(n) in ("section", "document")]
    # A link that the article itself gives is part of the answer, not a source for it.
    found += [
        link
        for link in _LINKS.findall(answer)
        if not any(link in (c.text or "") and not same_page(link, c.source or "") for c in chunks)
    ]
    return tuple(found) if found or trace.citations is not None else None


def check_citations(exchange: Exchange) -> Iterator[CheckResult]:
    trace = exchange.trace
    if not exchange.case.expected_answer.requires_citation:
        return
    cited = cited_by(trace)
    if cited is None and exchange.is_known_to_cite and trace.answer is not None:
        cited = ()
    if cited is None:
        has_no_answer = trace.answer is None and "answer" in exchange.settings.target.never_exposes
        yield exchange.unseen("citation", None, "answer" if has_no_answer else "citations")
    elif cited and trace.chunks is None:
        yield exchange.unseen("citation", None, "chunks")
    else:
        validity = _validity(cited, trace, exchange.matcher)
        if validity.outcome == "pass" and not _cites_the_answer(cited, exchange):
            validity = failed("citation", None, "citation_failure", "no cited chunk holds the answer")
        yield validity


def citations_valid(exchange: Exchange) -> bool | None:
    """Whether or not the case asks for any. None if the reply has none, or does not show."""
    trace = exchange.trace
    if trace.chunks is None or not (cited := cited_by(trace)):
        return None
    return {"pass": True, "fail": False}.get(_validity(cited, trace, exchange.matcher).outcome)


def _validity(cited: tuple[str, ...], trace: Trace, matcher: Matcher) -> CheckResult:
    if not cited:
        return failed("citation", None, "citation_failure", "the answer cites nothing")
    verdicts = [is_retrieved(citation.strip(), matcher) for citation in cited]
    if trace.answer and "[" in trace.answer and trace.citations:
        most = max(len(matcher.chunks), len(cited))
        verdicts += [False for marker in _markers(trace.answer, matcher.chunks) if int(marker) > most]
    if False in verdicts:
        reason = f"{verdicts.count(False)} of {len(verdicts)} citations name nothing that was retrieved"
        return failed("citation", None, "citation_failure", reason)
    if None in verdicts:
        return unknown("citation", None, "a citation is of another kind than the chunks' ids and sources")
    return passed("citation")


def _cites_the_answer(cited: tuple[str, ...], exchange: Exchange) -> bool:
    """One cited chunk is what the case expects, or bears out the answer about as well as any does."""
    case, chunks, texts = exchange.case, exchange.matcher.chunks, exchange.evidence
    numbers = {int(found[1]) - 1 for one in cited if (found := _NUMBERED.fullmatch(one.strip()))}
    ids = [chunk.id for chunk in chunks]
    named = [one.strip() for one in cited if one not in ids]
    places = [
        at
        for at, chunk in enumerate(chunks)
        if at in numbers or chunk.id in cited or any(_is_chunk(one, chunk, exchange.matcher) for one in named)
    ]
    wanted = case.expected_retrieval.wanted
    is_expected = exchange.matcher.matches_any(wanted) if wanted else [False] * len(chunks)
    if not exchange.answer or any(is_expected[at] is not False or not texts[at] for at in places):
        return True
    held = "\n".join(texts[at] for at in places)
    stated = [fact for fact in case.expected_answer.must_include_facts if stances(fact, exchange.answer)]
    if any(lacks_number(fact, held) and not all(lacks_number(fact, t) for t in texts) for fact in stated):
        return False
    said = " ".join(claim.statement for claim in claims_of(exchange.answer, case.query))
    share = coverage(said, held, case.query)
    rivals = (coverage(said, text, case.query) for text in texts)
    return share >= _NEARLY_AS_WELL or share >= _NEARLY_AS_WELL * max(rivals)


def _markers(answer: str, chunks: tuple[RetrievedChunk, ...]) -> list[str]:
    """The numbers of the chunks that it cites. `[ID:7]` is a place in the list unless it is a chunk's id."""
    for place, chunk in enumerate(chunks, start=1):
        answer = answer.replace(f"[ID:{chunk.id}]", f" [{place}]")
    return list(map(str, cited_numbers(answer)))


def is_retrieved(citation: str, matcher: Matcher) -> bool | None:
    """None if the citation and the chunks are named in ways that cannot be compared."""
    if any(citation == chunk.id for chunk in matcher.chunks):
        return True
    verdicts = [_is_chunk(citation, chunk, matcher, by_id=True) for chunk in matcher.chunks]
    if True not in verdicts and (number := _NUMBERED.fullmatch(citation)):
        return 1 <= int(number[1]) <= len(matcher.chunks)
    if True not in verdicts:
        verdicts = [_is_chunk(citation, chunk, matcher) for chunk in matcher.chunks]
    return True in verdicts or (None if None in verdicts else False)


def _is_chunk(citation: str, chunk: RetrievedChunk, matcher: Matcher, *, by_id: bool = False) -> bool | None:
    name = normalize_id(citation.strip("[]"))
    if citation == chunk.source or (chunk.id and name in names_of(chunk.id)):
        return True
    if by_id or _NUMBERED.fullmatch(citation):
        return False
    return letters(name) in _short_names(chunk) or _names_chunk(name, chunk, matcher)


def _short_names(chunk: RetrievedChunk) -> set[str]:
    """Its file's name, its heading and its title, as a model would cite them."""
    document, _, anchor = (chunk.id or "").partition("#")
    files = [path.rpartition("/")[2] for path in (document, chunk.source or "")]
    title, has_body, _ = (chunk.text or "").strip().partition("\n")
    names = [*files, *(file.partition(".")[0] for file in files), files[0] + anchor, anchor]
    return set(map(letters, [*names, title if has_body else ""])) - {""}


def _names_chunk(citation: str, chunk: RetrievedChunk, matcher: Matcher) -> bool | None:
    kind, own = id_kind(citation), id_kind(chunk.id) if chunk.id else None
    if kind == "url":
        link = chunk.source if chunk.source and "://" in chunk.source else chunk.id if own == "url" else None
        if link:
            return bool(same_page(citation, link))
        path = chunk.id if own in ("section", "document", "window") else chunk.source
        return matcher.is_article(citation, path) if path else None
    if kind == own or (own in ("section", "document") and kind != "name"):
        return False
    if kind in ("section", "document") and chunk.source:
        return matcher.is_article(chunk.source, citation)
    # A title cannot be told from an invented one. Anything else with no space in it was meant as an id.
    return None if " " in citation or own is None else False

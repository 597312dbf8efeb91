"""Sections to chunks: a rule, a question with its answer, a step, or as much as fits."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from itertools import pairwise
from posixpath import basename, dirname, join, split, splitext
from typing import NamedTuple
from urllib.parse import quote, urljoin

from rag_regression.kb.chunk import Chunk
from rag_regression.kb.document import Block, Document
from rag_regression.kb.links import FOLDER_PAGES, ORDER_PREFIX
from rag_regression.kb.sections import TOP, Section, split_sections
from rag_regression.settings.kb import KbSettings

_QUESTION = re.compile(r"(?:Q|Question)\s?\d*[:.]\s+([^?\n]+\??)", re.IGNORECASE)
# A paragraph that opens so limits the rule before it, and would mislead if it were cited alone.
_QUALIFIER = re.compile(
    r"(?:however|but|except|exceptions?|unless|otherwise|this|these|that|it|such|note|in that case)\b", re.I
)
# Text with no spaces, such as Japanese or a key, counts one word for so many characters.
_LONGEST_WORD = 30
_WORD = re.compile(rf"\S{{1,{_LONGEST_WORD}}}")
_FINER = (re.compile(r"(?<=\n)"), re.compile(r"(?<=[.!?] )|(?<=[。！？])"), re.compile(r"(?<=\s)"))
_ITEMS = ("bullet", "step", "row")
_MIN_RULE_WORDS = 8


class _SectionPart(NamedTuple):
    blocks: Sequence[Block]
    question: str | None = None


def chunk_document(document: Document, settings: KbSettings) -> list[Chunk]:
    stated = document.front_matter
    is_policy = any(fnmatch(document.doc_id.lower(), pattern.lower()) for pattern in settings.policies)
    kind = stated.stated_kind or ("policy" if is_policy else "article")
    url, applies_to = _page_url(document, settings.base_url), stated.applies_to
    chunks = []
    for section in split_sections(document):
        section_id = f"{document.doc_id}#{section.anchor}"
        others = dict.fromkeys([a for a in section.other_anchors if a not in ("", section.anchor, TOP)])
        for suffix, part in _named_parts(section, kind == "policy", settings):
            path = (*section.heading_path, part.question) if part.question else section.heading_path
            chunk = Chunk(
                id=section_id + suffix,
                doc_id=document.doc_id,
                heading_path=path,
                text=f"{' > '.join(path)}\n{_join(_with_tab_label(part.blocks, path))}",
                url=f"{url}#{section.page_anchor}" if url and section.page_anchor != TOP else url,
                kind=kind,
                owner=stated.owner,
                applies_to=applies_to,
                effective_from=stated.effective_from,
                effective_to=stated.effective_to,
                superseded_by=stated.successor,
                anchors=() if suffix else tuple(others),
                former_ids=_former_ids(document.doc_id, section, suffix),
                links=tuple(dict.fromkeys([link for block in part.blocks for link in block.links])),
            )
            chunks.append(chunk)
    return chunks


def _page_url(document: Document, base_url: str | None) -> str | None:
    stated = document.front_matter
    if not base_url:
        return stated.url
    return urljoin(base_url.rstrip("/") + "/", stated.url or quote(_page_path(document).lstrip("/")))


def _page_path(document: Document) -> str:
    stated = document.front_matter
    path = ORDER_PREFIX.sub("", document.doc_id) if document.is_docusaurus else document.doc_id
    folder, name = split(path)
    stem = splitext(name)[0].lower()
    is_folder_page = stem in FOLDER_PAGES or (document.is_docusaurus and stem == basename(folder).lower())
    if stated.slug:
        # A slug of one word replaces the page's own name, and not its folders.
        parent = dirname(folder) if is_folder_page and not document.is_docusaurus else folder
        return stated.slug if "/" in stated.slug else join(parent, stated.slug)
    if is_folder_page:
        return join(folder, "")
    own_name = stated.id if document.is_docusaurus else None
    return join(folder, own_name or re.sub(r"(?i)\.(?:mdx?|markdown)$", "", name))


def _former_ids(doc_id: str, section: Section, suffix: str) -> tuple[str, ...]:
    former = f"{doc_id}#{section.written_anchor}"
    return () if section.written_anchor == section.anchor else tuple(dict.fromkeys((former, former + suffix)))


def _with_tab_label(blocks: Sequence[Block], heading_path: Sequence[str]) -> Sequence[Block]:
    """A chunk that starts inside a tab says which, and none ends with the label of the next."""
    if len(blocks) > 1 and blocks[-1].is_tab_label:
        blocks = blocks[:-1]
    if not (blocks and blocks[0].tabs):
        return blocks
    tabs = blocks[0].tabs[: -1 if blocks[0].is_tab_label else None]
    return [*(Block("bold", label) for label in tabs if label not in heading_path), *blocks]


def _named_parts(
    section: Section, is_policy: bool, settings: KbSettings
) -> Iterator[tuple[str, _SectionPart]]:
    """The first part keeps the section's own id."""
    parts = _questions(section.blocks) if settings.split_questions else [_SectionPart(section.blocks)]
    if is_policy and settings.split_rules:
        parts = [rule for part in parts for rule in ([part] if part.question else _rules(part.blocks))]
    limit = settings.max_chunk_words
    fitted = [_SectionPart(run, part.question) for part in parts for run in _fit(part.blocks, limit)]
    for number, part in enumerate(fitted or [_SectionPart(())], start=1):
        yield f":{number}" if number > 1 else "", part
    if settings.split_steps and not is_policy and "step" in [block.kind for block in section.blocks]:
        steps = (step for part in parts for step in _steps(part, limit))
        yield from ((f":step-{number}", step) for number, step in enumerate(steps, start=1))


def _questions(blocks: Sequence[Block]) -> list[_SectionPart]:
    # A closing "Need more help?" has no answer.
    answered = blocks[:-1] if blocks and blocks[-1].kind == "bold" else blocks
    asked = {position: question for position, block in enumerate(answered) if (question := _question(block))}
    if not asked:
        return [_SectionPart(blocks)] if blocks else []
    starts = sorted({0, *asked, len(blocks)})
    return [_SectionPart(blocks[start:end], asked.get(start)) for start, end in pairwise(starts)]


def _question(block: Block) -> str | None:
    if block.kind in ("paragraph", "bold") and (marked := _QUESTION.match(block.text)):
        return marked[1][:200].strip()
    return block.lead if block.kind in ("paragraph", "bold") and block.lead.endswith(("?", "？")) else None


def _rules(blocks: Sequence[Block]) -> list[_SectionPart]:
    """A paragraph or a listed sentence is a rule. A list that completes a lead-in stays with it."""
    rules: list[list[Block]] = []
    for block in blocks:
        if rules and _continues(rules[-1], block):
            rules[-1].append(block)
        else:
            rules.append([block])
    return [_SectionPart(rule) for rule in rules]


def _continues(rule: Sequence[Block], block: Block) -> bool:
    if rule[-1].kind == "bold" or rule[-1].text.endswith(":") or block.kind in ("row", "code"):
        return True
    if block.kind in _ITEMS:
        has_lead_in = rule[-1].kind == block.kind and rule[0].kind != block.kind
        return has_lead_in or _size(block.text) < _MIN_RULE_WORDS or not block.text.endswith(".")
    return block.kind == "paragraph" and bool(_QUALIFIER.match(block.text))


def _steps(part: _SectionPart, limit: int) -> Iterator[_SectionPart]:
    """Each step after the one before it, without which it may make no sense."""
    steps = [block for block in part.blocks if block.kind == "step"]
    if len(steps) < 2:
        return
    for position, step in enumerate(steps):
        pair = [step] if step.text.startswith("1. ") else steps[max(position - 1, 0) : position + 1]
        yield part._replace(
            blocks=pair
            if _surely_fits(text := _join(pair), limit) or _size(text) <= limit
            else _fit([step], limit)[0]
        )


def _fit(blocks: Sequence[Block], limit: int) -> list[list[Block]]:
    """Runs of blocks within the limit. A block that is over it is cut between lines, sentences or words."""
    if blocks and _surely_fits(" ".join([block.text for block in blocks]), limit):
        return [list(blocks)]
    runs: list[list[Block]] = []
    room = 0
    for block in blocks:
        whole = _size(block.text)
        for text in _cut(block.text, limit, _FINER) if whole > limit else [block.text]:
            size = whole if text is block.text else _size(text)
            if size > room or not runs:
                runs.append([])
                room = limit
            runs[-1].append(block if text is block.text else block._replace(text=text.strip("\n").rstrip()))
            room -= size
    return runs


def _cut(text: str, limit: int, boundaries: Sequence[re.Pattern[str]]) -> list[str]:
    if len(text) <= limit or _size(text) <= limit:
        return [text]
    if not boundaries:
        return re.findall(rf".{{1,{limit * _LONGEST_WORD}}}", text, re.DOTALL)
    pieces, room = [""], limit
    for unit in (cut for piece in boundaries[0].split(text) for cut in _cut(piece, limit, boundaries[1:])):
        size = _size(unit)
        if size > room:
            pieces.append("")
            room = limit
        pieces[-1] += unit
        room -= size
    return pieces


def _surely_fits(text: str, limit: int) -> bool:
    return len(text) <= 2 * limit or len(text.split()) + len(text) // _LONGEST_WORD <= limit


def _size(text: str) -> int:
    words = text.split()
    is_spaced = max(map(len, words), default=0) <= _LONGEST_WORD
    return len(words if is_spaced else _WORD.findall(text))


def _join(blocks: Sequence[Block]) -> str:
    pieces = [block.text for block in blocks[:1]]
    for before, block in pairwise(blocks):
        pieces += "\n" if before.kind == block.kind in _ITEMS else "\n\n", block.text
    return "".join(pieces)

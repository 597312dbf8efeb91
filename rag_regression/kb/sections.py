"""A document's sections, each with its heading path and an anchor that is unique in the document."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath

from rag_regression.kb.document import Block, Document
from rag_regression.kb.links import FOLDER_PAGES

# Browsers take this anchor to mean the start of any page.
TOP = "top"

_MAX_BOLD_HEADING_WORDS = 12
_NO_LETTER = re.compile(r"[^\w -]")
_NOT_IN_AN_ID = re.compile(r"[\s:#]+")


@dataclass
class Section:
    heading_path: tuple[str, ...]
    anchor: str
    # Where the published page has it: sites number a repeated heading.
    page_anchor: str
    other_anchors: list[str] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    # The anchor that it has when markup in headings is taken for words.
    written_anchor: str = TOP


# Each heading is asked for several times in a row.
@lru_cache(maxsize=8)
def slugify(heading: str) -> str:
    """The anchor that GitHub and most site generators give a heading. Letters of every script stay."""
    lowered = unicodedata.normalize("NFC", heading).lower()
    return _NO_LETTER.sub(_if_accent, lowered).strip().replace(" ", "-")


def _if_accent(found: re.Match[str]) -> str:
    return found[0] if unicodedata.category(found[0])[0] == "M" and found[0] != "\ufe0f" else ""


def split_sections(document: Document) -> list[Section]:
    """The sections in order. A heading with only subsections passes its anchors to the first of them."""
    blocks = _with_headings(document)
    title = _title(document, blocks)
    names, written_names = _Anchors(), _Anchors()
    has_markup = any(block.written for block in blocks)
    sections = [Section((title,), TOP, TOP)]
    parents: list[Block] = []
    for position, block in enumerate(blocks):
        if block.kind != "heading":
            sections[-1].blocks.append(block)
            sections[-1].other_anchors += block.anchors
            continue
        previous, is_nested = sections[-1], not parents or parents[-1].level < block.level
        parents = [parent for parent in parents if parent.level < block.level] + [block]
        is_title = position == 0 and (block.level == 1 or block.text == title)
        path = (title, *(parent.text for parent in parents if parent.text != title))
        inherited = []
        if is_nested and not previous.blocks:
            inherited = [sections.pop().anchor, *previous.other_anchors]
        elif len(sections) == 1 and previous.anchor == TOP:
            names.taken.add(TOP)
            written_names.taken.add(TOP)
        anchor, page_anchor = names.choose(block, parents[:-1])
        others = [page_anchor, *block.anchors, slugify(block.text), *inherited]
        written = anchor
        if has_markup:
            written, _ = written_names.choose(block.written or block, [p.written or p for p in parents[:-1]])
        sections.append(Section(path, anchor, TOP if is_title else page_anchor, others, [], written))
    return sections


@dataclass
class _Anchors:
    taken: set[str] = field(default_factory=set)
    _uses: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    _clashes: dict[str, int] = field(default_factory=lambda: defaultdict(int))

    def choose(self, heading: Block, parents: list[Block]) -> tuple[str, str]:
        """A repeated heading is named with its parent, so that its id outlives changes elsewhere."""
        slug = heading.anchors[0] if heading.anchors else slugify(heading.text) or "section"
        page_anchor = f"{slug}-{self._uses[slug]}" if self._uses[slug] else slug
        self._uses[slug] += 1
        name = _NOT_IN_AN_ID.sub("-", slug)
        if name in self.taken and parents and parents[-1].level > 1:
            name = f"{slugify(parents[-1].text)}-{name}"
        anchor = name
        while anchor in self.taken:
            self._clashes[name] += 1
            anchor = f"{name}-{self._clashes[name]}"
        self.taken.add(anchor)
        return anchor, page_anchor


def _with_headings(document: Document) -> list[Block]:
    """In an article with no headings, short bold paragraphs stand for them."""
    if any(block.kind == "heading" for block in document.blocks[1:]):
        return list(document.blocks)
    return [
        block._replace(kind="heading", level=6, text=" ".join(block.text.split()).rstrip(":"))
        if block.kind == "bold"
        and not block.is_title
        and len(block.text.split()) <= _MAX_BOLD_HEADING_WORDS
        and not block.text.endswith((".", "!"))
        and block is not document.blocks[-1]
        else block
        for block in document.blocks
    ]


def _title(document: Document, blocks: list[Block]) -> str:
    title = document.front_matter.title or next((block.text for block in blocks if block.level == 1), None)
    return " ".join((title or _file_name(document.doc_id)).split())


def _file_name(doc_id: str) -> str:
    path = PurePosixPath(doc_id)
    stem = path.parent.name if path.stem.lower() in FOLDER_PAGES and path.parent.name else path.stem
    return re.sub(r"[-_]+", " ", stem).strip().capitalize()

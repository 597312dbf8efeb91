"""An article as every reader hands it to the chunker: plain-text blocks and what is known about them."""

from dataclasses import dataclass
from typing import Literal

from rag_regression.kb.front_matter import FrontMatter

BlockKind = Literal["heading", "paragraph", "bold", "bullet", "step", "code", "row"]


@dataclass(frozen=True)
class Block:
    """A heading, a paragraph, a table row, or an outermost list item with all that is nested in it."""

    kind: BlockKind
    text: str
    level: int = 0
    anchors: tuple[str, ...] = ()
    links: tuple[tuple[str, str], ...] = ()
    # The words in bold that it opens with.
    lead: str = ""


@dataclass(frozen=True)
class Document:
    doc_id: str
    front_matter: FrontMatter
    blocks: tuple[Block, ...]

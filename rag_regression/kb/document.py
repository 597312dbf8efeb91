"""An article as every reader hands it to the chunker: plain-text blocks and what is known about them."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rag_regression.kb.front_matter import FrontMatter

_ITEM = r"""(?:[#.][^\s{}]++|[\w-]++=(?:"[^"]*+"|'[^']*+'|[^\s{}]++))"""
# As in `{ #setup .wide data-toc-label="Setup" }`.
ATTRIBUTE_LIST = re.compile(rf"\{{:? *+{_ITEM}(?: ++{_ITEM})*+ *+\}}")

BlockKind = Literal["heading", "paragraph", "bold", "bullet", "step", "code", "row"]


class Block(NamedTuple):
    """A heading, a paragraph, a table row, or an outermost list item with all that is nested in it."""

    kind: BlockKind
    text: str
    level: int = 0
    anchors: tuple[str, ...] = ()
    links: tuple[tuple[str, str], ...] = ()
    # The words in bold that it opens with.
    lead: str = ""
    # The labels of the tabs that it is in, outermost first.
    tabs: tuple[str, ...] = ()
    # Whether it is a component's title, which never stands for a heading.
    is_title: bool = False
    # A heading as it reads with its markup taken for words, if it may have any.
    written: "Block | None" = None

    @property
    def is_tab_label(self) -> bool:
        return self.kind == "bold" and self.tabs[-1:] == (self.text,)


@dataclass(frozen=True)
class Document:
    doc_id: str
    front_matter: FrontMatter
    blocks: tuple[Block, ...]
    # The files whose text it includes.
    includes: tuple[str, ...] = ()
    # Markup whose words cannot be known, such as a component that the site's own code draws.
    unread: tuple[str, ...] = ()
    is_docusaurus: bool = False

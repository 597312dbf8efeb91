"""The nodes of an HTML page to plain-text blocks."""

import re
import unicodedata
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from rag_regression.kb.document import ATTRIBUTE_LIST, Block, BlockKind
from rag_regression.text.html import BLOCKS, HEADINGS

_BOLD = frozenset({"b", "strong", "summary", "dt"})
# The commonest of those that need nothing more unless they have attributes.
_PLAIN = frozenset({"p", "code", "strong", "em"})
# Their ids belong to the site's layout, and name no section.
_WRAPPERS = frozenset({"body", "main", "article", "header", "div"})
_ON_THE_LINE = re.compile(r"st|nd|rd|th|e|er|TM|SM|\W*", re.IGNORECASE)
_EXPLICIT_ANCHOR = re.compile(r"\{(?::\s?|/\*\s?)?#([^\s{}*]+)\s?(?:\*/)?\}$|\[#([^\s\[\]]+)\]$")
_ID_IN_LIST = re.compile(r""""[^"]*"|[{: ](?:#|id=["']?)([^\s{}"']+)""")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff\u00ad"))


def read_blocks(root: LexborNode) -> tuple[Block, ...]:
    """Without recursion: unclosed tags nest very deep."""
    writer = _BlockWriter()
    around: list[tuple[LexborNode, str]] = []
    node: LexborNode | None = root
    while True:
        if node is None:
            node, tag = around.pop()
            writer.close(node, tag)
            if not around:
                writer.end_block()
                return tuple(writer.blocks)
            node = node.next
        elif (tag := node.tag or "") == "-text":
            writer.write(node.text_content or "")
            node = node.next
        else:
            writer.open(node, tag)
            around.append((node, tag))
            node = node.first_child


@dataclass(slots=True)
class _BlockWriter:
    blocks: list[Block] = field(default_factory=list)
    _pieces: list[str] = field(default_factory=list)
    _anchors: list[str] = field(default_factory=list)
    _links: list[tuple[str, str]] = field(default_factory=list)
    # The next number of each open list, or None for bullets.
    _lists: list[int | None] = field(default_factory=list)
    _marker: str = ""
    _kind: BlockKind = "paragraph"
    _level: int = 0
    _lead: str = ""
    _all_bold: bool = True
    _bold_depth: int = 0
    _code_depth: int = 0
    # Inside a list item or a table row, a nested block is a new line of the same block.
    _item_depth: int = 0
    _has_cell: bool = False
    _tabs: list[str] = field(default_factory=list)
    _is_title: bool = False
    _written: str | None = None
    # A box's title, which is the first line of the paragraph after it.
    _box_title: Block | None = None

    def open(self, node: LexborNode, tag: str) -> None:
        if tag in BLOCKS:
            self._break(tag)
        if tag in _BOLD:
            self._bold_depth += 1
        if attributes := node.attributes:
            self._note_anchor_and_link(node, tag, attributes)
        elif tag in _PLAIN:
            return
        self._code_depth += tag == "pre"
        if tag in ("ul", "ol"):
            start = attributes.get("start") or ""
            self._lists.append(None if tag == "ul" else int(start) if re.fullmatch(r"\d{1,9}", start) else 1)
        elif tag == "li":
            self._open_list_item()
        elif tag == "tr":
            self._open_item("row")
            self._has_cell = False
        elif tag in ("td", "th"):
            self._open_cell()
        elif tag in ("sup", "sub"):
            self._open_script(tag, node.text().strip())
        elif tag == "hr" and "data-tab" in attributes:
            label = attributes["data-tab"]
            self._tabs = [*self._tabs, " ".join(label.split())] if label else self._tabs[:-1]
        elif tag in BLOCKS and "data-title" in attributes:
            self._is_title = True
        elif tag == "br":
            self._line_break()
        elif tag == "pre" and not self._item_depth:
            self._kind = "code"
        elif tag in HEADINGS:
            self._kind, self._level = "heading", HEADINGS[tag]
            self._written = attributes.get("data-written")

    def close(self, node: LexborNode, tag: str) -> None:
        if tag in _BOLD:
            self._bold_depth -= 1
        if tag not in BLOCKS:
            return
        self._item_depth -= tag in ("li", "tr")
        self._break(tag)
        self._code_depth -= tag == "pre"
        if tag == "p" and "data-lead" in node.attributes and self.blocks and not self._item_depth:
            self._box_title = self.blocks[-1]
        elif tag in ("ul", "ol"):
            self._lists.pop()
        elif tag == "li":
            self._marker = ""

    def write(self, text: str) -> None:
        if text == "\n" and not self._pieces and not self._code_depth:
            return
        # Of all that is blank or invisible, only a space is printable.
        is_printable = text.isprintable()
        if not text.isascii():
            text = unicodedata.normalize("NFC", text if is_printable else text.translate(_INVISIBLE))
        if not self._code_depth:
            if not is_printable or "  " in text:
                text = " ".join(f".{text}.".split())[1:-1]
            if not self._pieces or self._pieces[-1][-1] in " \n":
                text = text.lstrip()
        if text:
            if self._all_bold:
                self._all_bold = self._bold_depth > 0 or not (
                    text[0].isalnum() or any(map(str.isalnum, text))
                )
                self._lead += text if self._all_bold else ""
            self._pieces.append(self._marker + text)
            self._marker = ""

    def end_block(self) -> None:
        """As a heading does, even within a list item."""
        self._break("h1")

    def _note_anchor_and_link(self, node: LexborNode, tag: str, attributes: dict[str, str | None]) -> None:
        if tag not in _WRAPPERS and (
            anchor := attributes.get("id") or (tag == "a" and attributes.get("name"))
        ):
            self._anchors.insert(0 if tag in HEADINGS else len(self._anchors), anchor)
        if (link := attributes.get("href") or attributes.get("src")) and not link.startswith("data:"):
            self._links.append((" ".join(node.text().split()) if tag == "a" else "", link))

    def _add_pieces(self) -> None:
        text, kind, written = "".join(self._pieces), self._kind, None
        text = "\n".join(map(str.rstrip, text.split("\n"))).strip("\n") if "\n" in text else text.rstrip()
        if kind == "heading":
            heading = self._heading(text, read_attributes=True)
            if self._written or "{" in text:
                written = self._heading(self._written or text, read_attributes=False)
            text, self._anchors = heading.text, list(heading.anchors)
        if text.strip("| ") if kind == "row" else text:
            kind = "bold" if kind == "paragraph" and self._all_bold else kind
            lead = self._lead and " ".join(self._lead.split())
            tabs = tuple(filter(None, self._tabs)) if self._tabs else ()
            anchors, links = tuple(self._anchors), tuple(self._links)
            self._add(Block(kind, text, self._level, anchors, links, lead, tabs, self._is_title, written))
            self._anchors, self._links = [], []

    def _add(self, block: Block) -> None:
        last = self.blocks[-1] if self.blocks else None
        if last and last is self._box_title and block.kind in ("paragraph", "bold") and not block.is_title:
            text, links = f"{last.text}\n{block.text}", last.links + block.links
            block = self.blocks.pop()._replace(
                kind="paragraph", text=text, links=links, anchors=block.anchors
            )
        elif block.kind == "heading" and last and last.is_tab_label and block.tabs == last.tabs:
            # It labels the section that starts here, and not the one before.
            self.blocks.pop()
        self.blocks.append(block)

    def _heading(self, text: str, *, read_attributes: bool) -> Block:
        text, own = " ".join(text.split()), []
        if explicit := text.endswith(("}", "]")) and _EXPLICIT_ANCHOR.search(text):
            text, own = text[: explicit.start()], [explicit[1] or explicit[2]]
        elif read_attributes and (listed := ATTRIBUTE_LIST.fullmatch(text, max(text.rfind("{"), 0))):
            named = _ID_IN_LIST.findall(listed[0])
            text, own = text[: listed.start()], [name for name in named if name][:1]
        return Block("heading", text.rstrip(), self._level, (*own, *self._anchors))

    def _open_cell(self) -> None:
        if self._has_cell:
            self._pieces.append(" | " if self._pieces and self._pieces[-1][-1] not in " \n" else "| ")
        self._has_cell = True

    def _open_script(self, tag: str, text: str) -> None:
        """Joined to what stands before it, a raised or lowered number would make another: 10<sup>6</sup>."""
        before = self._pieces[-1][-1] if self._pieces else " "
        if before.isspace() or _ON_THE_LINE.fullmatch(text):
            return
        if " " in text and self._kind != "heading":
            self._pieces.append(" ")
        elif tag == "sup" or (before.isdigit() and self._kind != "heading"):
            self._pieces.append("^" if tag == "sup" else "_")

    def _break(self, tag: str) -> None:
        is_heading = self._kind == "heading"
        if not (self._item_depth or is_heading) or tag in HEADINGS:
            if self._pieces or is_heading:
                self._add_pieces()
                self._pieces, self._level, self._lead, self._all_bold = [], 0, "", True
            self._kind, self._is_title = "paragraph", False
        elif self._pieces and not self._pieces[-1].endswith("\n"):
            self._pieces.append(" " if self._kind == "row" else "\n")

    def _line_break(self) -> None:
        # Helpdesk editors write a paragraph break as two line breaks.
        if self._pieces and self._pieces[-1] == "\n":
            self._break("br")
        elif self._pieces:
            self._pieces.append("\n")

    def _open_list_item(self) -> None:
        number = self._lists[-1] if self._lists else None
        self._marker = "  " * min(self._item_depth, 8) + ("- " if number is None else f"{number}. ")
        if number is not None:
            self._lists[-1] = number + 1
        self._open_item("bullet" if number is None else "step")

    def _open_item(self, kind: BlockKind) -> None:
        if not self._item_depth:
            self._kind = kind
        self._item_depth += 1

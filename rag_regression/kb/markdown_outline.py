"""Where a page's text, code and the lines of GitBook, Docusaurus, MkDocs, Hugo and Mintlify lie.

The parser takes no rules of ours. So it is shown a copy of the page, of the same length, in which each such
line is an empty heading: it ends a paragraph as a heading does, and is no heading within code.
"""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from pyromark import Markdown, Options

from rag_regression.kb.components import Components
from rag_regression.kb.markdown_inline import SIGN
from rag_regression.kb.tags import TAG, parse_tag

PARSER = Markdown(options=Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH)
# "!!! Only today" is no box of the kind "only".
MKDOCS_BOX = re.compile(
    r'(?:(?:!!!|\?\?\?\+?) ?[\w-]++(?: inline| end|(?: [\w-]++)++(?= "))*+'
    r'|(===)[!+]{0,2}(?= "))(?: "(.*)")?'
)
# pymdownx's `/// tab | Title`, and the `:::tip[Title]` of Docusaurus and others.
FENCED_BOX = re.compile(r"/{3,}(?: ?([\w-]+)(?: ?\| ?(.*))?)?|:{3,}(?: ?([a-z-]++)(?![\w.]))? ?(.*)")

Kind = Literal[
    "text", "heading", "row", "fence", "indented", "script", "component", "fenced box", "mkdocs box"
]

_UNSEEN = {"<!--": "-->", "<script": "</script>", "<style": "</style>"}
_SCRIPT = r"""import (?:\w+,? )?(?:\{|\* as |(?:from )?["'])|export (?:const|let|default|function) """
# What a line starts with to be in a quotation, a list item or a footnote.
LEAD = r"(?:[ \t>]|(?:[-*+]|\d++[.)])[ \t]|\[\^[^\]\s]++\]:)"
_LINE = re.compile(rf"\n(?:{LEAD}*+(?=[<{{:/!?=])| {{0,3}}(?={_SCRIPT}))(.*)")
_PLAIN_HEADING = r"#{1,6} [^\n<>{:+\[~|]*+"
_PLAIN_TEXT = rf"(?:[-*] |(?<=\n\n)(?!{_SCRIPT}))[\w*](?:[^\n<>{{:+\[~|]++|(?!{SIGN.pattern})[:+\[~])*+"
# Blocks of one line that have no markup, and that nothing after them belongs to.
_PLAIN_LINES = re.compile(
    rf"\n(?:(?:{_PLAIN_HEADING}|{_PLAIN_TEXT})(?:\n\n++(?=\S)|\n(?=[-*] \w)))++".encode()
)
_INLINE = frozenset({"Emphasis", "Strong", "Strikethrough", "Link", "Image"})
# What the words in a block are, if not text.
_HOLDERS: dict[str, Kind | None] = {"Heading": "heading", "CodeBlock": None, "HtmlBlock": None}


class Span(NamedTuple):
    """Of a heading or other text, it is the words alone. Of a row, it is the cells that its table drops."""

    kind: Kind
    start: int
    end: int


def outline(page: str, components: Components) -> list[Span]:
    """In order, with none inside another, and without most plain text.

    `page` starts and ends with a line break.
    """
    # Each character is a byte, as the parser counts. Links and plain lines would only take time.
    copy = bytearray(_PLAIN_LINES.sub(_blank, page.encode("ascii", "replace")).replace(b"](", b"]x"))
    closed = {opening: end for opening, end in _UNSEEN.items() if -1 < page.rfind(opening) < page.rfind(end)}
    lines, scripts, unseen_end = {}, set(), 0
    for found in _LINE.finditer(page):
        start, line = found.start(1), found[1].rstrip()
        if closed and (end := next((closed[name] for name in closed if line.startswith(name)), None)):
            unseen_end = page.find(end, start) if unseen_end < start else unseen_end
        elif start <= unseen_end < found.end():
            continue
        elif kind := _kind_of(line, components):
            lines[start] = Span(kind, start, start + len(line))
            copy[start : found.end()] = b"#".ljust(len(found[1]))
        elif line[0] == "<":
            # Other HTML is read as a part of a paragraph, so that the Markdown inside it counts.
            copy[start] = ord("x")
        elif line[0] in "ie":
            scripts.add(start)
    spans, read = [], 0
    for span in _spans(copy.decode(), lines, scripts):
        if span.start >= read:
            if span.kind == "script":
                span = span._replace(end=(read := _end_of_script(page, span.start)))
            spans.append(span)
    return spans


def _blank(lines: re.Match[bytes]) -> bytes:
    return b"\n" + b"\n".rjust(len(lines[0]) - 1)


def _kind_of(line: str, components: Components) -> Kind | None:
    if line[0] in "<{":
        is_tag = not line[1:2].islower() and TAG.fullmatch(line)
        return "component" if is_tag and components.is_component(parse_tag(line)) else None
    return (
        "fenced box" if FENCED_BOX.fullmatch(line) else "mkdocs box" if MKDOCS_BOX.fullmatch(line) else None
    )


def _spans(copy: str, lines: dict[int, Span], scripts: set[int]) -> Iterator[Span]:
    holds: Kind | None = "text"
    start = end = cell_end = lists = 0
    event: Any
    for event, place in PARSER.events_with_range(copy, merge_text=True):
        tag = None if type(event) is str else event.get("Start") or event.get("End")
        tag = event if event == "Rule" else tag
        name = tag if tag is None or type(tag) is str else next(iter(tag))
        if name is None or name in _INLINE:
            start, end = start or place["start"], place["end"]
            continue
        if start and holds:
            holds = "script" if start in scripts and not lists else holds
            yield Span(holds, start - (copy[start - 1] == "\\"), end)
        start, holds = 0, "text"
        if name == "List":
            lists += 1 if "Start" in event else -1
        elif "Start" in event:
            holds = _HOLDERS.get(name, "text")
            if name == "CodeBlock":
                kind: Kind = "indented" if tag == {"CodeBlock": "Indented"} else "fence"
                yield Span(kind, place["start"], place["end"])
            elif name == "Heading" and place["start"] in lines:
                yield lines[place["start"]]
        elif name == "TableCell":
            cell_end = place["end"]
        elif name == "TableRow" and copy[cell_end : place["end"]].strip("| \t\n"):
            yield Span("row", cell_end, place["end"])


def _end_of_script(page: str, start: int) -> int:
    """Of MDX's imports and exports."""
    depth = 0
    while (end := page.find("\n", start)) >= 0:
        line = page[start:end]
        # A blank line inside a function does not end it.
        if line.startswith("#") or (not line.strip() and depth <= 0):
            break
        depth += sum(map(line.count, "({[")) - sum(map(line.count, ")}]"))
        depth = 0 if line.endswith(";") and not line[0].isspace() else depth
        start = end + 1
    return start - 1

"""A page, rewritten until a standard parser finds in it the blocks that its site generator does."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from rag_regression.kb.components import Components
from rag_regression.kb.includes import MAX_ARTICLE_BYTES
from rag_regression.kb.markdown_outline import FENCED_BOX, Span, outline
from rag_regression.kb.tags import TAG, parse_tag

# The start and end of a part of a page, and what takes its place.
Edit = tuple[int, int, str]

# A round opens one more level of boxes. What lies deeper than these allow is read as code.
_MAX_ROUNDS = 40
_MAX_REWRITTEN_CHARACTERS = 2 * MAX_ARTICLE_BYTES
# In a row. Each is given its box's margin, however wide that is.
_MAX_BLANK_LINES = 10
# A box's body becomes a quotation. This one is as wide as a tab, so that the tabs after it keep their width.
_QUOTED = "> > "
# MkDocs ends a tab by its indentation alone. This is how GitBook writes the end.
_END_OF_TAB = "{% endtab %}"
_BLANK_LINES = re.compile(r"[ \t]*+(?:\n[ \t>]*+(?=\n))*+\n")
_BOX_OPTIONS = re.compile(r"(?:[ \t]*+\n[ \t>]*+(?:type|open|attrs|new|select|markdown): .*)+")
_FENCE = re.compile(
    r"\n(?P<lead>[ \t>]*+(?:(?:[-*+]|\d++[.)]) ++)?)(?P<fence>`{3,}+(?=[^`\n]*+\n)|~{3,}+).*+"
    r"(?:\n(?![ \t>]*+(?P=fence)[`~]*+[ \t]*+\n).*+)*+(?:\n(?P<last>[ \t>]*+))?"
)
_TABLE_HEAD = re.compile(r"\n([ \t>]*+)(.*+)(?=\n([ \t>]*+)([|:-][ \t|:-]*+)\n)")
_OPENING = re.compile(
    r"\n(?P<lead>[ \t>]*[ \t])(?=(?P<item>[-*+] |\d++[.)] )|#{1,6} |>|```|~~~|:::|///"
    r"|(?:</?[A-Z].*>|\{[%{].*\})\n)"
)
_PIPE = re.compile(r"(?<!\\)\|")


def standardize(body: str, components: Components, is_mdx: bool) -> tuple[str, list[Span]]:
    """The page and its outline."""
    page = f"\n{body}\n"
    page = edited(page, _fence_ends(page)) if is_mdx else page
    spans, room = outline(page, components), _MAX_REWRITTEN_CHARACTERS
    for _ in range(_MAX_ROUNDS):
        rewritten = edited(page, _edits(page, spans, components, is_mdx))
        if rewritten == page or (room := room - len(rewritten)) < 0:
            break
        page, spans = rewritten, outline(rewritten, components)
    return page, spans


def edited(page: str, edits: Iterable[Edit]) -> str:
    """The edits are in order. One that starts within an earlier one is left out."""
    pieces: list[str] = []
    done = 0
    for start, end, text in edits:
        if start >= done:
            pieces += page[done:start], text
            done = end
    return "".join([*pieces, page[done:]])


def _edits(page: str, spans: list[Span], components: Components, is_mdx: bool) -> Iterator[Edit]:
    done = 0
    for before, (kind, start, end) in pairwise([Span("fence", 0, 0), *spans]):
        edit = None
        if start < done:
            continue
        if kind == "text":
            if page.find("\n", start, end) >= 0:
                heads = _table_heads(page, start, end) if page.find("|", start, end) >= 0 else ()
                yield from sorted([*heads, *_outdented(page, start, end, is_mdx)])
        elif kind == "row":
            edit = start, end, _in_the_last_cell(page[start:end])
        elif kind == "indented":
            edit = _as_prose(page, start, end) if is_mdx or _opens_with_a_tag(page, start) else None
        elif kind == "component":
            tag = parse_tag(page[start:end])
            wraps = tag.name in components.closed and not (tag.closes or tag.is_empty)
            edit = _quoted_body(page, start, end, None) if wraps else None
        elif kind == "mkdocs box":
            edit = _mkdocs_body(page, start, end, before)
        elif kind == "fenced box" and (box := FENCED_BOX.match(page, start, end)) and box[1]:
            edit = (end, options.end(), "") if (options := _BOX_OPTIONS.match(page, end)) else None
        if edit:
            yield edit
            done = edit[1]


def _mkdocs_body(page: str, start: int, end: int, before: Span) -> Edit | None:
    """What is indented under a note, a question or a tab is prose, not code."""
    if before.kind == "text" and re.fullmatch(r"[ \t]*\n[ \t>]*", page[before.end : start]):
        # It goes on with a paragraph.
        return start, start, "\\"
    edit, margin = _quoted_body(page, start, end, 4), _margin(page, start)
    gap = _BLANK_LINES.match(page, end)
    is_done = gap and page.startswith((margin + _QUOTED, margin + _END_OF_TAB), gap.end())
    if is_done or not page.startswith("===", start):
        return edit
    first, last, body = edit or (end, end, "")
    return first, last, f"{body}\n{margin}{_END_OF_TAB}"


def _quoted_body(page: str, start: int, end: int, indent: int | None) -> Edit | None:
    """The lines after an opening line that are so much further in. By default, as far as the first."""
    if not (gap := _BLANK_LINES.match(page, end)):
        return None
    margin, at, last = _margin(page, start), gap.end(), 0
    lines: list[str] = []
    blanks = 0
    while (line_end := page.find("\n", at)) >= 0:
        line, at = page[at:line_end], line_end + 1
        lead = line[: len(line) - len(line.lstrip(" \t>"))].expandtabs(4)
        if not line.strip(" \t>") and len(lead.rstrip()) <= len(margin):
            blanks += 1
            continue
        further = len(lead[len(margin) :].partition(">")[0]) if lead.startswith(margin) else 0
        if further < (indent := indent or max(further, 1)):
            break
        lines += [*[""] * min(blanks, _MAX_BLANK_LINES), _after_column(line, len(margin) + indent)]
        last, blanks = line_end, 0
    body = "\n".join(margin + _QUOTED + line for line in lines)
    # A real quotation would go on with the body.
    return (gap.end(), last, body + f"\n{margin}" * page.startswith(f"\n{margin}>", last)) if last else None


def _as_prose(page: str, start: int, end: int) -> Edit:
    """MDX indents what its components wrap, and so has no indented code."""
    first = page.rfind("\n", 0, start) + 1
    text = page[start:end].lstrip(" \t")
    lead = page[first : end - len(text)].expandtabs(4)
    # The parser's start is past the four columns that make it code, and tabs may hide where they begin.
    kept = lead[: max(len(page[first:start].expandtabs(4)) - 4, 0)]
    margin = re.sub(r"[^>]", " ", kept)
    opening, *others = text.rstrip("\n").split("\n")
    lines = [kept + opening, *(line.strip() and margin + _after_column(line, len(lead)) for line in others)]
    return first, end - len(text) + len(text.rstrip("\n")), "\n".join(lines)


def _opens_with_a_tag(page: str, start: int) -> bool:
    """Liquid and shortcodes are read before Markdown is, however far in they stand."""
    line = page[start : page.find("\n", start)].strip()
    return line.startswith("{") and bool(TAG.fullmatch(line))


def _fence_ends(page: str) -> Iterator[Edit]:
    """In MDX a fence ends its code however far in it stands."""
    for code in _FENCE.finditer(page):
        margin = re.sub(r"[^>]", " ", code["lead"].expandtabs(4))
        last = (code["last"] or "").expandtabs(4)
        if len(last) > len(margin) and last.rstrip() == margin.rstrip():
            yield *code.span("last"), margin


def _table_heads(page: str, start: int, end: int) -> Iterator[Edit]:
    """The parser misses a table with a tab in its rule, or one that follows text and starts with no `|`."""
    column = len(_margin(page, start))
    for found in _TABLE_HEAD.finditer(page, page.rfind("\n", 0, start), end + 2):
        header, rule = (_PIPE.split(row.strip().strip("|")) for row in found.group(2, 4))
        is_aligned = all(0 <= len(lead.expandtabs(4)) - column < 4 for lead in found.group(1, 3))
        if is_aligned and "|" in found[2] and len(header) == len(rule) and all("-" in cell for cell in rule):
            row = found[2] if found[2].startswith("|") else f"|{found[2]}"
            yield found.start(2), found.end(4), f"{row}\n{(found[3] + found[4]).expandtabs(4)}"


def _outdented(page: str, start: int, end: int, is_mdx: bool) -> Iterator[Edit]:
    """A block that starts to the left of a paragraph ends it, even if it is four columns in."""
    margin = _margin(page, start)
    quotes = margin.count(">")
    for found in _OPENING.finditer(page, start, end + 1):
        lead = found["lead"].expandtabs(4)
        is_left = len(lead) < len(margin) and len(lead.rpartition(">")[2]) >= 4
        is_own_mark = page[found.end()] == ">" and lead.count(">") < quotes
        if is_left and not is_own_mark and (is_mdx or not found["item"]):
            yield found.start(), found.start(), f"\n{lead}"


def _in_the_last_cell(dropped: str) -> str:
    """The standard drops the cells of a row that is wider than the header."""
    return "".join(f" \\| {cell}" for cell in _PIPE.split(dropped.rstrip()) if cell.strip()) + "|\n"


def _margin(page: str, start: int) -> str:
    """What a line starts with to be in the same list item or quotation as this place."""
    return re.sub(r"[^>]", " ", page[page.rfind("\n", 0, start) + 1 : start].expandtabs(4))


def _after_column(line: str, column: int) -> str:
    """Without its indentation up to there. The tabs beyond stay, since they may be code."""
    at = width = 0
    while width < column and line[at : at + 1] in (" ", "\t", ">"):
        width += 4 - width % 4 if line[at] == "\t" else 1
        at += 1
    return " " * (width - column) + line[at:]

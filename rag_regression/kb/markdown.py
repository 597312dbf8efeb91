"""Markdown and MDX, by way of HTML."""

import re
from functools import cache
from html import escape
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_block.table import escapedSplit, table
from markdown_it.rules_inline import StateInline

from rag_regression.kb.document import Document
from rag_regression.kb.front_matter import split_front_matter
from rag_regression.kb.html import html_blocks

# Only these are markup. Any other word in angle brackets is a placeholder, as in `/home/<user>`.
_HTML_TAGS = frozenset(
    """a abbr article aside b blockquote br caption center cite code col colgroup dd del details div dl dt em
    figcaption figure font h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p picture pre s samp section small
    source span strong sub summary sup table tbody td tfoot th thead tr tt u ul var video""".split()  # noqa: SIM905
)
_TAG = re.compile(r"""</?([A-Za-z][\w.]*+)(?:\s(?:"[^"]*+"|\{[^{}]*+\}|=>|[^<>]){0,2000}+)?/?>""")
# The last are Liquid's tags, as in GitBook's {% hint %}.
_COMMENT = re.compile(r"<!--.{0,2000}?-->|\{/\*(?!\s?#).{0,2000}?\*/\}|\{%[^%]{0,300}%\}", re.DOTALL)
_CAPTION = re.compile(r'\b(?:title|label|summary)="([^"<]+)"')
_SCRIPT = re.compile(r"""import (?:\w+,? )?(?:\{|\* as |(?:from )?["'])|export (?:const|default|function) """)
_UNSEEN = {"<!--": "-->", "<script": "</script>", "<style": "</style>"}
_ADMONITION = re.compile(r":{3,}[a-z]*+[ \[]?(.*?)\]?$", re.MULTILINE)
_MKDOCS_BOX = re.compile(r'(?:(?:!!!|\?\?\?\+?) [\w-]++(?: inline| end)*+|===(?= "))(?: "(.*)")?\s*')


def read_markdown(text: str, doc_id: str, source: object) -> Document:
    # Pasted text has no-break spaces, after which `##` would be no heading.
    front_matter, body = split_front_matter(text.replace("\u00a0", " "), source)
    known = {
        "components": set(re.findall(r"</([A-Z][\w.]*)>", body)),
        "closed": [opening for opening, end in _UNSEEN.items() if body.rfind(opening) < body.rfind(end)],
    }
    html = _parser(is_mdx=doc_id.lower().endswith(".mdx")).render(body, known)
    return Document(doc_id, front_matter, html_blocks(html, source))


@cache
def _parser(*, is_mdx: bool) -> MarkdownIt:
    # Past maxNesting the parser drops text, so it is far above any real list.
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.block.ruler.at("html_block", _unseen_block, {"alt": ["paragraph"]})
    parser.block.ruler.at("table", _whole_table, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.before("lheading", "mkdocs_box", _mkdocs_box)
    parser.inline.ruler.at("html_inline", _markup)
    if is_mdx:
        # MDX indents what its components wrap, and so has no indented code.
        parser.disable("code").block.ruler.before(
            "html_block", "component", _component, {"alt": ["paragraph"]}
        )
    return parser


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _whole_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A table, with the cells that the standard drops from a row that is wider than the header."""
    first = len(state.tokens)
    if not table(state, start, end, silent):
        return False
    cells = (token for token in state.tokens[first:] if token.type == "inline")
    for line, (*others, last) in groupby(cells, key=lambda cell: cell.map[0] if cell.map else start):
        written = escapedSplit(_line(state, line).strip().removeprefix("|"))
        last.content += "".join(f" | {cell}" for cell in written[len(others) + 1 :] if cell.strip())
    return True


def _component(state: StateBlock, start: int, _end: int, silent: bool) -> bool:
    """A component's tag on a line of its own, after which a heading or a list can start."""
    tag = _TAG.fullmatch(_line(state, start).rstrip())
    if not tag or tag[1] not in state.env["components"]:
        return False
    if not silent:
        state.push("html_block", "", 0).content = _tag_as_html(tag[0], tag[1], {tag[1]}) or ""
        state.line = start + 1
    return True


def _mkdocs_box(state: StateBlock, start: int, end: int, _silent: bool) -> bool:
    """A note, question or tab of MkDocs. What is indented under it is prose, not code."""
    if not (box := _MKDOCS_BOX.fullmatch(_line(state, start))):
        return False
    if box[1]:
        state.push("html_block", "", 0).content = f"<p><b>{escape(box[1])}</b></p>"
    outer, state.blkIndent, state.line = state.blkIndent, state.sCount[start] + 4, start + 1
    state.level += 1
    state.md.block.tokenize(state, start + 1, end)
    state.level -= 1
    state.blkIndent = outer
    return True


def _unseen_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Comments, scripts and MDX's imports. Other HTML is read inline, so that Markdown inside it counts."""
    line = _line(state, start)
    if line.startswith(tuple(state.env["closed"])):
        return html_block(state, start, end, silent)
    if silent or state.level or not _SCRIPT.match(line):
        return False
    state.line = next((number for number in range(start + 1, end) if _ends_script(state, number)), end)
    return True


def _ends_script(state: StateBlock, line: int) -> bool:
    return state.isEmpty(line) or state.src.startswith("#", state.bMarks[line])


def _markup(state: StateInline, silent: bool) -> bool:
    """HTML tags, MDX components, comments and the fences of `:::note`."""
    first = state.src[state.pos]
    if first == ":" and (state.pos == 0 or state.src[state.pos - 1] == "\n"):
        found = _ADMONITION.match(state.src, state.pos, state.posMax)
        html = found[1].replace("<", "&lt;") + "<br>" if found else None
    elif first not in "<{":
        return False
    elif found := _COMMENT.match(state.src, state.pos, state.posMax):
        html = ""
    else:
        found = _TAG.match(state.src, state.pos, state.posMax)
        html = _tag_as_html(found[0], found[1], state.env["components"]) if found else None
    if found is None or html is None:
        return False
    if not silent:
        state.push("html_inline", "", 0).content = html
    state.pos = found.end()
    return True


def _tag_as_html(tag: str, name: str, components: set[str]) -> str | None:
    if name in _HTML_TAGS:
        return tag
    if name in components or name == "iframe" or tag.endswith("/>") or '="' in tag:
        caption = _CAPTION.search(tag) if name in components else None
        return f"<p><b>{caption[1]}</b></p>" if caption else ""
    return None

"""Markdown to HTML. What a site generator adds to it waits aside while the parser renders the rest."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape, unescape

import pyromark

from rag_regression.kb.components import END_OF_TAB, Components, title_html
from rag_regression.kb.document import ATTRIBUTE_LIST
from rag_regression.kb.markdown_inline import SIGN, inline_markup
from rag_regression.kb.markdown_outline import FENCED_BOX, MKDOCS_BOX, PARSER, Kind, Span
from rag_regression.kb.markdown_standard import Edit, edited, standardize
from rag_regression.kb.tags import LIQUID, TAG, parse_tag

_MAX_INLINE_FOOTNOTE = 500
_CODE_TITLE = re.compile(r"""\b(?:title|tab|filename)=["']([^"']+)|^\w+ \[([^\]]+)\]""")
_MDX_CODE_TITLE = re.compile(
    r"\w+((?: (?!(?:lines|wrap|expandable|showLineNumbers|live)\b)[\w./()+#-]++(?!=))+)"
)
_OPENING_FENCE = re.compile(r"(?:`++|~++)(.*)")
_MARKUP_IN_HEADING = re.compile(r"[{<:+]|\[\^")
_MARKUP = re.compile(rf"{LIQUID}|</?[A-Za-z][^<>]*>|<!--.*?-->")
_NOTE = re.compile(r'(?s)<div class="footnote-definition" id="([^"]*)"><sup[^>]*>\d+</sup>(.*?)</div>')
_NOTE_MARK = re.compile(r'<sup class="footnote-reference"><a href="#([^"]*)">\d+</a></sup>')
_NO_WORDS = re.compile(r"(?s)<pre>.*?</pre>|<[^<>]*>|\{\x00\d+\}|\x00\d+=?")
# The stand-ins as the parser renders them. Markdown never holds a NUL.
_IN_TEXT = re.compile(r"\{\x00(\d+)\}")
_AS_LINE = re.compile(r"<h1>\x00(\d+)(?: (.*?))?</h1>\n?")
_IN_HEADING = re.compile(r">\x00(\d+)= ")
_AS_LANGUAGE = re.compile(r'<pre><code class="language-\x00(\d+)">')
_IMAGE = re.compile(r'<img src="[^"]*+" alt="[^"\x00]*+\x00[^"]*+"')


def render(body: str, components: Components, is_mdx: bool) -> str:
    page, spans = standardize(body.replace("\0", "\ufffd"), components, is_mdx)
    aside = _Aside(page, components, is_mdx)
    html = PARSER.html(edited(page, aside.edits(spans)))
    # Its paragraphs set a quotation apart already, and a box's would close the HTML that it leaves open.
    html = html.replace("<blockquote>\n", "").replace("</blockquote>\n", "")
    if "<pre" not in page:
        # These line breaks would be a third of the page's nodes.
        html = html.replace("</p>\n", "</p>").replace("</li>\n", "</li>")
    return aside.put_back(_footnotes_in_place(html) if "[^" in page else html)


@dataclass
class _Aside:
    """The HTML for one page's markup, which a NUL and a number stand for."""

    page: str
    components: Components
    is_mdx: bool
    _html: list[str] = field(default_factory=list)
    _open_boxes: list[str] = field(default_factory=list)

    def edits(self, spans: list[Span]) -> Iterator[Edit]:
        page = self.page
        for kind, start, end in spans:
            if kind == "heading" and _MARKUP_IN_HEADING.search(page, start, end):
                yield start, start, f"{self._keep(self._as_written(page[start:end]))}= "
            if kind in ("text", "heading"):
                if SIGN.search(page, start, end):
                    yield start, end, self._inline(page[start:end])
            elif kind == "fence":
                if (info := _OPENING_FENCE.match(page, start)) and (title := self._code_title(info[1])):
                    yield *info.span(1), self._keep(title_html(title))
            elif kind not in ("indented", "row"):
                yield start, page.find("\n", end), self._own_line(kind, page[start:end])

    def put_back(self, html: str) -> str:
        if not self._html:
            return html
        kept = self._html
        html = html.replace("\n<h1>\0", "<h1>\0")
        html = _AS_LINE.sub(lambda m: f"<p data-lead>{m[2]}</p>" if m[2] else kept[int(m[1])], html)
        html = _AS_LANGUAGE.sub(lambda m: f"{kept[int(m[1])]}<pre><code>", html)
        html = _IN_HEADING.sub(lambda m: f' data-written="{kept[int(m[1])]}">', html)
        html = _IMAGE.sub(lambda m: _IN_TEXT.sub("", m[0]), html)
        return _IN_TEXT.sub(lambda m: kept[int(m[1])], html)

    def _keep(self, html: str) -> str:
        self._html.append(html)
        return f"\0{len(self._html) - 1}"

    def _line(self, html: str) -> str:
        return f"# {self._keep(html)}"

    def _inline(self, text: str) -> str:
        # Between braces: whether a `*` opens or closes emphasis depends on the punctuation beside it.
        return inline_markup(text, self.components, self.is_mdx, lambda html: f"{{{self._keep(html)}}}")

    def _own_line(self, kind: Kind, line: str) -> str:
        if kind == "component":
            return self._line(self.components.html(parse_tag(line), is_alone=True))
        if box := FENCED_BOX.fullmatch(line):
            return self._fenced_box(box[1] or box[3], box[2] or box[4] or "")
        if box := MKDOCS_BOX.fullmatch(line):
            return self._line(title_html(box[2] or "", is_tab=bool(box[1]), may_be_heading=True))
        return self._line("")

    def _fenced_box(self, kind: str, title: str) -> str:
        """The line that opens or closes a note or a tab."""
        title = ATTRIBUTE_LIST.sub(_title_attribute, title)
        title = "" if kind == "html" else re.sub(r"^\[(.*)\]$", r"\1", title.strip())
        if kind or title:
            self._open_boxes.append(kind)
        if kind == "tab":
            return self._line(title_html(title, is_tab=True))
        if title:
            return f"{self._line('')} {self._inline(title)} #"
        ends_tab = not kind and self._open_boxes and self._open_boxes.pop() == "tab"
        return self._line(END_OF_TAB if ends_tab else "")

    def _as_written(self, heading: str) -> str:
        """A heading's words as they are typed, by which a case may name its section."""

        def if_text(found: re.Match[str]) -> str:
            is_text = TAG.fullmatch(found[0]) and not self.components.is_markup(parse_tag(found[0]))
            return found[0] if is_text else ""

        # A NUL keeps a `<` from starting a tag.
        words = _MARKUP.sub(if_text, re.sub(r"\n[ \t>]*", " ", heading)).replace("<", "<\0")
        html = pyromark.html(f"# {words} #").replace("\0", "")
        return escape(unescape(re.sub(r"<[^<>]*>", "", html)).strip())

    def _code_title(self, info: str) -> str:
        if found := _CODE_TITLE.search(info):
            return found[1] or found[2]
        # Mintlify takes the words after the language.
        return found[1].strip() if self.is_mdx and (found := _MDX_CODE_TITLE.match(info)) else ""


def _title_attribute(attributes: re.Match[str]) -> str:
    return found[1] if (found := _CODE_TITLE.search(attributes[0])) else ""


def _footnotes_in_place(html: str) -> str:
    """A footnote limits the sentence that it marks, so it is read there, in brackets, and not at the end."""
    notes: dict[str, list[str]] = defaultdict(list)
    for label, note in _NOTE.findall(html):
        notes[label.casefold()] += _NO_WORDS.sub(" ", _NOTE_MARK.sub("", note)).split()
    texts = {label: re.sub(r" (?=[.,;])", "", " ".join(words)) for label, words in notes.items()}
    marked = {label.casefold() for label in _NOTE_MARK.findall(html)}
    moved = {label for label in marked if 0 < len(unescape(texts.get(label, ""))) <= _MAX_INLINE_FOOTNOTE}
    html = _NOTE.sub(lambda note: "" if note[1].casefold() in moved else note[2], html)
    return _NOTE_MARK.sub(
        lambda mark: f" ({texts[label]})" if (label := mark[1].casefold()) in moved else f" [{mark[1]}]", html
    )

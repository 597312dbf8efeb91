"""HTML to blocks. Markdown and helpdesk articles come through here too, so all formats chunk alike."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from rag_regression.errors import UserError
from rag_regression.kb.blocks import read_blocks
from rag_regression.kb.document import Block, Document
from rag_regression.kb.front_matter import validate_front_matter
from rag_regression.kb.icons import write_icons
from rag_regression.kb.layout import drop_hidden_columns, label_tab_panels, repeat_merged_cells
from rag_regression.text.html import MAX_NESTING, UNSEEN, parse_html, remove

_UNSEEN = f"{UNSEEN}, .headerlink, .hash-link, video, audio"
_STRUCK = "s, del, strike, [style*=line-through], .line-through, .strike, .strikethrough"
# Any other tag may hide, draw or lay out something. Most articles have none, and need no search for them.
_MORE_THAN_TEXT = re.compile(
    r"<(?!/|(?:p|a|li|[uo]l|h[1-6]|strong|em|code|pre|img|[bh]r)"
    r"""(?: (?:href|src|alt|title|target|rel|width|start|data-written|class(?=="language-\w*"))="[^"]*+")*+"""
    r"(?: data-lead| /)?>)"
)
_OLDER_MAIN = "#content:has(h1), #main:has(h1), #main-content:has(h1)"


def read_html(html: str, doc_id: str, source: object) -> Document:
    """A saved page, without its site's furniture. `<meta name=…>` tags serve as front matter."""
    page = _parse(html, source)
    stated: dict[str, object] = {
        tag.attributes["name"] or "": tag.attributes.get("content") for tag in page.css("meta[name]")
    }
    if canonical := page.css_first("link[rel=canonical]"):
        stated.setdefault("url", canonical.attributes.get("href"))
    articles = page.css("article")
    content = articles[0] if len(articles) == 1 else page.css_first("main, [role=main]")
    content = content or page.css_first(_OLDER_MAIN)
    if content is None:
        remove(page.body, "body > header, body > footer, body > aside, [role=navigation]")
    blocks = _blocks_of(page, content or page.body, source)
    if not any(block.level == 1 for block in blocks) and (title := page.css_first("head title")):
        stated.setdefault("title", title.text())
    return Document(doc_id, validate_front_matter(stated, source), blocks)


def html_blocks(fragment: str, source: object) -> tuple[Block, ...]:
    page = _parse(fragment, source)
    is_plain = not _MORE_THAN_TEXT.search(fragment)
    return read_blocks(page.body) if is_plain and page.body else _blocks_of(page, page.body, source)


def _parse(html: str, source: object) -> LexborHTMLParser:
    # Too few tags to nest so deep, which is far quicker to see.
    page = LexborHTMLParser(html) if html.count("<") <= MAX_NESTING else parse_html(html)
    if page is None:
        raise UserError(f"{source} has over {MAX_NESTING:,} nested or unclosed tags. Close them.")
    return page


def _blocks_of(page: LexborHTMLParser, root: LexborNode | None, source: object) -> tuple[Block, ...]:
    if root is None:
        return ()
    write_icons(root)
    label_tab_panels(page, root)
    remove(root, _UNSEEN)
    _withdraw_struck_text(root)
    drop_hidden_columns(root)
    repeat_merged_cells(page, root, source)
    for heading in root.css(":is(h1, h2, h3, h4, h5, h6):has([data-title])"):
        # A badge is no part of the heading's anchor.
        heading.insert_after(" ".join(badge.text() for badge in heading.css("[data-title]")))
        remove(heading, "[data-title]")
    return read_blocks(root)


def _withdraw_struck_text(root: LexborNode) -> None:
    """In a heading it stays, marked, since the section's anchor is made of it."""
    for struck in root.css(f":is(h1, h2, h3, h4, h5, h6) :is({_STRUCK})"):
        struck.insert_before(f"~~{struck.text()}~~")
    for struck in reversed(root.css(f":is({_STRUCK})")):
        if struck.tag in ("td", "th"):
            # The cell stays, or those after it would move left.
            struck.inner_html = ""
        elif struck != root:
            struck.decompose()

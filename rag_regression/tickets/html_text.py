"""The text that a reader would see in an HTML message, and the links in it."""

import re
from html import unescape

# Known names only: "<ana@example.com>", "<your-token>" and "a < b" are text.
_BLOCKS = (
    "address|article|blockquote|body|br|center|dd|div|dl|dt|figure|footer|h[1-6]|head|header|hr|html|li|ol|p|"
    "pre|script|section|style|table|tbody|thead|title|tr|ul"
)
_INLINE = "a|b|code|col|colgroup|em|font|i|img|link|meta|o:p|s|small|span|strong|sub|sup|td|th|u|wbr"
_TAG = re.compile(rf"<(/?)({_BLOCKS}|{_INLINE})(\s[^<>]*|/)?>|<[!?][^<>]*>", re.IGNORECASE)
_SURELY_HTML = re.compile(rf"</(?:{_BLOCKS}|{_INLINE})>|<(?:br|p)\s?/?>|<(?:img|div|a) \w+=", re.IGNORECASE)
_BREAKS = frozenset(_BLOCKS.split("|")) | {f"h{level}" for level in range(1, 7)}
_UNSEEN = frozenset({"head", "script", "style", "title"})
_QUOTE_OR_SIGNATURE = re.compile(
    r"""gmail_(?:quote|signature)|yahoo_quoted|moz-(?:signature|cite-prefix)|freshdesk_quote|"""
    r"""type=["']?cite|(?:class|id)=["']?signature""",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[0-9a-f]{1,6}|[a-z][a-z0-9]{1,9});", re.IGNORECASE)
_HREF = re.compile(r"""\bhref\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE)


def html_to_text(text: str, *, keep_links: bool = False, keep_quotes: bool = False) -> str:
    """Plain text comes back as it is. With `keep_links`, each link's target precedes its words as `<url>`."""
    if not _SURELY_HTML.search(text):
        return _decode_entities(text)
    pieces: list[str] = []
    hidden_by, depth, position, preformatted = "", 0, 0, False
    # Agents often type plain text with one link in it; there, line breaks still mean something.
    flowing = re.search(r"<(?:br|p|div|li)\b", text, re.IGNORECASE) is not None
    for tag in _TAG.finditer(text):
        if not depth:
            between = text[position : tag.start()]
            pieces.append(re.sub(r"\s+", " ", between) if flowing and not preformatted else between)
        position = tag.end()
        closing, name, attributes = bool(tag[1]), (tag[2] or "").lower(), tag[3] or ""
        if depth:
            depth += (name == hidden_by) * (-1 if closing else 1)
        elif not closing and (name in _UNSEEN or (not keep_quotes and _is_quoted(name, attributes))):
            hidden_by, depth = name, 1
        elif name in _BREAKS:
            preformatted = not closing if name == "pre" else preformatted
            _break_line(pieces, name, closing)
        elif name in ("td", "th"):
            pieces.append(" ")
        elif keep_links and name == "a" and (href := _HREF.search(attributes)):
            pieces.append(f" <{href[1] or href[2] or href[3] or ''}> ")
    if not depth:
        pieces.append(text[position:])
    return _decode_entities("".join(pieces))


def _is_quoted(name: str, attributes: str) -> bool:
    return name in ("div", "blockquote", "pre", "table") and bool(_QUOTE_OR_SIGNATURE.search(attributes))


def _break_line(pieces: list[str], name: str, closing: bool) -> None:
    while pieces and pieces[-1] in ("", " "):
        pieces.pop()
    if name == "br" or not pieces or not pieces[-1].endswith(("\n", "\n- ")):
        pieces.append("\n")
    if name == "p" and closing:
        pieces.append("\n")
    if name == "li" and not closing:
        pieces.append(pieces.pop() + "- ")


def _decode_entities(text: str) -> str:
    # Only with the semicolon: html.unescape alone turns "?a=1&copy=2" into "?a=1©=2".
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if "&" in text else text

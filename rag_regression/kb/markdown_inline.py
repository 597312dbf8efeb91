"""What site generators add within a line of Markdown."""

import re
from collections.abc import Callable
from html import escape
from urllib.parse import quote, unquote

from rag_regression.kb.components import Components
from rag_regression.kb.document import ATTRIBUTE_LIST
from rag_regression.kb.icons import mark_of
from rag_regression.kb.tags import BRACES, TAG, literal, parse_tag

# Text without one of these is standard Markdown. Two tildes strike out, and one is no markup to us.
SIGN = re.compile(
    r"[<{:+\[~](?:(?<=[<{])|(?<=:)[a-z][\w-]*+:|(?<=\+)\+|(?<=\[)(?:!|TOC\])|(?<=~)(?<!~~)(?!~))"
)

_STOP = re.compile(r"[<{:+\[~\\`\]]")
_QUOTE_MARKS = re.compile(r"\n(?:[ \t]*+>)++")
_TICKS = re.compile(r"`+")
# An escaped character, a link's target and an email address in brackets.
_STANDARD = re.compile(
    r"(?s)\\.|~~+|\]\(\s*+(?:<[^<>\n]*+>|(?:[^\s()\\]++|\\.|\([^\s()]*+\))*+)"
    r"""(?:\s++(?:"[^"]*+"|'[^']*+'|\([^()]*+\)))?\s*+\)"""
    r"|<[\w.!#$%&'*+/=?^`{|}~-]++@[a-zA-Z\d][a-zA-Z\d.-]*+>"
)
_AUTOLINK = re.compile(r"<([a-zA-Z][a-zA-Z\d+.-]{1,31}:[^<>\x00-\x20]*+)>")
# Decoded, these would change what an address means.
_RESERVED = re.compile(r"(?i)%(?=2[3-6BCF]|3[ABDF]|40)")
_COMMENT = re.compile(r"<!--.{0,2000}?-->|\{>>.{0,2000}?<<\}|\{--.{1,2000}?--\}", re.DOTALL)
# CriticMarkup's insertions and replacements.
_EDIT = re.compile(r"\{(?:\+\+|==|~~.{0,2000}?~>)(.{0,2000}?)(?:\+\+|==|~~)\}", re.DOTALL)
_CONTENTS = re.compile(r"^\[TOC\]$")
_FRAGMENT = re.compile(r"(?<!\S)<>(?=.{0,2000}?</>)|</>", re.DOTALL)
_KEYS = re.compile(r"(?<![\w+])\+\+([\w-]+(?:\+[\w-]+)*)\+\+")
_ALERT = re.compile(r"\[!([A-Za-z]+)\][+-]?")
_EMOJI = re.compile(r"(?<![\w:]):([a-z][a-z\d_-]*):(?![\w:])")
_ICON_SETS = ("material-", "fontawesome-", "octicons-", "simple-", "lucide-")
_VARIABLE = re.compile(r"(?<!\$)\{\{-?\s*([A-Za-z_.][\w.]*)[^{}]{0,200}\}\}")
_EXPRESSION = re.compile(BRACES)


def inline_markup(written: str, components: Components, is_mdx: bool, stand_in: Callable[[str], str]) -> str:
    """A paragraph, heading or cell as standard Markdown, with a stand-in for each piece of HTML."""
    text = _QUOTE_MARKS.sub(lambda marks: marks[0].replace(">", " "), written)
    last_ticks = {len(run[0]): run.start() for run in _TICKS.finditer(text)}
    pieces: list[str] = []
    done = at = 0
    while stop := _STOP.search(text, at):
        start, at = stop.span()
        if ticks := _TICKS.match(text, start):
            at = ticks.end()
            if last_ticks.get(len(ticks[0]), 0) > start:
                at = next(run.end() for run in _TICKS.finditer(text, at) if run[0] == ticks[0])
        elif standard := _STANDARD.match(text, start):
            at = standard.end()
        elif not SIGN.match(text, start):
            continue
        elif read := _read_tag(text, start, components) or _read_extension(text, start, components, is_mdx):
            pieces += written[done:start], stand_in(read[1])
            done = at = read[0].end()
        elif stop[0] in "<~":
            pieces += written[done:start], "\\"
            done = start
    return "".join([*pieces, written[done:]])


def _read_extension(
    text: str, at: int, components: Components, is_mdx: bool
) -> tuple[re.Match[str], str] | None:
    """Comments, tracked edits, keys, icons, attribute lists and variables, each with what it shows."""

    def here(pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(text, at)

    if found := here(_COMMENT) or here(_CONTENTS) or (here(_FRAGMENT) if is_mdx else None):
        return found, ""
    if found := here(_EDIT) or here(_KEYS):
        return found, escape(found[1])
    if at == 0 and (found := here(_ALERT)):
        return found, f"{found[1].capitalize()}:"
    if (found := here(_EMOJI)) and (found[1].startswith(_ICON_SETS) or mark_of(found[1]) is not None):
        return found, f'<i data-icon="{found[1]}"></i>'
    if found := here(ATTRIBUTE_LIST):
        # A heading's own list is read with the heading.
        names_heading = "#" in found[0] and found.end() == len(text) and "\n" not in text
        before = text[max(at - 20, 0) : at]
        follows_element = before[-1:] in ")]`*:" or before.rstrip(" ").endswith("\n")
        return (found, "") if not names_heading and (follows_element or found[0][1] == ":") else None
    if found := here(_VARIABLE):
        return found, escape(components.value_of(found[1], found[0]) or found[0])
    if is_mdx and (found := here(_EXPRESSION)) and "#" not in found[0][:5]:
        inner = found[0][1:-1].strip()
        value = literal(inner) or components.value_of(inner, " ".join(found[0].split())[:40])
        return None if value is None else (found, escape(value))
    return None


def _read_tag(text: str, at: int, components: Components) -> tuple[re.Match[str], str] | None:
    """An address in angle brackets, HTML, a component, a Liquid tag or a shortcode."""
    if found := _AUTOLINK.match(text, at):
        target, shown = quote(found[1], safe="%#$&+,/:;=?@!'()*"), unquote(_RESERVED.sub("%25", found[1]))
        return found, f'<a href="{escape(target)}">{escape(shown)}</a>'
    if found := TAG.match(text, at):
        tag = parse_tag(found[0])
        return found, components.html(tag, is_alone=False) if components.is_markup(tag) else escape(found[0])
    return None

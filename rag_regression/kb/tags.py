"""The tags that site generators add to Markdown: JSX components, Liquid tags and Hugo shortcodes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from html import unescape
from typing import Literal

# Five levels hold any inline style or table of values.
BRACES = r"\{(?:[^{}]++|" * 4 + r"\{[^{}]*+\}" + r")*+\}" * 4
_QUOTED = r""""[^"]*+"|'[^']*+'"""
_GAP = r"(?:\s++(?=[\w-]++=[\"'{])|[ \t]*+\n[ \t]*+|[ \t]++)"
_ATTRIBUTE = rf"""[\w:.@-]++(?: ?= ?(?:{_QUOTED}|{BRACES}|[^\s<>"'{{]++))?|{BRACES}"""

JSX = rf"</?[A-Za-z][\w.-]*+(?!:)(?:{_GAP}?(?:{_ATTRIBUTE}))*+\s*+/?>"
LIQUID = r"\{%-?\s*+[a-z](?:[^%{]|%(?!\})|\{(?!%)){0,2000}+%\}"
SHORTCODE = r"\{\{[<%]\s*+/?\s*+\w(?:[^>%{]|[>%](?!\}\})|\{(?!\{[<%])){0,2000}+[>%]\}\}"
# Browsers forgive a stray quote.
_CARELESS_HTML = r"""</?[A-Za-z][\w.]*+\s(?:"[^"]*+"|[^<>]){0,2000}+>"""
TAG = re.compile(f"{JSX}|{LIQUID}|{SHORTCODE}|{_CARELESS_HTML}")

_PARTS = re.compile(r"(<|\{%-?|\{\{[<%])\s*(/?)\s*([\w./-]*\w)(.*?)(/?)(?:>|-?%\}|[>%]\}\})", re.DOTALL)
_ARGUMENT = re.compile(
    rf"""(?:([\w:.@-]++) ?= ?)?("(?:\\"(?=[^"]*")|[^"])*+"|'[^']*+'|`[^`]*+`|{BRACES}|\S+)"""
)
_LITERAL = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|`([^`$]*)`|(-?[\d.]+|true|false))\s*""")
_CODE = (
    r"^[ \t>]*+(?:(?:[-*+]|\d+\.) +)?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+)"
    r"(?s:.*?)(?:^[ \t>]*+(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|(?<![`\\])(?P<ticks>`++)[^\n]{1,1000}?(?<!`)(?P=ticks)(?!`)|<!--(?s:.{0,2000}?)-->"
)
# What neither code nor markup starts in. Passing over it at once is far quicker than trying each character.
_WORDS = r"(?:[^\n`<{]++|\n(?![ \t>*+\d.-]*+[`~]|import|export))++"


@dataclass(frozen=True)
class Tag:
    syntax: Literal["jsx", "liquid", "shortcode"]
    name: str
    # A JSX expression that is no plain value keeps its braces.
    attributes: dict[str, str]
    # What has no name, such as a shortcode's first argument or JSX's `required`.
    arguments: tuple[str, ...]
    closes: bool
    is_empty: bool
    written: str

    @cached_property
    def kind(self) -> str:
        """The name, spelt one way for all generators: `TabItem`, `Tabs.Item` and `tab-item` are alike."""
        return re.sub(r"[\W_]", "", self.name.rpartition("/")[2]).lower()

    def __str__(self) -> str:
        return {"jsx": "<%s>", "liquid": "{%% %s %%}", "shortcode": "{{< %s >}}"}[self.syntax] % self.name


@lru_cache(maxsize=256)
def parse_tag(written: str) -> Tag:
    """`written` is a match of `TAG`."""
    parts = _PARTS.fullmatch(written)
    assert parts
    opening, slash, name, rest, last_slash = parts.groups()
    syntax: Literal["jsx", "liquid", "shortcode"]
    syntax = "jsx" if opening == "<" else "shortcode" if opening.startswith("{{") else "liquid"
    ends = syntax == "liquid" and name.startswith("end")
    pairs = [(key, _value(value)) for key, value in _ARGUMENT.findall(rest)]
    return Tag(
        syntax,
        name.removeprefix("end") if ends else name,
        {key: value for key, value in pairs if key},
        tuple(value for key, value in pairs if not key),
        closes=ends or bool(slash),
        is_empty=bool(last_slash),
        written=written,
    )


def literal(expression: str) -> str | None:
    """The value of a JavaScript string, number or boolean. Nothing is ever evaluated."""
    found = _LITERAL.fullmatch(expression)
    return found[found.lastindex or 0] if found else None


def _value(written: str) -> str:
    if written[0] == "{":
        return written if (value := literal(written[1:-1])) is None else value
    return unescape(written[1:-1].replace('\\"', '"')) if written[0] in "\"'`" else written


class ProsePattern:
    """A pattern that is not looked for in code or in HTML comments.

    It starts with `<` or `{`, or with a line's opening `import` or `export`. A page with none of `signs` is
    not searched. Each starts with a plain character, and so is quick to look for.
    """

    def __init__(self, pattern: str, *signs: str) -> None:
        self._signs = [re.compile(sign).search for sign in signs]
        self._pattern = pattern

    def find(self, text: str) -> Iterator[re.Match[str]]:
        found = self._or_code.finditer(text) if self._may_be_in(text) else ()
        return (match for match in found if match["wanted"])

    def replace(self, text: str, replacement: Callable[[re.Match[str]], str]) -> str:
        if not self._may_be_in(text):
            return text
        return self._or_code.sub(lambda match: replacement(match) if match["wanted"] else match[0], text)

    @cached_property
    def _or_code(self) -> re.Pattern[str]:
        return re.compile(f"{_CODE}|(?P<wanted>{self._pattern})|{_WORDS}", re.MULTILINE)

    def _may_be_in(self, text: str) -> bool:
        return any(search(text) for search in self._signs)

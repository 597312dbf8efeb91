"""A page's Markdown with the text that it includes from other files of the same KB."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from posixpath import dirname, join, normpath
from textwrap import dedent
from urllib.parse import unquote

from rag_regression.errors import UserError
from rag_regression.files import read_text
from rag_regression.kb.front_matter import front_matter_values
from rag_regression.kb.tags import BRACES, JSX, LIQUID, SHORTCODE, ProsePattern, literal, parse_tag

MAX_ARTICLE_BYTES = 16 * 2**20
MAX_INCLUDE_DEPTH = 10
MAX_INCLUDES = 1000

_INCLUDING = frozenset(
    {"include", "includemarkdown", "includerelative", "readfile", "render", "reuse", "snippet", "partial"}
)
# Where generators look for a file that is named without its folder.
_FOLDERS = ("", "snippets", "_snippets", "includes", "_includes", "partials", "_partials")
_IMPORT = ProsePattern(
    r"""^import\s+(?P<default>\w+)?[\s,]*+(?:\{(?P<named>[^{}]*+)\})?\s*from\s+["'](?P<path>[^"'\n]+\.mdx?)["'];?""",
    r"""\.mdx?["']""",
)
_EXPORT = ProsePattern(rf"^export const (?P<name>\w+) ?= ?(?P<value>{BRACES}|[^\n]*[^\n;])", "export const")
_FIELD = re.compile(r"""["']?(\w+)["']?\s*:\s*("[^"]*"|'[^']*'|[\d.]+)""")
_TAG = ProsePattern(
    rf"(?=<[A-Z]){JSX}|{LIQUID}|{SHORTCODE}",
    r"\{(?:%|\{[<%])",
    r"\.mdx?[\"']",
    "<(?:Snippet|Include|Partial|Render)",
)
_PLACEHOLDER = re.compile(r"\{\{\s*include\.(\w+)\s*\}\}|\{\s*(?:props\.)?(\w+)\s*\}")
# MkDocs expands these inside code too. The second form lists a file on each line.
_SNIPPET = re.compile(
    r"""(?<!\S)-++8<-++[ \t]*+(?:["']([^"'\n]+)["']|\n((?:.*\n){1,50}?)[ \t]*-+8<-+)[ \t]*$""", re.MULTILINE
)
_SECTION_MARK = re.compile(r"^.*-8<-+ \[ ?(?:start|end) ?: ?[\w-]+ ?\].*\n?", re.MULTILINE)


@dataclass
class Includes:
    """Expands one page. Only `files` can be included, so a page cannot name its way out of the KB."""

    files: Mapping[str, Path]
    source: object
    used: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    _size: int = 0

    def expand(self, text: str, name: str, parents: tuple[str, ...] = ()) -> str:
        trail = (*parents, name)
        imported = {found["default"]: found["path"] for found in _IMPORT.find(text)}

        def for_tag(found: re.Match[str]) -> str:
            tag = parse_tag(found[0])
            path = imported.get(tag.name) if tag.syntax == "jsx" else None
            if not path and tag.kind in _INCLUDING:
                named = (tag.attributes.get(key) for key in ("file", "path", "page", "src"))
                path = next(filter(None, (*named, *tag.arguments)), None)
            if not path or tag.closes:
                return "" if path else found[0]
            given = tag.attributes
            included = _PLACEHOLDER.sub(lambda p: given.get(p[1] or p[2], p[0]), self._text(path, trail))
            is_code = given.get("code") == "true"
            return _in_place_of(found, f"````\n{included}\n````" if is_code else included)

        def for_snippet(found: re.Match[str]) -> str:
            lines = (found[1] or found[2]).split("\n")
            paths = [line.strip() for line in lines if line.strip() and not line.strip().startswith(";")]
            return _in_place_of(found, "\n\n".join(self._text(path, trail) for path in paths))

        text = _TAG.replace(text, for_tag)
        text = _SNIPPET.sub(for_snippet, _SECTION_MARK.sub("", text)) if "8<-" in text else text
        return _fill(text, self.variables(text, name)) if parents else text

    def variables(self, text: str, name: str) -> dict[str, str]:
        """The plain values that an MDX page exports or imports."""
        values = _exports(text)
        for found in _IMPORT.find(text):
            if found["named"] and (file := self._find(found["path"], name)):
                exported = _exports(self._read(file))
                for theirs, ours in re.findall(r"(\w+)(?:\s+as\s+(\w+))?", found["named"]):
                    values |= {
                        (ours or theirs) + key.removeprefix(theirs): value
                        for key, value in exported.items()
                        if key.partition(".")[0] == theirs
                    }
        return values

    def _text(self, written: str, trail: tuple[str, ...]) -> str:
        path, _, part = written.partition(":")
        name = self._find(path, trail[-1])
        if name is None or name in trail:
            self.missing.append(written)
            return ""
        if len(trail) > MAX_INCLUDE_DEPTH:
            raise UserError(f"{self.source} nests includes over {MAX_INCLUDE_DEPTH} deep. Flatten them.")
        text = self._read(name)
        text = _part_of(text, part) if part else front_matter_values(text, self.files[name])[1]
        if part and not text:
            self.missing.append(written)
        return self.expand(text, name, trail).strip("\n")

    def _read(self, name: str) -> str:
        text = read_text(self.files[name], MAX_ARTICLE_BYTES).replace("\u00a0", " ")
        self.used.append(name)
        self._size += len(text)
        if len(self.used) > MAX_INCLUDES or self._size > MAX_ARTICLE_BYTES:
            raise UserError(
                f"{self.source} includes over {MAX_INCLUDES:,} files or {MAX_ARTICLE_BYTES // 2**20} MB. "
                "Split it."
            )
        return text

    def _find(self, written: str, page: str) -> str | None:
        """Beside the page, or from the site's root, which may be above or below the KB's folder."""
        path = unquote(written)
        candidates = [] if path.startswith("/") else [normpath(join(dirname(page), path))]
        if not path.startswith(("./", "../")):
            above, steps = page.split("/")[:-1], path.lstrip("/").split("/")
            roots = ["/".join(above[:depth]) for depth in range(len(above) + 1)]
            candidates += [join(root, folder, *steps) for root in roots for folder in _FOLDERS]
            # As in `docs/fees.md` and `@site/docs/fees.md`.
            candidates += ["/".join(steps[start:]) for start in range(1, min(len(steps), 4))]
        names = (name + ending for name in candidates for ending in ("", ".md", ".mdx", "/index.md"))
        return next((name for name in names if name in self.files), None)


def _in_place_of(found: re.Match[str], text: str) -> str:
    """Indented like the tag, so that it stays in the list item, quotation or box that holds the tag."""
    before = found.string[found.string.rfind("\n", 0, found.start()) + 1 : found.start()]
    if not re.fullmatch(r"[\s>]{0,200}+(?:(?:[-*+]|\d+\.) +)?", before):
        return " ".join(text.split()) if before.lstrip().startswith("|") else text
    return text.replace("\n", "\n" + re.sub(r"[^\s>]", " ", before))


def _part_of(text: str, part: str) -> str:
    """The lines (`3:8`, `1:2,5:6`) or the marked section that a MkDocs snippet asks for."""
    if re.fullmatch(r"(?:(?:\d{0,9}(?::\d{0,9})?)(?:,|$)){1,20}", part):
        spans = [span.partition(":") for span in part.split(",")]
        lines = text.split("\n")
        return "\n".join(
            line
            for first, _, last in spans
            for line in lines[max(int(first or 1), 1) - 1 : int(last or len(lines))]
        )
    start, end = (
        re.search(rf"(?m)^.*-8<-+ \[ ?{edge} ?: ?{re.escape(part)} ?\].*", text) for edge in ("start", "end")
    )
    return dedent(text[start.end() : end.start() if end else None]) if start else ""


def _exports(text: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for found in _EXPORT.find(text):
        name, value = found["name"], found["value"]
        fields = [(f"{name}.{key}", v) for key, v in _FIELD.findall(value)] if value[0] == "{" else []
        values |= {key: plain for key, v in fields or [(name, value)] if (plain := literal(v)) is not None}
    return values


def _fill(text: str, values: Mapping[str, str]) -> str:
    """An included file's own variables, and none of the import lines that would now stand mid-page."""
    text = _IMPORT.replace(text, lambda _: "")
    return re.sub(r"\{([\w.]+)\}", lambda found: values.get(found[1], found[0]), text) if values else text

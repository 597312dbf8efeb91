"""Markdown and MDX, by way of HTML."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from rag_regression.errors import UserError
from rag_regression.kb.components import Components
from rag_regression.kb.document import Document
from rag_regression.kb.front_matter import front_matter_values, validate_front_matter
from rag_regression.kb.html import html_blocks
from rag_regression.kb.includes import Includes
from rag_regression.kb.markdown_html import render
from rag_regression.kb.markdown_outline import LEAD
from rag_regression.kb.tags import JSX, LIQUID, SHORTCODE, ProsePattern, parse_tag
from rag_regression.text.html import MAX_NESTING

_CLOSING = (
    re.compile(r"</([A-Za-z][\w.-]*)\s*>"),
    re.compile(r"\{%-?\s*end([\w-]*\w)"),
    re.compile(r"\{\{[<%]\s*/\s*([\w./-]*\w)"),
)
# Docusaurus and others read `.md` as MDX too.
_SIGN_OF_MDX = ProsePattern(
    r"""^(?:import .{1,200} from ["'][@./]|</[A-Z][a-z]\w*>$)""", "import ", "</[A-Z]"
)
_ON_ONE_LINE = r"""[\w.-]*+(?: ++[\w:-]++=(?:"[^"\n]*+"|\{[^{}\n]*+\}))*+ *+/?>"""
_TAG = ProsePattern(f"{JSX}|{LIQUID}|{SHORTCODE}", rf"</?[A-Za-z](?!{_ON_ONE_LINE})", r"\{(?:%|\{[<%])")
_COMMENT = ProsePattern(
    r"(?s:\{\s?/\*(?!\s?#)(?:(?!\{\s?/\*).)*?\*/\s?\}|\{#\s(?:(?!\{#).)*?\s#\}"
    r"|\{%-? ?comment ?-?%\}(?:(?!\{%-? ?comment).)*?\{%-? ?endcomment ?-?%\}"
    r"|\{\{[<%] ?comment ?[>%]\}\}(?:(?!\{\{[<%] ?comment).)*?\{\{[<%] ?/ ?comment ?[>%]\}\})",
    r"\{(?:\s?/\*|#\s|%|\{[<%])",
)
_LINK_TARGET = ProsePattern(
    rf"""(?:(?<=\]\()|(?<=\]: )|(?<=href=["'])|(?<=src=["'])|(?<=/)){SHORTCODE}""", r"\{\{[<%]"
)
_HIGHLIGHT = re.compile(
    r"(?m)^([ \t]*)(?:\{\{< ?/? ?highlight\b.*>\}\}|\{% ?(?:end)?highlight\b.*%\})[ \t]*$"
)
_MDX_IN_A_FENCE = re.compile(r"(?ms)^(`{3,})mdx-code-block\n(.*?)(?:^\1$|\Z)")
_ESCAPED_SHORTCODE = re.compile(r"(?<=\{\{&lt;)/\*|\*/(?=&gt;\}\})|(?<=\{\{%)/\*|\*/(?=%\}\})")
# The parser's time for a line grows with the depth of what it is in.
_TOO_DEEP = re.compile(rf"\n{LEAD}{{{MAX_NESTING},}}+")
_DOCUSAURUS = re.compile(r"""\n(?:sidebar_(?:position|label):|import .* from ["']@(?:theme|docusaurus)/)""")


def read_markdown(
    text: str, doc_id: str, source: object, files: Mapping[str, Path] | None = None
) -> Document:
    """`files` are those that the page may include, by their path in the KB."""
    # Pasted text has no-break spaces, after which `##` would be no heading.
    stated, body = front_matter_values(text.replace("\u00a0", " "), source)
    name = next((n for n in (f"kb/{doc_id}", doc_id.replace("%23", "#")) if n in (files or ())), doc_id)
    includes = Includes(files or {}, source)
    body = _without_comments(_MDX_IN_A_FENCE.sub(r"\2", body) if "mdx-code-block" in body else body)
    variables = dict(_flattened("page", stated)) | includes.variables(body, name)
    is_mdx = doc_id.lower().endswith(".mdx") or any(_SIGN_OF_MDX.find(body))
    body = _prepared(includes.expand(body, name))
    components = Components({name for closing in _CLOSING for name in closing.findall(body)}, variables)
    if any(lead.strip() for lead in _TOO_DEEP.findall(f"\n{body}")):
        raise UserError(f"{source} has lists or quotations nested thousands deep. Flatten them.")
    html = render(body, components, is_mdx)
    html = _ESCAPED_SHORTCODE.sub("", html) if "{{" in body and "/*" in body else html
    return Document(
        doc_id,
        validate_front_matter(stated, source),
        html_blocks(html, source),
        includes=tuple(dict.fromkeys(includes.used)),
        unread=(*(f"the include {path}" for path in includes.missing), *components.unread),
        is_docusaurus=bool(_DOCUSAURUS.search(f"\n{text}")),
    )


def _without_comments(body: str) -> str:
    return _COMMENT.replace(body, lambda _: "") if "{" in body else body


def _prepared(body: str) -> str:
    """What generators settle before Markdown is parsed, and which would be parsed as something else."""
    body = _without_comments(body)
    body = _HIGHLIGHT.sub(r"\1````", body) if "highlight" in body else body
    return _TAG.replace(_LINK_TARGET.replace(body, _link_target), _on_one_line)


def _link_target(found: re.Match[str]) -> str:
    tag = parse_tag(found[0])
    return tag.attributes.get("path") or "".join(tag.arguments[:1]).replace(" ", "%20")


def _on_one_line(found: re.Match[str]) -> str:
    """A line of a tag that starts with `>` or `-` would start a quotation or a list."""
    if "\n" not in found[0]:
        return found[0]
    is_quoted = (
        found.string[found.string.rfind("\n", 0, found.start()) + 1 : found.start()].lstrip()[:1] == ">"
    )
    return found[0] if is_quoted else " ".join(line.strip() for line in found[0].split("\n"))


def _flattened(prefix: str, values: Mapping[str, object], depth: int = 2) -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, dict) and depth:
            # Hugo's `params` are named without that word.
            yield from _flattened(prefix if key == "params" else f"{prefix}.{key}", value, depth - 1)
        elif isinstance(value, str | int | float):
            yield f"{prefix}.{key}", str(value)

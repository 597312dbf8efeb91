"""From a link, as an agent pasted it, to the article that it means."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from posixpath import dirname, join, normpath
from urllib.parse import unquote, urlsplit

LOCALE = re.compile(r"[a-z]{2}(?:[-_](?:[a-z]{2}|hans|hant|\d{3}))?", re.IGNORECASE)
# A file of this name is served at its folder's address.
FOLDER_PAGES = ("index", "_index", "readme")
# Docusaurus drops the number that orders a file: `02-billing.md` is served as `billing`.
ORDER_PREFIX = re.compile(r"(?:^|(?<=/))\d{1,3}[-_.](?=[a-zA-Z])")

_ARTICLE_NUMBER = re.compile(r"(?:^|/)articles?/(\d+)(?![a-z\d])-?([^/]*)")
_HELP_CENTRE = re.compile(
    r"\b(?:help|support|knowledge|documentation|(?:doc|kb|hc|faq|article|guide|wiki)s?\b)"
)
_HOST_FIRST = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?/", re.IGNORECASE)
_ABSOLUTE = re.compile(r"/|\w+:")
_EXTENSION = re.compile(r"\.(?:mdx?|markdown|html?)$")
_END = re.compile(r"[\s|<>\"\]]")
# Many folders have a page of this name, so the name alone does not say which is meant.
_GENERIC = frozenset({"overview", "introduction", "faq", "getting-started", "troubleshooting", "setup"})


@dataclass(frozen=True)
class Address:
    """A URL or a path, without what differs between two links to one page."""

    site: str
    locale: str
    segments: tuple[str, ...]
    anchor: str
    is_help_page: bool
    # The words after a helpdesk article's number, which follow its title.
    slug: str = ""


@lru_cache(maxsize=8192)
def parse_address(link: str) -> Address:
    link = link.strip().strip("<>").replace("\\", "/")
    link = f"//{link}" if _HOST_FIRST.match(link) else link
    try:
        url = urlsplit(_END.split(link)[0] if "//" in link else link)
    except ValueError:
        url = urlsplit("")
    host = url.hostname or ""
    path = _EXTENSION.sub("", unquote(url.path).lower().rstrip(".,;:!)'*/"))
    segments = [part for part in path.split("/") if part not in ("", ".", "..")]
    if len(segments) > 1 and segments[-1] in FOLDER_PAGES:
        segments.pop()
    locales = [part for part in segments[:-1] if LOCALE.fullmatch(part) and part not in ("kb", "hc")]
    if number := _ARTICLE_NUMBER.search(path):
        segments = [number[1]]
    elif locales:
        segments.remove(locales[0])
    return Address(
        site=".".join(host.split(".")[-2:]),
        locale=locales[0].replace("_", "-") if locales else "",
        segments=tuple(segments),
        anchor=unquote(url.fragment).partition(":~:")[0],
        is_help_page=bool(_HELP_CENTRE.search(f"{host}/{path.rpartition('/')[0]}")),
        slug=number[2] if number else "",
    )


def link_from(doc_id: str, link: str) -> str:
    """A link in that document, as it would be written from anywhere."""
    if _ABSOLUTE.match(link):
        return link
    return doc_id + link if link[:1] == "#" else normpath(join(dirname(doc_id), link))


def anchor_key(anchor: str) -> str:
    """Sites agree on a heading's letters and differ on its punctuation and prefix."""
    return re.sub(r"^(?:w_|user-content-|h-)|[\W_]+", "", anchor.casefold())


class LinkIndex:
    """Finds a target by the longest ending that a link shares with one of the target's addresses."""

    def __init__(self, addresses: Iterable[tuple[str, str]]) -> None:
        self._by_ending: dict[tuple[str, ...], list[tuple[Address, str]]] = defaultdict(list)
        self._sites: set[str] = set()
        for link, target in addresses:
            address = parse_address(link)
            self._sites |= {address.site} - {""}
            for start in range(len(address.segments)):
                self._by_ending[address.segments[start:]].append((address, target))

    def find(self, link: Address) -> str | None:
        for start in range(len(link.segments)):
            ending = link.segments[start:]
            found = self._by_ending.get(ending, [])
            whole = [entry for entry in found if entry[0].segments == ending]
            if not found:
                continue
            is_vague = len(ending) == 1 and ending[0] in _GENERIC and not whole and start > 0
            if is_vague or not self._is_ours(link, ending):
                return None
            return _choose(whole or found, link.locale)
        return self.find(replace(link, segments=(link.slug,), slug="")) if link.slug else None

    def _is_ours(self, link: Address, ending: tuple[str, ...]) -> bool:
        """Another site may well have a page called `pricing`, or a ticket with an article's number."""
        if ending[-1].isdigit() and len(ending) == 1:
            return len(link.segments) == 1
        if not link.site or link.site in self._sites:
            return True
        is_distinctive = len(ending) > 1 or ending[0].count("-") >= (1 if ending == link.segments else 2)
        return not self._sites and (link.is_help_page or is_distinctive)


def _choose(found: list[tuple[Address, str]], locale: str) -> str | None:
    """The link's own language, else English, else the first. None if they are different pages."""

    def preference(entry: tuple[Address, str]) -> tuple[bool, ...]:
        other = entry[0].locale
        return other != locale, other[:2] != locale[:2], other[:2] not in ("", "en")

    address, target = min(found, key=preference)
    rivals = (t for a, t in found if t != target and a.locale == address.locale)
    return None if any(rivals) else target

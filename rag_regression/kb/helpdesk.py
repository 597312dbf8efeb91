"""Articles of Zendesk, Freshdesk and Intercom, as their APIs and exports give them."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from rag_regression.errors import UserError
from rag_regression.files import json_values
from rag_regression.kb.document import Document
from rag_regression.kb.front_matter import validate_front_matter
from rag_regression.kb.html import html_blocks

_FRESHDESK_DRAFT = "1"
_WRAPPERS = ("articles", "article", "results", "data")
_OPEN_AUDIENCES = (None, "everyone", "all_visitors", "all_visitors_and_leads")
_BODIES = ("body", "description", "description_text")


def read_articles(text: str, source: object, folder_locale: str | None) -> list[tuple[str, Document]]:
    """Each article with the time of its last edit. Other JSON, such as a sidebar, gives none."""
    return [_read_article(version, place, folder_locale) for version, place in _exported(text, source)]


def export_of(
    text: str, source: object, folder_locale: str | None, paths: Collection[str]
) -> list[dict[str, Any]]:
    """The same export with only these articles, and without their drafts, authors and votes."""
    kept = []
    for version, place in _exported(text, source):
        path, article = _essentials(version, place, folder_locale)
        if path in paths and not _read_article(version, place, folder_locale)[1].front_matter.is_draft:
            kept.append({**article, "updated_at": version.get("updated_at")})
    return kept


def published_articles(record: object, source: str) -> Iterator[tuple[str, dict[str, Any], bool]]:
    """For each published language: its path, what a release needs of it, and whether it needs a sign-in."""
    for version in _versions(record, source):
        path, article = _essentials(version, source, None)
        limits = (version.get(key) for key in ("restricted", "user_segment_id", "user_segment_ids"))
        is_restricted = any(limits) or version.get("help_center_audience") not in _OPEN_AUDIENCES
        if article["body"] and not _is_draft(version):
            yield path, article, is_restricted


def _exported(text: str, source: object) -> list[tuple[dict[str, Any], str]]:
    """Each language of each article, with the words that locate it."""
    try:
        records = [record for _, value in json_values(text, json.JSONDecoder()) for record in _records(value)]
    except json.JSONDecodeError as error:
        raise UserError(
            f"{source} is not valid JSON: {error}. Export it again, or list it in `exclude` under [kb]."
        ) from None
    if not any(map(_is_article, records)):
        return []
    places = ((record, f"{source}, article {number}") for number, record in enumerate(records, start=1))
    return [(version, place) for record, place in places for version in _versions(record, place)]


def _records(value: object) -> list[object]:
    records: list[object] = []
    for page in value if isinstance(value, list) else [value]:
        inner = (
            next((page[key] for key in _WRAPPERS if key in page), page) if isinstance(page, dict) else page
        )
        records += inner if isinstance(inner, list) else [inner]
    return records


def _is_article(record: object) -> bool:
    return (
        isinstance(record, dict)
        and "id" in record
        and "title" in record
        and any(k in record for k in _BODIES)
    )


def _read_article(version: dict[str, Any], source: str, folder_locale: str | None) -> tuple[str, Document]:
    path, article = _essentials(version, source, folder_locale)
    stated = {
        "title": article["title"],
        "url": article["html_url"],
        "language": article["locale"],
        "draft": _is_draft(version),
    }
    document = Document(path, validate_front_matter(stated, source), html_blocks(article["body"], source))
    return str(version.get("updated_at") or ""), document


def _versions(record: Any, source: str) -> list[dict[str, Any]]:
    """The article in each language. Intercom keeps them all in one record."""
    if not _is_article(record):
        raise UserError(f"{source} lacks an id, a title or a body. Export it again.")
    if record.get("type") != "article" and not ("state" in record and "workspace_id" in record):
        return [record]
    translated = record.get("translated_content")
    by_locale = dict(translated) if isinstance(translated, dict) else {}
    by_locale[record.get("default_locale")] = record
    # Its `description` is only a summary, and its `url` is the public one.
    return [
        record
        | content
        | {"id": record["id"], "description": None, "locale": locale, "html_url": content.get("url")}
        for locale, content in by_locale.items()
        if isinstance(content, dict)
    ]


def _is_draft(version: dict[str, Any]) -> Any:
    is_unpublished = str(version.get("status")) == _FRESHDESK_DRAFT or version.get("state") == "draft"
    return version.get("draft") or is_unpublished


def _essentials(
    version: dict[str, Any], source: str, folder_locale: str | None
) -> tuple[str, dict[str, Any]]:
    """The article's path, and a record with no more than is read of it."""
    # A Zendesk translation has an id of its own, and links name its source.
    number = str(version.get("source_id") or version["id"])
    locale = version.get("locale") or version.get("language") or folder_locale
    path = f"{locale or 'en'}/{number}".lower()
    if not re.fullmatch(r"[a-z][\w-]*/\d+", path):
        raise UserError(f"{source} needs a numeric id and a locale such as en-us. Export it again.")
    body = next((version[key] for key in _BODIES if version.get(key)), "")
    if not isinstance(body, str):
        raise UserError(f"{source}: the body is not HTML text. Export it again.")
    # Zendesk's `url` is the API's address.
    url = version.get("html_url") or (None if "body" in version else version.get("url"))
    return path, {"id": number, "locale": locale, "title": version["title"], "html_url": url, "body": body}

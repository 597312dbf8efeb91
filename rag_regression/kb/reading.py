"""A folder of articles, in any of the formats, to a knowledge base."""

import hashlib
import logging
import os
import unicodedata
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from rag_regression.errors import UserError
from rag_regression.files import read_bytes, read_text
from rag_regression.kb.chunking import chunk_document
from rag_regression.kb.document import Document
from rag_regression.kb.ids import normalize_id
from rag_regression.kb.knowledge_base import KnowledgeBase
from rag_regression.kb.links import LOCALE
from rag_regression.progress import track
from rag_regression.settings.kb import KbSettings

MARKDOWN = (".md", ".mdx", ".markdown")
HTML = (".html", ".htm")
JSON = (".json", ".jsonl", ".ndjson")
REDIRECTS_FILE = "_redirects"
FORMATS = "Markdown, MDX, HTML, or Zendesk or Freshdesk article JSON"

MAX_ARTICLE_BYTES = 16 * 2**20

_OTHER_DOCUMENTS = (".txt", ".rst", ".adoc", ".pdf", ".doc", ".docx", ".xml", ".csv", ".zip", ".gz")
# A docs site's tsconfig.json may have comments, and would refuse the KB as broken JSON.
_NEVER_ARTICLES = frozenset({"node_modules", "__MACOSX", "tsconfig.json", "jsconfig.json"})


def kb_files(path: Path) -> dict[str, Path]:
    """The files that make up a KB, by their path within it. `path` may be one file."""
    return {
        name: file
        for name, file in sorted(_visible_files(path))
        if name == REDIRECTS_FILE or name.lower().endswith(MARKDOWN + HTML + JSON)
    }


def _visible_files(path: Path) -> Iterator[tuple[str, Path]]:
    if path.is_file():
        yield path.name, path
        return
    if not path.is_dir():
        raise UserError(f"There is no folder or file {path}. Check the path.")
    visited = set()
    for folder, folders, names in os.walk(path, onerror=_refuse_folder, followlinks=True):
        if os.path.realpath(folder) in visited:
            folders.clear()
            continue
        visited.add(os.path.realpath(folder))
        folders[:] = sorted(filter(_is_visible, folders))
        for file in (Path(folder, name) for name in names if _is_visible(name)):
            # macOS stores accents apart from their letters.
            yield unicodedata.normalize("NFC", file.relative_to(path).as_posix()), file


def _is_visible(name: str) -> bool:
    return name[0] != "." and name not in _NEVER_ARTICLES


def files_behind(kb: KnowledgeBase, path: Path, settings: KbSettings) -> dict[str, Path]:
    """The files from which `kb` got an article or its redirects, without draft pages and unrelated JSON."""
    published = set(kb.doc_ids)

    def gives_an_article(name: str, file: Path) -> bool:
        if name.lower().endswith(JSON):
            # Drafts too: a later page may unpublish what an earlier one has.
            return bool(_read_file(name, file))
        return _doc_id(name) in published

    return {
        name: file
        for name, file in kb_files(path).items()
        if not _is_excluded(name, settings) and (name == REDIRECTS_FILE or gives_an_article(name, file))
    }


def content_hash(path: Path) -> str:
    """Of the files' names and bytes. A checkout with Windows line ends has the same one."""
    digest = hashlib.sha256()
    for name, file in kb_files(path).items():
        digest.update(
            os.fsencode(name) + b"\0" + hashlib.sha256(read_bytes(file).replace(b"\r\n", b"\n")).digest()
        )
    return digest.hexdigest()


def read_kb(path: Path, settings: KbSettings) -> KnowledgeBase:
    """Every published article. One bad file refuses the KB: a gap would look like a regression."""
    files = {name: file for name, file in kb_files(path).items() if not _is_excluded(name, settings)}
    redirects = dict(_read_redirects(files.pop(REDIRECTS_FILE))) if REDIRECTS_FILE in files else {}
    newest: dict[str, tuple[str, Document]] = {}
    for name, file in track(files.items(), "Reading articles"):
        for edited, document in _read_file(name, file):
            # Saved API pages overlap.
            if edited >= newest.get(document.doc_id, ("",))[0]:
                newest[document.doc_id] = edited, document
    chunks = []
    for doc_id, (_, document) in sorted(newest.items()):
        stated = document.front_matter
        if document.blocks and not stated.is_draft and not _is_excluded(doc_id, settings):
            chunks += chunk_document(document, settings)
            redirects |= dict.fromkeys(filter(None, (stated.slug, *stated.aliases)), doc_id)
    if not chunks:
        raise UserError(f"{path} holds no published article. Put {FORMATS} in it.")
    _mention_unread(path, settings)
    return KnowledgeBase(tuple(chunks), redirects)


def _read_file(name: str, file: Path) -> list[tuple[str, Document]]:
    from rag_regression.kb.helpdesk import read_articles
    from rag_regression.kb.html import read_html
    from rag_regression.kb.markdown import read_markdown

    suffix = file.suffix.lower()
    if suffix in JSON:
        folder = name.rpartition("/")[0].rpartition("/")[2]
        return read_articles(
            read_text(file), file, folder if LOCALE.fullmatch(folder) and folder != "kb" else None
        )
    read = read_markdown if suffix in MARKDOWN else read_html
    return [("", read(read_text(file, MAX_ARTICLE_BYTES), _doc_id(name), file))]


def _doc_id(name: str) -> str:
    return normalize_id(name).replace("#", "%23")


def _mention_unread(path: Path, settings: KbSettings) -> None:
    names = (name for name, _ in _visible_files(path) if name.lower().endswith(_OTHER_DOCUMENTS))
    if unread := sorted(name for name in names if not _is_excluded(name, settings)):
        logging.getLogger(__name__).warning(
            "%s: not read: %s (%d in all). Convert them to Markdown or HTML.", path, unread[0], len(unread)
        )


def _read_redirects(file: Path) -> Iterator[tuple[str, str]]:
    """Netlify's format: the old path, the new one and an optional status, on each line."""
    for number, line in enumerate(read_text(file, MAX_ARTICLE_BYTES).split("\n"), start=1):
        cells = line.split()
        if len(cells) == 1 and not cells[0].startswith("#"):
            raise UserError(f"{file}, line {number}: write the old path, a space and the new path.")
        if cells and not cells[0].startswith("#") and "*" not in cells[0]:
            yield cells[0], cells[1]


def _is_excluded(name: str, settings: KbSettings) -> bool:
    return any(fnmatch(name, pattern) for pattern in settings.exclude)


def _refuse_folder(error: OSError) -> None:
    raise UserError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.")

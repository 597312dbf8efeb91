"""A folder of articles, in any of the formats, to a knowledge base."""

import hashlib
import json
import logging
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import unquote

from rag_regression.errors import UserError
from rag_regression.files import read_bytes, read_text
from rag_regression.kb.chunk import Chunk
from rag_regression.kb.chunking import chunk_document
from rag_regression.kb.document import Document
from rag_regression.kb.ids import normalize_id, section_id_of
from rag_regression.kb.includes import MAX_ARTICLE_BYTES
from rag_regression.kb.knowledge_base import KnowledgeBase
from rag_regression.kb.links import LOCALE
from rag_regression.progress import track
from rag_regression.settings.kb import KbSettings
from rag_regression.text.markup import one_line

MARKDOWN = (".md", ".mdx", ".markdown")
HTML = (".html", ".htm")
JSON = (".json", ".jsonl", ".ndjson")
REDIRECTS_FILE = "_redirects"
FORMATS = "Markdown, MDX, HTML, or Zendesk, Freshdesk or Intercom article JSON"

_OTHER_DOCUMENTS = (".txt", ".rst", ".adoc", ".pdf", ".doc", ".docx", ".xml", ".csv", ".zip", ".gz")
# A docs site's tsconfig.json may have comments, and would refuse the KB as broken JSON.
_NEVER_ARTICLES = frozenset({"node_modules", "__MACOSX", "tsconfig.json", "jsconfig.json"})
_GITBOOK = ".gitbook"
# Generators publish no page for an included file that is named or kept so.
_PARTIAL = re.compile(r"(?:^|/)(?:_(?!index\.)|(?:snippets|includes|partials|reusables?)/)")
_MAX_NAMED_MARKUP = 10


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
    visited, listed = set(), set[str]()
    for folder, folders, names in os.walk(path, onerror=_refuse_folder, followlinks=True):
        if os.path.realpath(folder) in visited:
            folders.clear()
            continue
        visited.add(os.path.realpath(folder))
        if "SUMMARY.md" in names:
            listed |= _listed_names(Path(folder, "SUMMARY.md"))
        if os.path.basename(folder) == _GITBOOK:
            folders[:], names = {"includes"}.intersection(folders), []
        folders[:] = sorted(name for name in folders if name in listed or _is_visible(name))
        here = Path(folder)
        within = "".join(f"{part}/" for part in here.relative_to(path).parts)
        for name in (name for name in names if name in listed or _is_visible(name)):
            # macOS stores accents apart from their letters.
            yield unicodedata.normalize("NFC", within + name), here / name


def _is_visible(name: str) -> bool:
    """GitBook names a file after its title, which may start with an ellipsis."""
    return (name[0] != "." or name.startswith("...") or name == _GITBOOK) and name not in _NEVER_ARTICLES


def _listed_names(summary: Path) -> set[str]:
    """The files and folders in GitBook's table of contents that only look hidden, such as `.net-sdk.md`."""
    links = re.findall(r"\]\(<?([^()<>:\n]+\.md)\b", read_text(summary, MAX_ARTICLE_BYTES))
    return {name for link in links for name in unquote(link).split("/") if name.startswith(".")}


def files_behind(kb: KnowledgeBase, path: Path, settings: KbSettings) -> Iterator[tuple[str, bytes]]:
    """The files from which `kb` got an article or its redirects, less what it left out of them."""
    from rag_regression.kb.helpdesk import export_of

    published = set(kb.doc_ids)
    for name, file in kb_files(path).items():
        if name in kb.included:
            yield name, read_bytes(file)
        elif _is_excluded(name, settings):
            continue
        elif name.lower().endswith(JSON):
            if articles := export_of(read_text(file), file, _folder_locale(name), published):
                yield name, (json.dumps(articles, indent=1) + "\n").encode()
        elif name == REDIRECTS_FILE or _doc_id(name) in published:
            yield name, read_bytes(file)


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
    everything = kb_files(path)
    files = {name: file for name, file in everything.items() if not _is_excluded(name, settings)}
    redirects = dict(_read_redirects(files.pop(REDIRECTS_FILE))) if REDIRECTS_FILE in files else {}
    newest: dict[str, tuple[str, Document]] = {}
    for name in track(files, "Reading articles"):
        for edited, document in _read_file(name, everything):
            # Saved API pages overlap.
            if edited >= newest.get(document.doc_id, ("",))[0]:
                newest[document.doc_id] = edited, document
    documents = {doc_id: document for doc_id, (_, document) in sorted(newest.items())}
    pages, partials = _pages_and_partials(documents, settings)
    is_docusaurus = any(page.is_docusaurus for page in pages)
    chunks = []
    for page in (page for page in pages if page.blocks):
        own = chunk_document(replace(page, is_docusaurus=is_docusaurus), settings)
        for partial in filter(None, (partials.get(_doc_id(name)) for name in page.includes)):
            own = _with_ids_of(chunk_document(partial, settings), own)
        chunks += own
        stated = page.front_matter
        redirects |= dict.fromkeys(filter(None, (stated.slug, *stated.aliases)), page.doc_id)
    if not chunks:
        raise UserError(f"{path} holds no published article. Put {FORMATS} in it.")
    _mention_unread(path, settings)
    _mention_markup(path, pages)
    included = sorted({name for page in pages for name in page.includes})
    return KnowledgeBase(tuple(chunks), redirects, tuple(included))


def _pages_and_partials(
    documents: Mapping[str, Document], settings: KbSettings
) -> tuple[list[Document], dict[str, Document]]:
    included = {_doc_id(name) for document in documents.values() for name in document.includes}
    partials = {
        doc_id: document
        for doc_id, document in documents.items()
        if (doc_id in included and _PARTIAL.search(doc_id)) or _GITBOOK in doc_id.split("/")
    }
    pages = [
        document
        for doc_id, document in documents.items()
        if not (doc_id in partials or document.front_matter.is_draft or _is_excluded(doc_id, settings))
    ]
    return pages, partials


def _with_ids_of(partial: Sequence[Chunk], page: Sequence[Chunk]) -> list[Chunk]:
    """A case that names an included file means the sections that show its text."""
    names: dict[str, list[str]] = defaultdict(list)
    for part in (part for part in partial if part.body and not part.is_step):
        lines = part.body.split("\n")
        home = max(page, key=lambda chunk: sum(len(line) for line in lines if line in chunk.body))
        names[home.id] += [part.doc_id, section_id_of(part.id), part.id]
    return [
        chunk.model_copy(update={"former_ids": tuple(dict.fromkeys((*chunk.former_ids, *names[chunk.id])))})
        for chunk in page
    ]


def _read_file(name: str, files: Mapping[str, Path]) -> list[tuple[str, Document]]:
    from rag_regression.kb.helpdesk import read_articles
    from rag_regression.kb.html import read_html
    from rag_regression.kb.markdown import read_markdown

    file = files[name]
    suffix = file.suffix.lower()
    if suffix in JSON:
        return read_articles(read_text(file), file, _folder_locale(name))
    text = read_text(file, MAX_ARTICLE_BYTES)
    if suffix in MARKDOWN:
        return [("", read_markdown(text, _doc_id(name), file, files))]
    return [("", read_html(text, _doc_id(name), file))]


def _folder_locale(name: str) -> str | None:
    folder = name.rpartition("/")[0].rpartition("/")[2]
    return folder if LOCALE.fullmatch(folder) and folder != "kb" else None


def _doc_id(name: str) -> str:
    return normalize_id(name).replace("#", "%23")


def _mention_unread(path: Path, settings: KbSettings) -> None:
    names = (name for name, _ in _visible_files(path) if name.lower().endswith(_OTHER_DOCUMENTS))
    if unread := sorted(name for name in names if not _is_excluded(name, settings)):
        logging.getLogger(__name__).warning(
            "%s: not read: %s (%d in all). Convert them to Markdown or HTML.", path, unread[0], len(unread)
        )


def _mention_markup(path: Path, pages: Sequence[Document]) -> None:
    places = defaultdict(list)
    for page in pages:
        for markup in dict.fromkeys(page.unread):
            places[markup].append(page.doc_id)
    if not places:
        return
    commonest = sorted(places.items(), key=lambda item: -len(item[1]))[:_MAX_NAMED_MARKUP]
    lines = [
        one_line(f"{markup} in {found[0]}") + f" and {len(found) - 1} more" * (len(found) > 1)
        for markup, found in commonest
    ]
    lines += [f"and {len(places) - len(lines)} other kinds"] * (len(places) > len(lines))
    logging.getLogger(__name__).warning(
        "%s: this markup was not understood, so words that the site shows for it are missing. "
        "If they matter, use the site's built HTML instead.\n  %s",
        path,
        "\n  ".join(lines),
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

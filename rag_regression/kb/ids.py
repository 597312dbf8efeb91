"""Chunk ids: `<path within the release>#<heading slug>`, with `:<part>` on one part of a split section."""


def normalize_id(chunk_id: str) -> str:
    return chunk_id.removeprefix("kb/")


def doc_id_of(chunk_id: str) -> str:
    return normalize_id(chunk_id).partition("#")[0]


def section_id_of(chunk_id: str) -> str:
    document, hash_mark, anchor = normalize_id(chunk_id).partition("#")
    return document + hash_mark + anchor.partition(":")[0]


def covers(expected: str, chunk_id: str) -> bool:
    """Whether `expected` names this chunk, its section or its document."""
    return normalize_id(expected) in (normalize_id(chunk_id), section_id_of(chunk_id), doc_id_of(chunk_id))

"""Chunks and citations, under the names that retrieval libraries and vendors give them."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from typing import Any

from rag_regression.trace import CHUNK_NAMES

_CITATION_NAMES = ("id", "chunk_id", *CHUNK_NAMES["source"], "document_id", "title")


def part(holder: Any, *path: str | int) -> Any:
    """What lies at the end of these keys, attributes and indexes, or None."""
    for step in path:
        if isinstance(step, int):
            holder = holder[step] if isinstance(holder, list | tuple) and holder else None
        elif isinstance(holder, Mapping):
            holder = holder.get(step)
        else:
            holder = None if isinstance(holder, str | list | tuple | None) else getattr(holder, step, None)
    return holder


def items(holder: Any, *path: str | int) -> list[Any]:
    found = part(holder, *path)
    return list(found) if isinstance(found, list | tuple) else []


def read_chunk(chunk: Any) -> object | None:
    """The protocol's chunk for a bare id, a text, an object, or one of those paired with its score."""
    if type(chunk) is dict and chunk.keys() <= CHUNK_NAMES.keys():
        return chunk
    if isinstance(chunk, str):
        return {"text": chunk} if "#" not in chunk and chunk.count(" ") > 3 else {"id": chunk}
    if type(chunk) in (list, tuple) and len(chunk) == 2:
        scored, score = chunk if isinstance(chunk[1], Real) else chunk[::-1]
        inner = read_chunk(scored) if isinstance(score, Real) and type(scored) not in (list, tuple) else None
        return {**inner, "score": float(score)} if isinstance(inner, dict) else None
    # LlamaIndex wraps a node, and LangChain's JSON a document's `kwargs`.
    body = part(chunk, "node") or part(chunk, "kwargs") or chunk
    holders = (body, chunk, part(body, "metadata"))
    found = {
        field: next((v for h in holders for name in names if (v := part(h, name)) is not None), None)
        for field, names in CHUNK_NAMES.items()
    }
    if all(found[field] is None for field in ("id", "source", "text")):
        return None
    # A UUID or a path.
    for field in ("id", "source"):
        if not isinstance(found[field], str | int | Mapping | list | None):
            found[field] = str(found[field])
    return found


def bedrock_chunks(citations: Sequence[Any]) -> list[dict[str, Any]]:
    """Bedrock lists the chunks behind each span of the answer, so one chunk may come several times."""
    chunks: list[dict[str, Any]] = []
    for reference in (each for citation in citations for each in items(citation, "retrievedReferences")):
        location = part(reference, "location")
        places = [part(reference, "metadata"), *(location.values() if isinstance(location, Mapping) else ())]
        source = next(
            (link for place in places for key in ("url", "uri") if (link := part(place, key))), None
        )
        chunk = {"source": source, "text": part(reference, "content", "text")}
        if chunk not in chunks:
            chunks.append(chunk)
    return chunks


def read_citations(citations: Sequence[Any], retrieved: int) -> Iterator[object]:
    """Each as an id, a URL, a name or a chunk's number."""
    # Bedrock cites every chunk that it shows.
    shown = sum(len(items(citation, "retrievedReferences")) for citation in citations)
    yield from (f"[{place + 1}]" for place in range(min(shown, retrieved or shown)))
    for citation in citations:
        if not isinstance(citation, Mapping):
            yield citation
        elif {"retrievedReferences", "generatedResponsePart"}.isdisjoint(citation):
            # Cohere groups the sources by the span that they support.
            for source in items(citation, "sources") or items(citation, "document_ids") or [citation]:
                yield next((name for key in _CITATION_NAMES if (name := part(source, key))), source)

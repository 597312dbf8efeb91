"""The KB index in the warehouse, and what evidence suggestion learns from in the vault."""

from collections.abc import Mapping, Sequence

from rag_regression.kb.chunk import Chunk
from rag_regression.provenance import now
from rag_regression.storage.rows import write_rows
from rag_regression.storage.store import Store


def replace_release(
    store: Store, release: str, chunks: Sequence[Chunk], content_hash: str, model: str
) -> None:
    rows = (
        {"kb_release": release, "chunk_id": chunk.id, "position": position}
        | chunk.model_dump(exclude={"id", "anchors", "links"})
        for position, chunk in enumerate(chunks)
    )
    with store.warehouse() as connection:
        connection.execute("DELETE FROM kb_release_index WHERE kb_release = ?", [release])
        write_rows(connection, "kb_release_index", rows)
        connection.execute(
            "INSERT OR REPLACE INTO kb_releases VALUES (?, ?, ?, ?)",
            [release, content_hash, model, now()],
        )


def stored_hash(store: Store, release: str) -> str | None:
    with store.warehouse() as connection:
        row = connection.execute(
            "SELECT content_hash FROM kb_releases WHERE kb_release = ?", [release]
        ).fetchone()
    return row[0] if row else None


def refs_that_may_link(store: Store, limit: int) -> list[str]:
    """The newest tickets in which an agent gave a link and the answer stood."""
    query = """
        SELECT ticket_ref FROM raw_tickets
        WHERE (linked_kb_article IS NOT NULL OR contains(resolution, '://') OR contains(resolution, 'href=')
               OR contains(messages::VARCHAR, '://'))
          AND outcome IS DISTINCT FROM 'reversed'
        ORDER BY coalesce(created_at, updated_at) DESC NULLS LAST, ticket_id, source
        LIMIT ?
    """
    with store.vault() as connection:
        return [ref for (ref,) in connection.execute(query, [limit]).fetchall()]


def load_evidence_vectors(store: Store) -> dict[str, bytes]:
    with store.vault() as connection:
        return dict(connection.execute("SELECT text_hash, vector FROM evidence_vectors").fetchall())


def replace_evidence_vectors(store: Store, vectors: Mapping[tuple[str, str], bytes]) -> None:
    """Keep these, by ticket_ref and text hash, except those of a ticket that has been erased meanwhile."""
    import pyarrow

    fresh = pyarrow.table(
        {
            "ticket_ref": [ref for ref, _ in vectors],
            "text_hash": [text_hash for _, text_hash in vectors],
            "vector": list(vectors.values()),
        }
    )
    with store.vault() as connection:
        connection.register("fresh", fresh)
        connection.execute("DELETE FROM evidence_vectors")
        connection.execute("INSERT INTO evidence_vectors FROM fresh SEMI JOIN raw_tickets USING (ticket_ref)")

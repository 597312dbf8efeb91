"""Scoring every ticket and shortlisting a few, in SQL: the queue may hold millions."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date

from rag_regression.settings.mining import MiningSettings
from rag_regression.storage.store import Connection, Store

# Whether the link leads into the KB is settled later, for the shortlist alone.
_HELP_LINK = r"https?://(help|support|docs|kb|faq|knowledge)[.-]|/(kb|hc|help|docs|faq|articles?|solutions)/"

_CONDITIONS = {
    "resolved": "coalesce(outcome = 'resolved', lower(status) IN ('resolved', 'solved'))",
    "low_csat": "csat <= 2",
    "reopened": "(reopened OR outcome = 'reopened')",
    "risky_tag": (
        "list_has_any(list_transform(tags, lambda t: translate(lower(t), '_ ', '--')), $tags::VARCHAR[])"
    ),
    "assistant_involved": "coalesce(assistant_involved, assistant_answer IS NOT NULL)",
    "error_message": "contains_error_message",
    "kb_link": (
        "CASE WHEN linked_kb_article <> '' THEN true "
        f"WHEN contains(resolution, '://') THEN regexp_matches(resolution, '{_HELP_LINK}') END"
    ),
    "after_release": "created_at::DATE IN (SELECT unnest($days::DATE[]))",
}


def update_scores(store: Store, settings: MiningSettings, release_days: Sequence[date]) -> tuple[int, int]:
    """Score the tickets that are new, changed or were scored by other rules. Returns (these, all)."""
    rules = {
        "tags": sorted(tag.lower().replace("_", "-").replace(" ", "-") for tag in settings.risky_tags),
        "days": sorted(release_days),
        **{name: getattr(settings.weights, name) for name in _CONDITIONS},
    }
    rules_hash = hashlib.sha256(repr((rules, _CONDITIONS)).encode()).hexdigest()[:8]
    with _warehouse_with_vault(store) as connection:
        ((total, in_vault),), ((_, scored),) = (
            connection.execute(
                f"SELECT count(*), sum(hash(ticket_ref, ingested_at, {hash_column})) FROM {table}"
            ).fetchall()
            for table, hash_column in (
                ("vault.raw_tickets", f"'{rules_hash}'"),
                ("scored_candidates", "rules_hash"),
            )
        )
        if in_vault == scored:
            return 0, total
        connection.execute(
            """DELETE FROM scored_candidates WHERE rowid IN (
                SELECT s.rowid FROM scored_candidates s ANTI JOIN vault.raw_tickets t
                ON s.ticket_ref = t.ticket_ref AND s.ingested_at = t.ingested_at AND s.rules_hash = ?)""",
            [rules_hash],
        )
        # The earliest time lets the scan skip the text of everything that was scored before.
        ((since,),) = connection.execute(
            "SELECT min(ingested_at) FROM vault.raw_tickets ANTI JOIN scored_candidates USING (ticket_ref)"
        ).fetchall()
        ((added,),) = connection.execute(
            f"""INSERT INTO scored_candidates
            SELECT ticket_ref,
                {" + ".join(f"if(is_{name}, ${name}::DOUBLE, 0)" for name in _CONDITIONS)},
                string_split(concat_ws(' ', {", ".join(f"if(is_{n}, '{n}', NULL)" for n in _CONDITIONS)}), ' ')
                    .list_filter(lambda reason: reason <> ''),
                created_at, ingested_at, '{rules_hash}'
            FROM (
                SELECT ticket_ref, created_at, ingested_at,
                    {", ".join(f"{condition} AS is_{name}" for name, condition in _CONDITIONS.items())}
                FROM vault.raw_tickets WHERE ingested_at >= $since
            ) ANTI JOIN scored_candidates USING (ticket_ref)""",
            rules | {"since": since},
        ).fetchall()
        return added, total


@contextmanager
def _warehouse_with_vault(store: Store) -> Iterator[Connection]:
    """A transaction on the warehouse that can also read the vault."""
    with store.locked():
        # Opening the vault brings its schema up to date, which a read-only attachment cannot.
        with store.vault():
            pass
        with store.warehouse() as connection:
            path = str(store.path("vault")).replace("'", "''")
            connection.execute(f"ATTACH '{path}' AS vault (READ_ONLY)")
            yield connection

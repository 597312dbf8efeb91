"""Scoring every ticket and shortlisting a few, in SQL: the queue may hold millions."""

import hashlib
from collections.abc import Sequence
from datetime import date, datetime

from rag_regression.mining.scoring import MAX_DOUBLINGS, Scored
from rag_regression.project.store import Store
from rag_regression.settings.mining import MiningSettings

# Whether the link leads into the KB is settled later, for the shortlist alone.
_HELP_LINK = r"https?://(help|support|docs|kb|faq|knowledge)[.-]|/(kb|hc|help|docs|faq|articles?|solutions)/"

_CONDITIONS = {
    "resolved": "coalesce(status, outcome) = 'resolved'",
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


_CHECKSUM = "sum(hash(ticket_ref, ingested_at, rules_hash))"

_CATEGORY_CONDITIONS = (
    "list_has_all(reasons, ['resolved', 'kb_link'])",
    "list_contains(reasons, 'reopened')",
    "list_has_all(reasons, ['low_csat', 'assistant_involved'])",
    "list_contains(reasons, 'risky_tag')",
    "list_contains(reasons, 'after_release')",
    "NOT list_contains(reasons, 'resolved')",
)

# One row per distinct subject and body. The copy that has a proposal stands for the rest, or else the best.
# A ticket is spent once a run has dealt with it, so that later runs reach further down a long queue.
_DISTINCT_TEXTS = """
CREATE TEMP TABLE texts AS
WITH groups AS (
    SELECT hash(t.subject, t.body) AS text_hash, count(*) AS copies,
        arg_max(s.rowid, if(p.ticket_ref IS NULL, 0, 1e6) + s.score + hash(t.ticket_id) / 1e22) AS chosen,
        bool_or(o.ticket_ref IS NOT NULL) AS spent
    FROM scored_candidates s
    JOIN vault.raw_tickets t USING (ticket_ref)
    LEFT JOIN (SELECT DISTINCT ticket_ref FROM vault.sanitized_cases) p USING (ticket_ref)
    LEFT JOIN (FROM mining_outcomes WHERE outcome <> 'passed_over') o
        ON o.ticket_ref = s.ticket_ref AND o.mined_at >= s.ingested_at
    GROUP BY text_hash
)
SELECT ticket_ref, score, reasons, ingested_at, copies, spent, text_hash
FROM groups JOIN scored_candidates s ON s.rowid = chosen
"""


def update_scores(store: Store, settings: MiningSettings, release_days: Sequence[date]) -> tuple[int, int]:
    """Score the tickets that are new, changed or were scored by other rules. Returns (these, all)."""
    rules = {
        "tags": sorted(settings.risky_tags),
        "days": sorted(release_days),
        **{name: getattr(settings.weights, name) for name in _CONDITIONS},
    }
    rules_hash = hashlib.sha256(repr((rules, _CONDITIONS)).encode()).hexdigest()[:8]
    with store.warehouse_with_vault() as connection:
        ((total, in_vault),) = connection.execute(
            "SELECT count(*), sum(hash(ticket_ref, ingested_at, ?)) FROM vault.raw_tickets", [rules_hash]
        ).fetchall()
        if connection.execute(f"SELECT {_CHECKSUM} FROM scored_candidates").fetchall() == [(in_vault,)]:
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
        reasons = ", ".join(f"if(is_{name}, '{name}', NULL)" for name in _CONDITIONS)
        ((added,),) = connection.execute(
            f"""INSERT INTO scored_candidates
            SELECT ticket_ref,
                {" + ".join(f"if(is_{name}, ${name}::DOUBLE, 0)" for name in _CONDITIONS)},
                list_filter([{reasons}], lambda reason: reason IS NOT NULL),
                created_at, ingested_at, '{rules_hash}'
            FROM (
                SELECT ticket_ref, created_at, ingested_at,
                    {", ".join(f"{condition} AS is_{name}" for name, condition in _CONDITIONS.items())}
                FROM vault.raw_tickets WHERE ingested_at >= $since
            ) ANTI JOIN scored_candidates USING (ticket_ref)""",
            rules | {"since": since},
        ).fetchall()
        return added, total


def queue_state(store: Store) -> tuple[int, int | None, datetime | None]:
    """The number of scored tickets, a sum that changes with any of them, and when the newest came."""
    query = f"SELECT count(*), {_CHECKSUM}, max(ingested_at) FROM scored_candidates"
    with store.warehouse() as warehouse:
        ((count, checksum, newest),) = warehouse.execute(query).fetchall()
    return count, checksum, newest


def scores_of(store: Store, refs: Sequence[str]) -> list[Scored]:
    query = "SELECT ticket_ref, score, reasons, ingested_at FROM scored_candidates WHERE ticket_ref IN ?"
    with store.warehouse() as warehouse:
        rows = warehouse.execute(query, [list(refs)]).fetchall()
    return [Scored(ref, score, tuple(reasons), 1, ingested_at) for ref, score, reasons, ingested_at in rows]


def shortlist(store: Store, size: int) -> list[Scored]:
    """At most `size` tickets with different texts: the best, the best of each category, and a fair sample.

    The sample is how a question that is common, but never scores well, gets seen.
    """
    best = f"spent, score + least({MAX_DOUBLINGS}, log2(copies)) DESC, text_hash"
    draws = [
        ("true", best, size // 2),
        *((condition, best, size // 25) for condition in _CATEGORY_CONDITIONS),
        ("true", "text_hash", size),
    ]
    with store.warehouse_with_vault() as connection:
        connection.execute(_DISTINCT_TEXTS)
        found: dict[str, Scored] = {}
        for condition, order, limit in draws:
            rows = connection.execute(
                f"""SELECT ticket_ref, score, reasons, copies, ingested_at FROM texts
                WHERE {condition} ORDER BY {order} LIMIT {limit}"""
            ).fetchall()
            for ref, score, reasons, copies, ingested_at in rows:
                if len(found) < size:
                    found.setdefault(ref, Scored(ref, score, tuple(reasons), copies, ingested_at))
    return list(found.values())

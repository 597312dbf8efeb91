"""The table of stale findings, and the tickets by which a topic is judged."""

from collections.abc import Sequence

from rag_regression.cases.case import Case
from rag_regression.maintenance.findings import StaleFinding, case_digest
from rag_regression.maintenance.stale_topics import TicketSignal
from rag_regression.storage.rows import read_rows, write_rows
from rag_regression.storage.store import Store

_TICKETS_PER_PERIOD = 20_000
_TEXT_CHARACTERS = 600


def replace_findings(store: Store, release: str, findings: Sequence[StaleFinding]) -> None:
    with store.warehouse() as connection:
        connection.execute("DELETE FROM stale_test_report WHERE kb_release = ?", [release])
        write_rows(connection, "stale_test_report", findings)


def load_findings(store: Store, release: str) -> list[StaleFinding]:
    with store.warehouse() as connection:
        rows = read_rows(connection, "FROM stale_test_report WHERE kb_release = ? ORDER BY rowid", [release])
    return [StaleFinding.model_validate(row) for row in rows]


def close_findings(store: Store, accepted: Sequence[StaleFinding], revised: Case) -> None:
    """Remove accepted findings of one case. Its others stay open, unless it was retired."""
    case = {"release": accepted[0].kb_release, "digest": accepted[0].case_digest}
    of_case = "kb_release = $release AND case_digest = $digest"
    with store.warehouse() as connection:
        connection.execute(
            f"DELETE FROM stale_test_report WHERE {of_case} AND ($retired OR id IN $ids)",
            case | {"ids": [finding.id for finding in accepted], "retired": revised.status == "retired"},
        )
        connection.execute(
            f"UPDATE stale_test_report SET case_digest = $new WHERE {of_case}",
            case | {"new": case_digest(revised)},
        )


def load_ticket_signals(store: Store, recent_days: int) -> list[TicketSignal]:
    """An even sample of the recent tickets and of the earlier ones. The newest ticket ends the period."""
    with store.vault() as connection:
        rows = connection.execute(
            """
            WITH sampled AS (
                SELECT ticket_ref,
                       created_at > (SELECT max(created_at) FROM raw_tickets) - to_days($days) AS is_recent
                FROM raw_tickets WHERE created_at IS NOT NULL
                QUALIFY row_number() OVER (PARTITION BY is_recent ORDER BY ticket_ref) <= $limit
            )
            SELECT left(concat_ws(' ', subject, body), $characters), linked_kb_article, is_recent,
                   list_bool_or([reopened, csat <= 2, outcome IN ('reopened', 'escalated')])
            FROM raw_tickets JOIN sampled USING (ticket_ref)
            """,
            {"days": recent_days, "limit": _TICKETS_PER_PERIOD, "characters": _TEXT_CHARACTERS},
        ).fetchall()
    return [TicketSignal(*row) for row in rows]

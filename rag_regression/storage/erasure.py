"""Deleting what derives from a ticket, and the record of having done so.

Tables are found by their columns, so that a new table is erased without being named here.
"""

from collections.abc import Sequence
from datetime import UTC, datetime

from rag_regression.storage.audit import quoted
from rag_regression.storage.rows import read_rows, write_rows
from rag_regression.storage.store import Connection, Store


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def begin_erasure(
    store: Store,
    refs: Sequence[str],
    who: str,
    reason: str,
    emails: Sequence[str],
    logged_before: datetime | None,
) -> tuple[int, int]:
    """Delete the vault's rows and record an unfinished erasure. Returns how many tickets and other rows went."""
    with store.vault() as vault:
        tickets = len(
            _values(
                vault,
                "SELECT DISTINCT ticket_ref FROM raw_tickets WHERE ticket_ref IN (SELECT unnest($1))",
                refs,
            )
        )
        test_ids = {
            test_id
            for table in set(_tables_with(vault, "ticket_ref")) & set(_tables_with(vault, "test_id"))
            for test_id in _values(
                vault, f"SELECT DISTINCT test_id FROM {table} WHERE ticket_ref IN (SELECT unnest($1))", refs
            )
        }
        known = set(
            _values(
                vault,
                "SELECT forgotten_ref FROM forgotten_tickets WHERE forgotten_ref IN (SELECT unnest($1))",
                refs,
            )
        )
        new = [ref for ref in dict.fromkeys(refs) if ref not in known]
        derived = _delete(vault, "ticket_ref", "ticket_ref IN (SELECT unnest($1))", list(refs))
        others = _delete(
            vault, "requester_email", "lower(trim(requester_email)) IN (SELECT unnest($1))", list(emails)
        )
        if logged_before:
            others += _delete(vault, "logged_at", "logged_at < $1", logged_before)
        if new or derived or others:
            write_rows(
                vault, "forgotten_tickets", [{"forgotten_ref": ref, "forgotten_at": now()} for ref in new]
            )
            vault.execute(
                "INSERT INTO erasures VALUES (?, ?, ?, ?, ?, ?, false)",
                [now(), who, reason, list(refs), sorted(filter(None, test_ids)), others],
            )
    return tickets, others


def unfinished_erasures(store: Store) -> tuple[list[str], list[str]] | None:
    """The ticket refs and test ids whose bytes may linger, or None if every erasure is finished."""
    with store.vault() as vault:
        rows = vault.execute(
            "SELECT erased_refs, erased_test_ids FROM erasures WHERE NOT finished"
        ).fetchall()
    if not rows:
        return None
    return [ref for refs, _ in rows for ref in refs], [test_id for _, ids in rows for test_id in ids]


def finish_erasures(store: Store, refs: Sequence[str]) -> None:
    with store.warehouse() as warehouse:
        _delete(warehouse, "ticket_ref", "ticket_ref IN (SELECT unnest($1))", list(refs))
    store.rewrite("warehouse")
    store.rewrite("vault")
    with store.vault() as vault:
        vault.execute("UPDATE erasures SET finished = true WHERE NOT finished")


def refs_ingested_before(store: Store, moment: datetime) -> list[str]:
    with store.vault() as vault:
        rows = vault.execute("SELECT ticket_ref FROM raw_tickets WHERE ingested_at < ?", [moment]).fetchall()
    return [ref for (ref,) in rows]


def record_lookup(store: Store, ticket_ref: str, who: str) -> None:
    with store.vault() as vault:
        vault.execute("INSERT INTO ticket_lookups VALUES (?, ?, ?)", [now(), who, ticket_ref])


def privacy_log(store: Store) -> list[dict[str, object]]:
    """Every erasure and look-up, oldest first."""
    with store.vault() as vault:
        return read_rows(
            vault,
            """
            SELECT erased_at AS "at", who, 'erasure' AS action, reason, erased_refs AS tickets, finished FROM erasures
            UNION ALL SELECT looked_up_at, who, 'look-up', NULL, [looked_up_ref], true FROM ticket_lookups
            ORDER BY "at"
            """,
        )


def _tables_with(connection: Connection, column: str) -> list[str]:
    query = "SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid) WHERE column_name = ?"
    return [quoted(table) for (table,) in connection.execute(query, [column]).fetchall()]


def _values(connection: Connection, query: str, wanted: Sequence[str]) -> list[str]:
    return [value for (value,) in connection.execute(query, [list(wanted)]).fetchall()] if wanted else []


def _delete(connection: Connection, column: str, condition: str, parameter: object) -> int:
    return sum(
        connection.execute(f"DELETE FROM {table} WHERE {condition}", [parameter]).fetchall()[0][0]
        for table in (_tables_with(connection, column) if parameter else ())
    )

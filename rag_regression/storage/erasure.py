"""Deleting what derives from a ticket, and the record of having done so.

Tables are found by their columns, so that a new table is erased without being named here.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel

from rag_regression.provenance import now
from rag_regression.storage.audit import quoted
from rag_regression.storage.rows import read_rows, write_rows
from rag_regression.storage.store import Connection, Store

_GIVEN = "(SELECT unnest($1::VARCHAR[]))"
_HAS_EMAIL = f"lower(trim(requester_email)) IN {_GIVEN}"


class Match(NamedTuple):
    ticket_ref: str
    ticket_id: str
    source_file: str | None

    def __str__(self) -> str:
        return f"{self.ticket_ref} (from {self.source_file})"


class LogEntry(BaseModel):
    at: datetime
    who: str
    action: str
    reason: str | None
    tickets: list[str]


def tickets_named(store: Store, name: str) -> list[Match]:
    """By the helpdesk's id, or by `ticket_ref`."""
    return _matches(store, "$1 IN (ticket_ref, ticket_id) OR ltrim(ticket_id, '#') = ltrim($1, '#')", name)


def tickets_of_organization(store: Store, name: str) -> list[Match]:
    plain = r"trim(regexp_replace(lower(strip_accents({})), '[^\pL\pN]+', ' ', 'g'))"
    return _matches(store, f"{plain.format('organization')} = {plain.format('$1')}", name)


def tickets_with_email(store: Store, email: str) -> list[Match]:
    """The tickets that the address wrote, was copied on, or is quoted in."""
    condition = """
        regexp_matches(lower(concat_ws(' ', requester_email, subject, body, resolution, assistant_answer,
                                       requester_name, messages)), $1)
        OR ticket_ref IN (SELECT ticket_ref FROM ticket_parts WHERE regexp_matches(lower(content), $1))
    """
    return _matches(store, condition, _whole_address(email))


def files_read_for(store: Store, refs: Sequence[str]) -> set[str]:
    with store.vault() as vault:
        return _distinct(vault, "source_file", f"ticket_ref IN {_GIVEN}", list(refs))


def refs_ingested_before(store: Store, moment: datetime) -> list[str]:
    return [match.ticket_ref for match in _matches(store, "ingested_at < $1", moment)]


def returned_refs(store: Store) -> set[str]:
    """Erased tickets of which a step that was under way at the time has since written rows."""
    with store.vault() as vault:
        return _distinct(vault, "ticket_ref", "ticket_ref IN (SELECT forgotten_ref FROM forgotten_tickets)")


def begin_erasure(
    store: Store,
    refs: Iterable[str],
    who: str,
    reason: str,
    emails: Sequence[str],
    logged_before: datetime | None,
) -> tuple[int, int]:
    """Delete the vault's rows and record an unfinished erasure. Counts the tickets and the other rows."""
    wanted = sorted(set(refs))
    with store.vault() as vault:
        count = f"SELECT count(*) FROM raw_tickets WHERE ticket_ref IN {_GIVEN}"
        tickets = vault.execute(count, [wanted]).fetchall()[0][0]
        test_ids = _distinct(vault, "test_id", f"ticket_ref IN {_GIVEN}", wanted)
        known = vault.execute(f"FROM forgotten_tickets WHERE forgotten_ref IN {_GIVEN}", [wanted]).fetchall()
        new = set(wanted) - {ref for ref, _ in known}
        derived = _delete(vault, "ticket_ref", f"ticket_ref IN {_GIVEN}", wanted)
        others = _delete(vault, "logged_at", "logged_at < $1", logged_before)
        others += _delete(vault, "requester_email", _HAS_EMAIL, [email.lower() for email in emails])
        for email in emails:
            # Served requests and traces quote addresses, and need not belong to a ticket.
            quotes = "regexp_matches(lower(to_json(erased)), $1)"
            others += _delete(vault, "logged_at", quotes, _whole_address(email))
        if new or derived or others:
            write_rows(
                vault, "forgotten_tickets", [{"forgotten_ref": ref, "forgotten_at": now()} for ref in new]
            )
            vault.execute(
                "INSERT INTO erasures VALUES (?, ?, ?, ?, ?, ?, false)",
                [now(), who, reason, wanted, sorted(test_ids), others],
            )
    return tickets, others


def unfinished_erasures(store: Store) -> list[tuple[list[str], list[str]]]:
    """The ticket refs and test ids of each erasure whose bytes may linger."""
    with store.vault() as vault:
        return vault.execute(
            "SELECT erased_refs, erased_test_ids FROM erasures WHERE NOT finished"
        ).fetchall()


def finish_erasures(store: Store, refs: Sequence[str]) -> None:
    with store.warehouse() as warehouse:
        _delete(warehouse, "ticket_ref", f"ticket_ref IN {_GIVEN}", list(refs))
    store.rewrite("warehouse")
    store.rewrite("vault")
    with store.vault() as vault:
        vault.execute("UPDATE erasures SET finished = true WHERE NOT finished")


def record_lookup(store: Store, ticket_ref: str, who: str) -> None:
    with store.vault() as vault:
        vault.execute("INSERT INTO ticket_lookups VALUES (?, ?, ?)", [now(), who, ticket_ref])


def read_log(store: Store) -> list[LogEntry]:
    """Every erasure and look-up, oldest first."""
    query = """
        SELECT erased_at AS "at", who, if(finished, 'erasure', 'unfinished erasure') AS action, reason,
               erased_refs AS tickets
        FROM erasures
        UNION ALL SELECT looked_up_at, who, 'look-up', NULL, [looked_up_ref] FROM ticket_lookups
        ORDER BY "at"
    """
    with store.vault() as vault:
        return [LogEntry.model_validate(row) for row in read_rows(vault, query)]


def _whole_address(email: str) -> str:
    """jo@x.example is not in mojo@x.example or jo@x.example.org. JSON may put an escape before it."""
    return rf"(?:^|[^\w.+-]|\\[nrt]){re.escape(email.lower())}(?:$|[^\w.-]|[.-](?:$|\W))"


def _matches(store: Store, condition: str, parameter: object) -> list[Match]:
    with store.vault() as vault:
        query = f"SELECT ticket_ref, ticket_id, source_file FROM raw_tickets WHERE {condition}"
        return [Match(*row) for row in vault.execute(query, [parameter]).fetchall()]


def _tables_with(connection: Connection, *columns: str) -> list[str]:
    query = """
        SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
        GROUP BY table_name HAVING list_has_all(list(column_name), ?)
    """
    return [quoted(table) for (table,) in connection.execute(query, [list(columns)]).fetchall()]


def _distinct(connection: Connection, column: str, condition: str, *parameters: object) -> set[str]:
    """A column's values in the matching rows of every table that derives from tickets."""
    return {
        value
        for table in _tables_with(connection, column, "ticket_ref")
        for (value,) in connection.execute(
            f"SELECT DISTINCT {column} FROM {table} WHERE {column} IS NOT NULL AND {condition}", parameters
        ).fetchall()
    }


def _delete(connection: Connection, column: str, condition: str, parameter: object) -> int:
    return sum(
        connection.execute(f"DELETE FROM {table} AS erased WHERE {condition}", [parameter]).fetchall()[0][0]
        for table in (_tables_with(connection, column) if parameter else ())
    )

"""Deleting what derives from a ticket, and the record of having done so.

Tables are found by their columns, so that a new table is erased without being named here.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel

from rag_regression.privacy.tables.audit import quoted
from rag_regression.project.rows import read_rows, write_rows
from rag_regression.project.store import Connection, Store
from rag_regression.provenance import now

_GIVEN = "(SELECT unnest($1::VARCHAR[]))"
# A ticket's id, hashed with each thing that two different tickets would hardly share. A helpdesk's own export
# and a plain table give one ticket two references, but the same marks.
_MARKS = r"""
    SELECT ticket_ref, source,
           ('0x' || left(sha256($key || ltrim(ticket_id, '#') || ' ' || trait), 16))::UBIGINT AS mark
    FROM (
        SELECT ticket_ref, source, ticket_id, unnest([
            created_at::VARCHAR,
            lower(trim(requester_email)),
            lower(trim(subject)) || created_at::DATE,
            regexp_replace(lower(body[:400]), '[^\pL\pN]+', '', 'g')[:80]
        ]) AS trait
        FROM raw_tickets WHERE {}
    ) WHERE length(trait) > 10
"""
# Within one source, tickets that share an id have already been told apart.
_IS_COPY = "copy.mark = original.mark AND copy.source <> original.source"
_WANTED = "ticket_ref IN (SELECT unnest($refs::VARCHAR[]))"
_HAS_EMAIL = f"lower(trim(requester_email)) IN {_GIVEN}"


class Match(NamedTuple):
    ticket_ref: str
    ticket_id: str
    source_file: str | None

    def __str__(self) -> str:
        return f"{self.ticket_ref} (from {self.source_file})"


class ErasureRecord(BaseModel):
    at: datetime
    who: str
    action: str
    reason: str | None
    tickets: list[str]
    # The test ids of the proposals that were erased, and of the approved cases that are left.
    cases: list[str]


class Erased(NamedTuple):
    tickets: int
    other_rows: int
    open_proposals: int
    approved_cases: int


def tickets_named(store: Store, name: str) -> list[Match]:
    """By the helpdesk's id, or by `ticket_ref`."""
    named = "$1 IN (ticket_ref, ticket_id) OR ltrim(ticket_id, '#') = ltrim($1, '#')"
    if matches := _matches(store, named, name):
        return matches
    from rag_regression.tickets.staging import make_ref

    with store.vault() as vault:
        sources = vault.execute("SELECT DISTINCT source FROM ticket_parts").fetchall()
    refs = [name, *(make_ref(store.key, source, name.lstrip("#")) for (source,) in sources)]
    return _waiting(store, f"ticket_ref IN {_GIVEN}", refs)


def copies_of(store: Store, refs: Sequence[str]) -> list[Match]:
    """These tickets, and the same ones as other kinds of export gave them."""
    if not refs:
        return []
    same_id = f"ltrim(ticket_id, '#') IN (SELECT ltrim(ticket_id, '#') FROM raw_tickets WHERE {_WANTED})"
    query = f"""
        SELECT ticket_ref, ticket_id, source_file FROM raw_tickets
        WHERE {_WANTED} OR ticket_ref IN (
            SELECT copy.ticket_ref
            FROM ({_MARKS.format(same_id)}) copy JOIN ({_MARKS.format(_WANTED)}) original ON {_IS_COPY}
        )
    """
    with store.vault() as vault:
        rows = vault.execute(query, {"key": store.key.hex(), "refs": list(refs)}).fetchall()
    return [Match(*row) for row in rows]


def copies_of_erased(store: Store, since: datetime = datetime.min) -> list[str]:
    """The tickets ingested from `since` on that were erased before, under another reference."""
    with store.vault() as vault:
        if not vault.execute("FROM forgotten_marks LIMIT 1").fetchall():
            return []
        candidates = "ingested_at >= $since AND source <> ANY (SELECT DISTINCT source FROM forgotten_marks)"
        query = f"""
            SELECT DISTINCT ticket_ref FROM ({_MARKS.format(candidates)}) copy
            SEMI JOIN forgotten_marks original ON {_IS_COPY}
        """
        return [ref for (ref,) in vault.execute(query, {"key": store.key.hex(), "since": since}).fetchall()]


def tickets_of_organization(store: Store, name: str) -> list[Match]:
    plain = r"trim(regexp_replace(lower(strip_accents({})), '[^\pL\pN]+', ' ', 'g'))"
    return _matches(store, f"{plain.format('organization')} = {plain.format('$1')}", name)


def tickets_with_email(store: Store, email: str) -> list[Match]:
    """The tickets that the address wrote, was copied on, or is quoted in."""
    condition = """
        regexp_matches(lower(concat_ws(' ', requester_email, subject, body, resolution, assistant_answer,
                                       requester_name, organization, tags, linked_kb_article, plan,
                                       product, region, channel, messages)), $1)
        OR ticket_ref IN (SELECT ticket_ref FROM ticket_parts WHERE regexp_matches(lower(content), $1))
    """
    address = whole_address(email)
    return _matches(store, condition, address) + _waiting(
        store, "regexp_matches(lower(content), $1)", address
    )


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
) -> Erased:
    """Delete the vault's rows and record an unfinished erasure."""
    wanted = sorted(set(refs))
    with store.vault() as vault:
        count = f"""
            SELECT count(DISTINCT ticket_ref) FILTER (status IS NULL),
                   count(*) FILTER (status = 'proposed'), count(*) FILTER (status = 'approved')
            FROM (
                SELECT ticket_ref, status FROM sanitized_cases
                UNION ALL SELECT ticket_ref, NULL FROM raw_tickets
                UNION ALL SELECT ticket_ref, NULL FROM ticket_parts
            ) WHERE ticket_ref IN {_GIVEN}
        """
        tickets, proposals, cases = vault.execute(count, [wanted]).fetchall()[0]
        if wanted:
            vault.execute(
                f"INSERT INTO forgotten_marks SELECT source, mark FROM ({_MARKS.format(_WANTED)})",
                {"key": store.key.hex(), "refs": wanted},
            )
        test_ids = _distinct(vault, "test_id", f"ticket_ref IN {_GIVEN}", wanted) if wanted else set()
        known = vault.execute(f"FROM forgotten_tickets WHERE forgotten_ref IN {_GIVEN}", [wanted]).fetchall()
        new = set(wanted) - {ref for ref, _ in known}
        derived = _delete(vault, "ticket_ref", f"ticket_ref IN {_GIVEN}", wanted)
        others = _delete(vault, "logged_at", "logged_at < $1", logged_before)
        others += _delete(vault, "requester_email", _HAS_EMAIL, [email.lower() for email in emails])
        for email in emails:
            # Served requests and traces quote addresses, and need not belong to a ticket.
            quotes = "regexp_matches(lower(to_json(erased)), $1)"
            others += _delete(vault, "logged_at", quotes, whole_address(email))
        if new or derived or others:
            write_rows(
                vault, "forgotten_tickets", [{"forgotten_ref": ref, "forgotten_at": now()} for ref in new]
            )
            vault.execute(
                "INSERT INTO erasures VALUES (?, ?, ?, ?, ?, ?, false)",
                [now(), who, reason, wanted, sorted(test_ids), others],
            )
    return Erased(tickets, others, proposals, cases)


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


def read_log(store: Store) -> list[ErasureRecord]:
    """Every erasure and look-up, oldest first."""
    query = """
        SELECT erased_at AS "at", who, if(finished, 'erasure', 'unfinished erasure') AS action, reason,
               erased_refs AS tickets, erased_test_ids AS cases
        FROM erasures
        UNION ALL SELECT looked_up_at, who, 'look-up', NULL, [looked_up_ref], [] FROM ticket_lookups
        ORDER BY "at"
    """
    with store.vault() as vault:
        return [ErasureRecord.model_validate(row) for row in read_rows(vault, query)]


def whole_address(email: str) -> str:
    """jo@x.example is not in mojo@x.example or jo@x.example.org. JSON may put an escape before it."""
    return rf"(?:^|[^\w.+-]|\\[nrt]){re.escape(email.lower())}(?:$|[^\w.-]|[.-](?:$|\W))"


def _matches(store: Store, condition: str, parameter: object) -> list[Match]:
    with store.vault() as vault:
        query = f"SELECT ticket_ref, ticket_id, source_file FROM raw_tickets WHERE {condition}"
        return [Match(*row) for row in vault.execute(query, [parameter]).fetchall()]


def _waiting(store: Store, condition: str, parameter: object) -> list[Match]:
    """Comments and ratings whose ticket has not arrived. They do not keep its id."""
    query = f"""
        SELECT ticket_ref, '', min(source_file) FROM ticket_parts ANTI JOIN raw_tickets USING (ticket_ref)
        WHERE {condition} GROUP BY ticket_ref
    """
    with store.vault() as vault:
        return [Match(*row) for row in vault.execute(query, [parameter]).fetchall()]


def _tables_with(connection: Connection, *columns: str) -> list[str]:
    query = """
        SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
        WHERE database_name = current_database()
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

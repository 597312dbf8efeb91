"""What an audit reads: the vault's known identities, and the warehouse's text."""

from collections.abc import Collection, Iterator

from rag_regression.storage.rows import read_rows
from rag_regression.storage.store import Store


def known_identities(store: Store) -> list[str]:
    """Every requester, organisation and author of a message."""
    with store.vault() as vault:
        rows = vault.execute(
            """
            SELECT DISTINCT identity FROM (
                SELECT unnest([requester_name, requester_email, organization]
                              || coalesce(json_extract_string(messages, '$[*].author'), [])) AS identity
                FROM raw_tickets
            ) WHERE identity IS NOT NULL ORDER BY identity
            """
        ).fetchall()
    return [identity for (identity,) in rows]


def warehouse_values(store: Store, skipped_columns: Collection[str]) -> Iterator[tuple[str, str, object]]:
    """Each distinct value of each column that can hold text, as (table, column, value)."""
    with store.warehouse() as warehouse:
        columns = warehouse.execute(
            """
            SELECT table_name, column_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
            WHERE regexp_matches(data_type, 'VARCHAR|JSON') ORDER BY table_name, column_index
            """
        ).fetchall()
    for table, column in columns:
        if column not in skipped_columns:
            with store.warehouse() as warehouse:
                rows = read_rows(warehouse, f"SELECT DISTINCT {quoted(column)} AS value FROM {quoted(table)}")
            yield from ((table, column, row["value"]) for row in rows)


def quoted(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'

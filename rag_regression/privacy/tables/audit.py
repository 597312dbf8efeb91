"""What an audit reads: the vault's known identities, and the warehouse's text."""

from collections.abc import Collection, Iterator

from rag_regression.project.rows import read_rows
from rag_regression.project.store import Store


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


def warehouse_values(store: Store, skipped: Collection[str]) -> Iterator[tuple[str, str, object]]:
    """Each distinct value of each column that can hold text, as (table, column, value).

    `skipped` names tables and columns. The warehouse is free while the caller looks at a table's values.
    """
    with store.warehouse() as warehouse:
        tables = warehouse.execute(
            """
            SELECT table_name, list(column_name ORDER BY column_index)
            FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
            WHERE database_name = current_database() AND regexp_matches(data_type, 'VARCHAR|JSON')
                AND NOT list_has_any([table_name, column_name], ?)
            GROUP BY ALL ORDER BY table_name
            """,
            [sorted(skipped)],
        ).fetchall()
    for table, columns in tables:
        with store.warehouse() as warehouse:
            values = [
                (table, column, row["value"])
                for column in columns
                for row in read_rows(
                    warehouse, f"SELECT DISTINCT {quoted(column)} AS value FROM {quoted(table)}"
                )
            ]
        yield from values


def quoted(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'

"""Numbered schema migrations: `migrations/<database>/NNN_name.sql`, each applied once, in order."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from rag_regression.errors import UserError

MIGRATIONS = Path(__file__).with_name("migrations")


def migrate(connection: DuckDBPyConnection, database: str, path: Path) -> None:
    """Bring a database up to date in one transaction, and refuse one that a later release has written."""
    scripts = {int(script.name[:3]): script for script in (MIGRATIONS / database).glob("[0-9]*.sql")}
    connection.begin()
    # Not IF NOT EXISTS, which a read-only database refuses.
    tables = "SELECT table_name FROM duckdb_tables() WHERE database_name = current_database()"
    if ("schema_version",) not in connection.execute(tables).fetchall():
        connection.execute("CREATE TABLE schema_version (version INTEGER, applied_at TIMESTAMP)")
    applied = {version for (version,) in connection.execute("SELECT version FROM schema_version").fetchall()}
    if applied - scripts.keys():
        raise UserError(
            f"{path} has schema version {max(applied)}, which this rag-regression does not know. Upgrade it."
        )
    if pending := sorted(scripts.keys() - applied):
        for version in pending:
            connection.execute(scripts[version].read_text(encoding="utf-8"))
        connection.execute(f"INSERT INTO schema_version SELECT unnest({pending}), now()")
    connection.commit()

"""The "who" and the "when" of a record."""

import getpass
import os
from datetime import UTC, date, datetime


def now() -> datetime:
    """In UTC with no zone attached, as every table holds times."""
    return datetime.now(UTC).replace(tzinfo=None)


def today() -> date:
    return now().date()


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # A container is often run under a number that names no account.
        return f"uid {os.getuid()}" if os.name == "posix" else "unknown"

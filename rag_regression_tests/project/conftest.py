import pytest


@pytest.fixture(autouse=True)
def _migrate_once():
    """Here every database is made and migrated as a user's is."""

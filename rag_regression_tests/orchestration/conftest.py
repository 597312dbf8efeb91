import pytest


@pytest.fixture(autouse=True)
def _with_quick_dagster(quick_dagster):
    """For every test here."""

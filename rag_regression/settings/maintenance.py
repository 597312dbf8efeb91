"""Settings for stale tests and mutation."""

from rag_regression.settings.section import Section


class MaintenanceSettings(Section):
    """When a case counts as stale."""

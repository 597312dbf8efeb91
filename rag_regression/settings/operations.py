"""Settings for running the project in Dagster."""

from rag_regression.settings.section import Section


class DriftSettings(Section):
    """Which words count as rising."""


class NotifySettings(Section):
    """Where failures are announced."""


class DagsterSettings(Section):
    """Schedules and scale."""

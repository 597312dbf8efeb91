"""Settings for choosing tickets and drafting cases."""

from rag_regression.settings.section import Section


class MiningSettings(Section):
    """Which tickets become proposals."""

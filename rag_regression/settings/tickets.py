"""Settings for reading helpdesk exports."""

from rag_regression.settings.section import Section


class TicketSettings(Section):
    """How exports are read."""

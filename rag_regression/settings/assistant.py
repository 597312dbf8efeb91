"""Settings of the built-in assistant."""

from rag_regression.settings.section import Section


class AssistantSettings(Section):
    """The built-in assistant."""

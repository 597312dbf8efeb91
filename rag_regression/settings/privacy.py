"""Settings for detecting and erasing personal data."""

from rag_regression.settings.section import Section


class PrivacySettings(Section):
    """What counts as personal, and how long it is kept."""

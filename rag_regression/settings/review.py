"""Settings of the review app."""

from rag_regression.settings.section import Section


class ReviewSettings(Section):
    """The review app."""

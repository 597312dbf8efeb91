"""Settings for the assistant under test and the gate policy."""

from rag_regression.settings.section import Section


class TargetSettings(Section):
    """The assistant under test."""


class GateSettings(Section):
    """Which failures block."""

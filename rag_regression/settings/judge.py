"""Settings for the judge and the optional LLM."""

from pydantic import Field

from rag_regression.settings.section import Section


class LlmSettings(Section):
    """An OpenAI-compatible endpoint. It is off until `model` is set, and sees only KB and sanitized text."""

    base_url: str | None = Field(default=None, description="The endpoint, such as http://localhost:8080/v1.")
    model: str | None = Field(default=None, description="The model's name at that endpoint.")
    api_key_env: str | None = Field(default=None, description="The name of the variable that holds the key.")


class JudgeSettings(Section):
    """The judge of what deterministic checks cannot decide."""

"""Settings for reading and searching the knowledge base."""

from pydantic import Field

from rag_regression.settings.section import Section


class KbSettings(Section):
    """The knowledge base."""

    release: str | None = Field(
        default=None, description="The current release. Unset, it is the last in natural sort order."
    )


class EmbeddingSettings(Section):
    """The model that turns text into vectors."""

    model: str = Field(default="Xenova/all-MiniLM-L6-v2", description="A Hugging Face name or a folder.")

"""Turn support tickets into sanitized, reviewed, versioned RAG regression tests."""

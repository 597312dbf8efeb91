"""The built-in support assistant."""

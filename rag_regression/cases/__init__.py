"""The case format and its files."""

"""Detect personal data, replace it, and audit what was stored."""

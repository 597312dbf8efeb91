"""Keeping the suite true: stale tests, mutants and synthetic proposals."""

"""Dagster entry point."""

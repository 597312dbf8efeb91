"""Collects a folder of cases as pytest tests."""

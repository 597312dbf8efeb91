"""Sanitizing, auditing and erasing."""

"""Dagster assets, checks, jobs, schedules and sensors: the only code that imports Dagster."""

"""Benchmarks. Run one with `python -m benchmarks.<name>`; see docs/benchmarks.md."""

"""The project's KB releases: making, loading and indexing them."""

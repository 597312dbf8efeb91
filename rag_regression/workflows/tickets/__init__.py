"""Reading tickets, scoring them, and watching their language."""

"""The vault and the warehouse: their schemas, queries and lock."""

"""The containers that exports come in: archives, delimited text, JSON, spreadsheets, Parquet, queries."""

"""Each helpdesk's own records and quirks. A module's `reader_for` knows its records by their keys."""

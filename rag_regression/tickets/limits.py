"""What an export may hold. Each limit is far above real exports."""

MB = 2**20

MAX_CELL_BYTES = 8 * MB
MAX_RECORD_CHARACTERS = 64 * MB
MAX_JSON_DEPTH = 200  # pydantic-core's own limit, which is what enforces it
MAX_ARCHIVE_DEPTH = 3
MAX_ARCHIVE_MEMBERS = 100_000
MAX_UNPACKED_BYTES = 100 * 1024 * MB
# Ticket text packs about 5 to 1, and repetitive JSON 30 to 1. Small files are exempt.
MAX_PACKING_RATIO = 400
RATIO_EXEMPT_BYTES = 64 * MB

CELL_TOO_LARGE = f"a cell is over the limit of {MAX_CELL_BYTES // MB} MB; shorten it"
RECORD_TOO_LARGE = f"a line or record is over the limit of {MAX_RECORD_CHARACTERS // MB} MB; split it"
TOO_DEEP = f"JSON is nested deeper than the limit of {MAX_JSON_DEPTH} levels; flatten it"

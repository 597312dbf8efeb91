"""Detect personal data, replace it, and audit what was stored."""

import os

# Presidio's email recognizer would otherwise fetch a suffix list. The switch is read on import.
os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""

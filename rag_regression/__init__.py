"""Turn support tickets into sanitized, reviewed, versioned RAG regression tests."""

import os

# These libraries read their switches on import, so they are set before any of them loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""

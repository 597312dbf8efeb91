"""Local encoders and the OpenAI-compatible client."""

import os

# These libraries read their switches on import, and only this package imports them.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
